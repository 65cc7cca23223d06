import { expect, test } from 'vitest';
import { xrayOf } from '../../src/core/xray.ts';
import { contractOf } from '../../src/settings/contract.ts';
import { bash, call, MODELS, world } from '../support/world.ts';
import { HOSTILE, longRun } from './support.ts';

const jsonOf = async (w, ...flags) =>
  (await w.waymark('context', 'last', '--json', ...flags)).result;
const largestOf = ({ blocks }) => blocks.toSorted((a, b) => b.tokens - a.tokens)[0];
const namesOf = ({ blocks }) => blocks.map(({ kind, label }) => `${kind}: ${label}`);

function expectToFit(text) {
  const widths = text.split('\n').map((line) => line.replace(/\p{sc=Han}/gu, '..').length);
  expect(Math.max(...widths)).toBeLessThanOrEqual(80);
}

test('blocks are named, and sum to the count that the provider gave', async () => {
  const script = [
    { ...call('read', { path: 'big.log' }), usage: { input: 1001 } },
    { ...bash('echo hi'), text: 'Now a command.', usage: { input: 5003, cached: 1000 } },
    { text: 'Done.', usage: { input: 5107, cached: 5000 } },
  ];
  const files = { 'big.log': 'a line of the log\n'.repeat(800) };
  const w = await world({ files, script, model: MODELS.messages });
  const { result } = await w.run('Read the log');
  const { requests, usage } = await jsonOf(w);

  expect(usage).toEqual(result.usage);
  expect(requests).toMatchObject([
    { step: 1, tokens: 1001, cached: 0, prefixBreak: null, cacheMiss: null },
    { step: 2, tokens: 5003, cached: 1000, prefixBreak: null, cacheMiss: null },
    { step: 3, tokens: 5107, cached: 5000, prefixBreak: null, cacheMiss: null },
  ]);
  for (const { blocks, tokens } of requests) {
    expect(blocks.reduce((sum, block) => sum + block.tokens, 0)).toBe(tokens);
  }
  expect(largestOf(requests[2])).toMatchObject({ kind: 'results', label: 'read big.log' });
  expect(namesOf(requests[0])).toEqual(expect.arrayContaining(['tools: read', 'system: identity']));
  expect(namesOf(requests[2]).slice(-7)).toEqual([
    'user: Read the log',
    'notes: contract',
    'calls: read big.log',
    'results: read big.log',
    'assistant: Now a command.',
    'calls: bash echo hi',
    'results: bash echo hi',
  ]);
  expect((await jsonOf(w, '--request', '2')).requests).toEqual([requests[1]]);
});

test('instructions and skills are told apart from results and notes', async () => {
  const files = {
    'AGENTS.md': 'Indent with tabs.\n',
    'src/AGENTS.md': 'No default exports.\n',
    'src/a.txt': 'one\n',
    '.agents/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets.\n---\nSay ahoy.\n',
  };
  const script = [call('read', { path: 'src/a.txt' }), call('skill', { name: 'greet' }), 'Done.'];
  const w = await world({ files, script });
  await w.run('Look around');

  const names = namesOf((await jsonOf(w)).requests[2]).join('\n');
  expect(names).toMatch(/^instructions: .*AGENTS\.md/m);
  expect(names).toMatch(/^instructions: .*src.AGENTS\.md/m);
  expect(names).toMatch(/^skills: .*greet/m);
});

test('a change of model or protocol breaks the prefix, and a change of mode does not', async () => {
  const w = await world({ script: () => 'Done.' });
  await w.run('One');
  await w.resume('Two', '--autonomy', 'auto');
  await w.resume('Three', '--model', 'compatible/other', '--base-url', w.server.url);
  await w.resume('Four', '--tool-calls', 'text');

  expect((await jsonOf(w)).requests.map(({ prefixBreak }) => prefixBreak)).toEqual([
    null,
    null,
    'model changed to compatible/other',
    'tool calls changed to text',
  ]);
});

test('a compaction is a break, and its summary is paid for beside the steps', async () => {
  const page = (n) => `${n} ${'some words '.repeat(8)}\n`.repeat(60);
  const files = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`${n}.txt`, page(n)]));
  let steps = 0;
  const script = ({ headers }) => {
    if (headers['x-waymark-purpose'] === 'compaction') return 'A summary.';
    return steps < 12 ? call('read', { path: `${steps++}.txt` }) : 'Done.';
  };
  const w = await world({ files, script });
  const { result } = await w.run('Read them all', '--context-window', '12000');
  const { requests, asides, usage } = await jsonOf(w);

  const sent = w.requests.filter(({ headers }) => headers['x-waymark-purpose'] === 'step');
  const breaks = sent.map(
    ({ raw }, at) => at > 0 && !raw.startsWith(sent[at - 1].raw.slice(0, -2)),
  );
  expect(breaks).toContain(true);
  expect(requests.map(({ prefixBreak }) => /compaction/.test(prefixBreak))).toEqual(breaks);
  expect(asides).toHaveLength(w.requests.length - sent.length);
  expect(usage).toEqual(result.usage);
  expect(requests[0]).toMatchObject({ window: 12_000, attention: 6000 });
});

test('each request has the window that it was sent with, and no key is needed', async () => {
  const w = await world({ script: () => 'Done.', model: MODELS.gemini });
  await w.run('One');
  await w.resume('Two', '--model', 'compatible/unlisted', '--base-url', w.server.url);
  await w.resume('Three', '--context-window', '9000');
  const windows = async () => {
    const { result } = await w.start(['context', 'last', '--json'], {
      env: { WAYMARK_API_KEY: '' },
    }).done;
    return result.requests.map(({ window }) => window);
  };
  expect(await windows()).toEqual([1_048_576, 32_768, 9000]);
});

test('a miss that the prefix does not explain is told apart', () => {
  const setup = { model: 'a/b' };
  const step = (minutes, cached) => {
    const usage = { input: 5000, cached, output: 1, cost: null };
    const reply = { model: setup.model, parts: [], finish: 'done', usage };
    return { at: minutes * 60_000, event: { type: 'model.replied', reply } };
  };
  const contract = contractOf({ result: 'Go' }, {}, {});
  const opened = { at: 0, event: { type: 'run.opened', setup, contract } };
  const { requests } = xrayOf([
    opened,
    step(0, 0),
    step(1, 0),
    step(2, 4900),
    step(14, 0),
    step(15, 0),
  ]);

  expect(requests.map(({ prefixBreak }) => prefixBreak)).toEqual(Array(5).fill(null));
  expect(requests.map(({ cacheMiss }) => cacheMiss)).toEqual([
    null,
    null,
    null,
    '12m since the last request',
    'cause unknown',
  ]);
});

test("the terminal gets 80 columns, and none of the run's escape codes", async () => {
  const command = `: '${HOSTILE}${'酒店'.repeat(900)}'`;
  const w = await world({ script: [bash(command), 'Done.'] });
  await w.run(`${HOSTILE} ${'酒店'.repeat(60)}`, '--context-window', '20000');
  const { stdout } = await w.waymark('context', 'last');

  expectToFit(stdout);
  expect(stdout).toMatch(/^\[S*T+U*C+R*N*·+\|·+\] \d+% of 20000 tokens$/m);
  expect(stdout).toMatch(/Largest blocks\n +\d+ +\d+% {2}C bash : '<\/script>/);
  const json = await w.waymark('context', 'last', '--json');
  expect(stdout + json.stdout).not.toMatch(/[\x1b\x9b\u202e]/);
  expect(largestOf(json.result.requests[1]).label).toContain(HOSTILE);
});

test('a run of 2,000 steps is condensed', async () => {
  const w = await world();
  await longRun(w, { steps: 2000, period: 80 });
  const { stdout } = await w.waymark('context', 'last', '--request', '81');

  expectToFit(stdout);
  expect(stdout.split('\n').length).toBeLessThan(70);
  expect(stdout).toContain('! prefix broken at 401 and 1 more: compaction');
  expect(stdout).toMatch(/^ +1901-2000 +20650 +9\d% +\$0\.10 /m);
  expect(stdout).toMatch(/Request 81 .*\n.*\n! prefix broken at 81: compaction/);
});

test('a wrong number or file is refused, and a run without a reply says so', async () => {
  const w = await world({ script: [{ error: { status: 400 } }, 'Done.'] });
  await w.run('Hello');
  expect((await w.waymark('context', 'last')).stdout).toContain('answered no request');
  expect((await jsonOf(w)).requests).toEqual([]);

  await w.resume();
  for (const number of ['0', '2', 'x']) {
    const refused = await w.waymark('context', 'last', '--request', number);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('has 1 request,') });
  }
  const unwritable = await w.waymark('context', 'last', '--html', 'missing/x.html');
  expect(unwritable).toMatchObject({ code: 2, stderr: expect.stringContaining('x.html') });
});

test('--html does not overwrite a file that is no page', async () => {
  const w = await world({ files: { 'notes.txt': 'mine' }, script: ['Done.'] });
  await w.run('Work');
  expect((await w.waymark('context', 'last', '--html', 'notes.txt')).code).toBe(2);
  expect(w.read('notes.txt')).toBe('mine');
});
