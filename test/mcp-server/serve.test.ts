import { once } from 'node:events';
import { request } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Approvals } from '../../src/hosts/mcp-server/approvals.ts';
import { bash, COMMAND, call, world, write } from '../support/world.ts';
import { contracts, LEDGER } from '../tool-contracts/support.ts';

const PATIENT = { timeout: 30_000 };
const PAY = contracts({
  pay: {
    input: { sum: 'integer' },
    permission: 'write',
    confirmation: true,
    command: ['sh', '-c', 'echo "$1" >> paid', 'sh', '{sum}'],
  },
});

async function overHttp(here, flags: string[] = [], env = {}) {
  const { child, done } = here.start(['mcp', 'serve', '--port', '0', '--json', ...flags], { env });
  const [line] = await once(child.stdout, 'data');
  return { ...JSON.parse(line), child, done };
}

/** The official client. `answers` are its user's, where it has one. */
async function connect(
  here,
  { over = 'stdio', era = 'legacy', flags = ['--trust'], answers }: any = {},
) {
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: answers ? { elicitation: {} } : {},
      versionNegotiation: { mode: era === 'legacy' ? 'legacy' : { pin: era } },
    },
  );
  const asked: string[] = [];
  if (answers) {
    client.setRequestHandler('elicitation/create', ({ params }) => {
      asked.push(params.message);
      return answers.shift();
    });
  }
  const all = [...here.modelFlags, ...flags];
  if (over === 'stdio') {
    const args = [COMMAND, 'mcp', 'serve', ...all];
    const command = process.execPath;
    await client.connect(
      new StdioClientTransport({
        command,
        args,
        cwd: here.folder,
        env: here.env,
        stderr: 'ignore',
      }),
    );
  } else {
    const { url, token } = await overHttp(here, all);
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  }
  onTestFinished(() => client.close());
  const use = async (name, input, options?) => {
    const result: any = await client.callTool({ name, arguments: input }, options);
    return { text: result.content[0].text, isError: result.isError, ...result.structuredContent };
  };
  return { client, use, asked };
}

describe.each([
  ['stdio', 'legacy'],
  ['stdio', '2026-07-28'],
  ['http', 'legacy'],
  ['http', '2026-07-28'],
])('over %s, protocol %s', (over, era) => {
  test('the ledger answers, the user decides on a call, and a task can be cancelled', async () => {
    const here = await world({
      files: { ...LEDGER, ...PAY },
      script: [bash('touch began; sleep 100')],
    });
    const yes = { action: 'accept', content: { approve: true } };
    const answers = [{ action: 'decline' }, { action: 'accept', content: { approve: false } }, yes];
    const { client, use, asked } = await connect(here, { over, era, answers });

    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(['pay', 'query_ledger', 'search_skills', 'read_skill', 'run_task']);
    expect(JSON.parse((await use('query_ledger', { equipment_id: 'PUMP-101' })).text).model).toBe(
      'CP-80',
    );
    expect(await use('query_ledger', { equipment_id: 'PUMP-999' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('The ledger has no such machine'),
    });

    for (const sum of [1, 2]) expect((await use('pay', { sum })).text).toContain('denied_by_user');
    expect((await use('pay', { sum: 3 })).isError).toBe(false);
    expect(asked[2]).toContain('sum: 3');
    expect(here.read('paid')).toBe('3\n');

    const [cancel, news] = [new AbortController(), [] as string[]];
    const onprogress = ({ message }) => news.push(message);
    const running = use('run_task', { task: 'Wait' }, { signal: cancel.signal, onprogress });
    await expect.poll(() => here.has('began') && news.join(), PATIENT).toMatch(/sleep 100/);
    cancel.abort();
    await expect(running).rejects.toThrow();
    await expect
      .poll(async () => (await here.waymark('runs')).stdout, PATIENT)
      .toContain('cancelled');
  });
});

test('it verifies checks with no model, and runs a task to a verdict or a wait', async () => {
  const script = [write('done', 'x'), 'Made.', call('ask_user', { question: 'Which pump?' })];
  const here = await world({ script });
  const { use } = await connect(here);
  const checks = ['cat done'];
  expect(await use('run_task', { checks })).toMatchObject({
    status: 'stopped',
    text: expect.stringContaining('No such file'),
  });
  expect(here.requests).toEqual([]);
  expect((await use('run_task', { task: 'Make it', checks })).status).toBe('verified');
  expect(await use('run_task', { checks, constraints: ['Be brief.'] })).toMatchObject({
    status: 'verified',
    text: expect.stringContaining('weakened'),
    caveats: [expect.stringContaining('weakened'), expect.stringContaining('not checked')],
  });
  const { run, text } = await use('run_task', { task: 'Ask' });
  expect(text).toMatch(new RegExp(`Which pump\\?[^]*waymark resume ${run} --wait`));
  expect((await use('run_task', {})).isError).toBe(true);
});

test('calls that write take turns, a reader goes past them, and a cancelled one never starts', async () => {
  const here = await world({ files: LEDGER });
  const { use } = await connect(here);
  const first = use('run_task', { checks: ['touch began; until test -f go; do sleep 0.05; done'] });
  await expect.poll(() => here.has('began'), PATIENT).toBe(true);
  const cancel = new AbortController();
  const dropped = use('run_task', { checks: ['touch dropped'] }, { signal: cancel.signal });
  const second = use('run_task', { checks: ['test -f go'] });
  expect((await use('query_ledger', { equipment_id: 'PUMP-101' })).text).toContain('CP-80');
  cancel.abort();
  await expect(dropped).rejects.toThrow(/abort/i);
  await use('query_ledger', { equipment_id: 'PUMP-101' });
  here.put({ go: '' });
  expect([(await first).status, (await second).status]).toEqual(['verified', 'verified']);
  expect(here.has('dropped')).toBe(false);
});

test('a client gets no right that the user has not given', async () => {
  const rules = 'permissions: { deny: [query_ledger, "bash(touch *)"], ask: ["bash(mkdir *)"] }';
  const here = await world({ files: { ...LEDGER, ...PAY, '.agents/waymark.yaml': rules } });
  const { client, use } = await connect(here, {
    era: '2026-07-28',
    flags: ['--trust', '--autonomy', 'auto'],
  });
  expect((await use('query_ledger', { equipment_id: 'PUMP-101' })).text).toContain(
    'permission_denied',
  );
  expect((await use('run_task', { checks: ['touch a'] })).text).toContain('permission_denied');
  expect((await use('run_task', { task: 'Go', checks: ['mkdir a'] })).text).toContain(
    'approval_needed',
  );
  for (const more of [{ autonomy: 'auto' }, { trust: true }, { sandbox: false }])
    expect((await use('run_task', { task: 'Go', ...more })).text).toContain('invalid_arguments');
  await expect(use('bash', { command: 'true' })).rejects.toThrow('no tool');

  const inputResponses = { approval: { action: 'accept', content: { approve: true } } };
  const unasked = { name: 'pay', arguments: { sum: 1 }, inputResponses, requestState: 'made up' };
  expect(JSON.stringify(await client.callTool(unasked))).toContain('approval_needed');
  expect(['a', 'paid'].filter(here.has)).toEqual([]);
  expect(here.requests).toEqual([]);
});

test('a yes counts once, and only for the call that it was asked about', () => {
  const approvals = new Approvals();
  const inputResponses = { approval: { action: 'accept', content: { approve: true } } };
  const yesTo = (call): any => {
    const { requestState } = approvals.ask(call, [], 'Pay?');
    return { mcpReq: { inputResponses, requestState: () => requestState } };
  };
  expect(approvals.take('pay 1000', yesTo('pay 1'))).toEqual([]);
  const yes = yesTo('pay 1');
  expect(approvals.take('pay 1', yes)).toEqual(['Pay?']);
  expect(approvals.take('pay 1', yes)).toEqual([]);
});

test('skills are found and read without trust, and nothing outside them is', async () => {
  const skill = (name, more = '') =>
    `---\nname: ${name}\ndescription: Service a ${name}.\n${more}---\nSee steps.md.`;
  const files = {
    ...LEDGER,
    '.agents/skills/pump/SKILL.md': skill('pump'),
    '.agents/skills/pump/steps.md': 'Close the valve.',
    '.agents/skills/pump/private.md': 'Not for models.',
    '.agents/skills/fan/SKILL.md': skill('fan', 'disable-model-invocation: true\n'),
    '.agents/waymark.yaml': 'permissions: { deny: ["read(**/private.md)"] }',
  };
  const { client, use } = await connect(await world({ files }), { flags: [] });
  expect((await client.listTools()).tools).toHaveLength(3);
  expect((await use('search_skills', { query: 'service' })).text).toBe('pump: Service a pump.');
  expect((await use('read_skill', { name: 'pump' })).text).toContain('See steps.md.');
  expect((await use('read_skill', { name: 'pump', file: 'steps.md' })).text).toBe(
    'Close the valve.',
  );
  for (const file of ['../../../equipment.json', 'private.md'])
    expect((await use('read_skill', { name: 'pump', file })).text).toContain('permission_denied');
  expect((await use('read_skill', { name: 'fan' })).text).toContain('not_found');
});

test('HTTP needs the token, its own Host and Origin, and a body within the limit', async () => {
  const { url, token, child, done } = await overHttp(await world(), [], {
    WAYMARK_TOKEN: 'of-the-operator',
  });
  expect([new URL(url).hostname, token]).toEqual(['127.0.0.1', undefined]);
  const clientInfo = { name: 'test', version: '1' };
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo };
  const opening = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
  const statusOf = async (more, body = opening) => {
    const headers = {
      authorization: 'Bearer of-the-operator',
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...more,
    };
    const sending = request(url, { method: 'POST', headers, agent: false }).end(body);
    const [response] = await once(sending, 'response');
    sending.on('error', () => undefined);
    return response.resume().statusCode;
  };
  expect(await statusOf({})).toBe(200);
  expect(await statusOf({ authorization: 'Bearer other' })).toBe(401);
  expect(await statusOf({ authorization: '' })).toBe(401);
  expect(await statusOf({ host: 'rebound.example' })).toBe(403);
  expect(await statusOf({ origin: 'https://page.example' })).toBe(403);
  expect(await statusOf({ 'content-length': '2000000' })).toBe(413);
  expect(await statusOf({}, '{')).toBe(400);
  child.kill('SIGTERM');
  expect((await done).code).toBe(0);
});

test('over stdio it ends with its input, and prints nothing but the protocol', async () => {
  const here = await world({ files: LEDGER });
  const { code, stdout, stderr } = await here.start(['mcp', 'serve'], { input: '' }).done;
  expect([code, stdout]).toEqual([0, '']);
  expect(stderr).toContain('waymark trust');
});

test('checks alone end at --max-time', async () => {
  const { use } = await connect(await world(), { flags: ['--max-time', '1s'] });
  expect(await use('run_task', { checks: ['sleep 600'] })).toMatchObject({
    status: 'stopped',
    reason: expect.stringContaining('time limit of 1'),
  });
});
