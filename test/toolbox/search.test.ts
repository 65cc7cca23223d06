import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { portableName } from '../../src/core/tool-names.ts';
import { call, MODELS, world } from '../support/world.ts';

const search = (query) => call('search_tools', { query });
const through = (name, input) => call('call_tool', { name, arguments: input });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const TEXT = { type: 'string' };

/** A plugin of the user's own, whose tools give their name and input back. */
const pluginWith = (tools) => ({
  '../home/.waymark/plugins/many.mjs': `export default (host) => {
    for (const tool of ${JSON.stringify(tools)})
      host.tool({ permission: 'read-only', description: 'A tool.', ...tool, run: (input) => ({ ran: tool.name, input }) });
  };`,
});

/** A server's tools may have names and schemas for which a plugin would be refused. */
function serverWith(tools) {
  const echo = { command: process.execPath, args: [join(import.meta.dirname, 'echo-server.mjs')] };
  const offered = tools.map(({ name, input = object({}) }) => ({
    name,
    inputSchema: input,
    annotations: { readOnlyHint: true },
  }));
  return {
    'tools.json': JSON.stringify(offered),
    '../home/.waymark/mcp.json': JSON.stringify({ mcpServers: { s: { ...echo, trusted: true } } }),
  };
}

const THOUSAND = pluginWith([
  ...Array.from({ length: 996 }, (_, n) => ({
    name: `mcp__team${n % 60}__list_item_${n}`,
    description: `Lists the items of shelf ${n}, and a refund for none.`,
    input: object({ owner: TEXT }),
  })),
  { name: 'mcp__shop__refund_order', permission: 'write', input: object({ order: TEXT }) },
  { name: 'mcp__shop__getWeatherForecast' },
  { name: 'mcp__shop__ledger', description: '查询设备台账和维修记录' },
  { name: 'mcp__shop__item' },
]);

test('1,000 tools add at most 200 tokens, and a search finds the right one first', async () => {
  const wanted = {
    'refund an order': 'mcp__shop__refund_order',
    'weather forecasts': 'mcp__shop__getWeatherForecast',
    帮我查一下设备的维修情况: 'mcp__shop__ledger',
    item: 'mcp__shop__item',
    list_item_7: 'mcp__team7__list_item_7',
  };
  const queries = [...Object.keys(wanted), 'shelf', 'zebra"*('];
  const script = [...queries.map(search), call('mcp__shop__refund', {}), 'Done.'];
  const [many, none] = [await world({ files: THOUSAND, script }), await world({ script: ['Hi.'] })];
  await Promise.all([many.run('Hello'), none.run('Hello')]);

  const [first, ...later] = many.requests;
  expect(countTokens(first.raw) - countTokens(none.requests[0].raw)).toBeLessThanOrEqual(200);
  expect(first.raw).toContain('team0, team1');
  expect(later.slice(0, 5).map(({ last }) => /^## (.*)/.exec(last)[1])).toEqual(
    Object.values(wanted),
  );
  expect(later[0].last).toContain('"properties":{"order":{"type":"string"}}');
  expect(later[6].last).toContain('No tool matches');
  expect(later[7].last).toMatch(/unknown_tool[^]*mcp__shop__refund_order/);
  for (const { last, body } of later) {
    expect(last.length).toBeLessThan(3000);
    expect(body.tools).toEqual(first.body.tools);
  }
});

test.each(['chat', 'gemini'])(
  '%s: rules, approvals and events see through call_tool',
  async (format) => {
    const permissions = { ask: ['mcp__shop__refund_order'], deny: ['mcp__team1'] };
    const place = await world({
      model: MODELS[format],
      files: { ...THOUSAND, '../home/.waymark/config.yaml': JSON.stringify({ permissions }) },
      script: [
        through('mcp__team1__list_item_1', {}),
        through('mcp__team2__list_item_2', '{"owner": "me"}'),
        through('call_tool', { name: 'mcp__team1__list_item_1' }),
        through('mcp__shop__refund_order', { order: 'A-1' }),
        'Done.',
      ],
    });
    const { result, lines } = await place.run('Refund it');
    expect(lines.find(({ type }) => type === 'call').tool).toBe('mcp__team1__list_item_1');
    expect(JSON.stringify(result)).toContain('mcp__shop__refund_order\\n  order: A-1');
    await place.resume('--approve');

    const heard = place.requests.slice(1).map(({ last }) => last);
    expect(heard[0]).toContain('permission_denied');
    expect(JSON.parse(heard[1]).input).toEqual({ owner: 'me' });
    expect(heard[2]).toContain('names no other tool');
    expect(JSON.parse(heard[3]).ran).toBe('mcp__shop__refund_order');
  },
);

test('a name that providers refuse is shortened, and rules know both spellings', async () => {
  const own = ['设备.查询', '设备.删除', '设备.报废'];
  const names = own.map((name) => `mcp__s__${name}`);
  const script = [...names.map((name) => call(portableName(name), {})), 'Done.'];
  const permissions = { deny: [portableName(names[1]), names[2]] };
  const files = {
    ...serverWith(own.map((name) => ({ name }))),
    '../home/.waymark/config.yaml': JSON.stringify({ permissions }),
  };
  const { run, requests } = await world({ files, script });
  await run('Look');
  expect(JSON.parse(requests[1].last).ran).toBe(own[0]);
  expect(requests[2].last).toContain('permission_denied');
  expect(requests[3].last).toContain('permission_denied');
});

test('a tool that appears later is announced once, and the list stays', async () => {
  const place = await world({ script: ['Hello.', through('late_tool', {}), 'Done.'] });
  await place.run('Hello');
  place.put(pluginWith([{ name: 'late_tool' }]));
  await place.resume('Use the new tool');

  const [first, second, third] = place.requests;
  expect(second.last).toMatch(/Now available.*late_tool/);
  expect(JSON.parse(third.last).ran).toBe('late_tool');
  expect(third.body.tools).toEqual(first.body.tools);
});

test('a search repeats of a listed tool only its signature, unless it is named', async () => {
  const files = pluginWith([{ name: 'scan_file', description: 'Read a scanned file.' }]);
  const place = await world({ files, script: [search('read a file'), search('read'), 'Done.'] });
  await place.run('Look');
  expect(place.requests[1].last).toContain('## scan_file\nAlready in your list.\nSignature:');
  expect(place.requests[1].last).not.toContain('## read');
  expect(place.requests[2].last).toMatch(/## read\n.*\nArguments:/);
});

test('a compaction keeps the names of all the tools that appeared later', async () => {
  const compacted = (request) => request.headers['x-waymark-purpose'] === 'compaction';
  const overflow = {
    status: 400,
    body: {
      error: {
        code: 'context_length_exceeded',
        message: "This model's maximum context length is 8192 tokens.",
      },
    },
  };
  const place = await world({
    script: (request, index) => {
      if (index === 3) return { error: overflow };
      return compacted(request) ? 'We talked.' : 'Words. '.repeat(1500);
    },
  });
  await place.run('Hello');
  place.put(pluginWith([{ name: 'late_one' }]));
  await place.resume('One');
  place.put(pluginWith([{ name: 'late_one' }, { name: 'late_two' }]));
  await place.resume('Two');
  await place.resume('Three');
  expect(place.requests.at(-1).raw).toContain('(2 tools): late_two, late_one');
});

const ODD = {
  tree: object(
    { top: { $ref: '#/$defs/node' } },
    {
      $defs: {
        node: object({ size: { type: 'integer' }, below: { items: { $ref: '#/$defs/node' } } }),
      },
    },
  ),
  either: {
    type: 'object',
    oneOf: [
      object({ id: TEXT }, { required: ['id'] }),
      object({ mail: TEXT }, { required: ['mail'] }),
    ],
  },
  old: object(
    { pair: { type: 'array', items: [TEXT, TEXT] } },
    { $schema: 'http://json-schema.org/draft-07/schema#' },
  ),
  broken: object(
    { a: { $ref: '#/nowhere' }, b: { type: 'text', pattern: '(' }, c: { type: 'integer' } },
    { required: ['c'] },
  ),
  circle: object({ a: { $ref: '#/properties/a' } }),
  slow: object({ word: { type: 'string', pattern: '^(a+)+$' } }),
  chinese: object({ 名称: TEXT }),
};
const ODD_TOOLS = serverWith(Object.entries(ODD).map(([name, input]) => ({ name, input })));

test.each(Object.keys(MODELS))(
  '%s: odd schemas are sent in a form that is accepted',
  async (format) => {
    const place = await world({
      model: MODELS[format],
      files: ODD_TOOLS,
      script: [search('tree'), 'Hi.', 'Hi.'],
    });
    await place.run('Fill the cache');
    expect((await place.run('Hello')).result.status).toBe('answered');
    expect(place.requests[2].tools).toEqual(
      expect.arrayContaining(['mcp__s__tree', 'mcp__s__either', 'mcp__s__broken']),
    );
    expect(place.requests[2].tools).not.toContain('mcp__s__chinese');
  },
);

test('input is checked against the original schema, with no crash or hang', async () => {
  const cases = [
    ['tree', { top: { below: [{ below: [{ size: 'big' }] }] } }, 'invalid_arguments'],
    ['either', { mail: 'a' }, '"ran"'],
    ['either', {}, 'invalid_arguments'],
    ['old', { pair: ['a', 1] }, 'invalid_arguments'],
    ['broken', { a: 1, b: 'x', c: 1 }, '"ran"'],
    ['broken', { a: 1 }, 'invalid_arguments'],
    ['circle', { a: 1 }, '"ran"'],
    ['slow', { word: `${'a'.repeat(60)}!` }, 'took too long'],
    ['chinese', { 名称: '泵' }, '泵'],
  ];
  const script = [
    ...cases.map(([name, input]) => call(`mcp__s__${name as string}`, input)),
    'Done.',
  ];
  const { run, requests } = await world({ files: ODD_TOOLS, script });
  await run('Try them');
  expect(requests.slice(1).map(({ last }) => last)).toEqual(
    cases.map((one) => expect.stringContaining(one[2])),
  );
});
