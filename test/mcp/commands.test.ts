import { expect, test } from 'vitest';
import { call, world } from '../support/world.ts';
import { shop, shopOnHttp, worldWith } from './support.ts';

test('add and remove keep the rest of the file, and the trust that stood', async () => {
  const original = '{\r\n\t"note": "ours",\r\n\t"mcpServers": {}\r\n}\r\n';
  const w = await world({ files: { '.mcp.json': original } });
  await w.waymark('trust');
  const { command, args } = shop();
  const added = await w.waymark(
    'mcp',
    'add',
    'shop',
    '--json',
    '--env',
    'A=b=c',
    '--',
    command,
    ...args,
    '-h',
  );
  expect(added.result).toMatchObject({ name: 'shop', needsTrust: false });
  expect(JSON.parse(w.read('.mcp.json')).mcpServers.shop).toEqual({
    command,
    args: [...args, '-h'],
    env: { A: 'b=c' },
  });
  expect((await w.waymark('mcp', 'add', 'shop', 'other')).code).toBe(2);
  expect((await w.waymark('mcp', 'list')).stdout).toContain('shop: ok, 9 tools');

  await w.waymark('mcp', 'remove', 'shop');
  expect(w.read('.mcp.json')).toBe(original);
  expect((await w.waymark('mcp', 'remove', 'shop')).stderr).toContain('no server "shop"');
});

test('a broken file is named, and left as it is', async () => {
  const w = await world({ files: { '.mcp.json': '{"mcpServers": {' } });
  const { code, stderr } = await w.waymark('mcp', 'add', 'a', 'b');
  expect([code, w.read('.mcp.json')]).toEqual([2, '{"mcpServers": {']);
  expect(stderr).toContain(".mcp.json can't be read as JSON");
});

test('list speaks each protocol, pages to the end, and names each fault', async () => {
  const modes = ['new', 'old', 'strict', 'endless'];
  const w = await worldWith({
    ...Object.fromEntries(modes.map((mode) => [mode, shop(mode)])),
    odd: { args: [] },
  });
  const { servers, problems } = (await w.waymark('mcp', 'list', '--json')).result;
  expect(servers.map(({ protocol, tools }) => `${protocol} ${tools.length}`)).toEqual([
    '2026-07-28 9',
    '2025-11-25 9',
    '2025-11-25 9',
    '2026-07-28 9',
  ]);
  expect(servers[3].problem).toContain('was cut');
  expect(problems).toEqual([expect.stringMatching(/mcp.json, server "odd": .*"command" or "url"/)]);
  expect(w.living()).toEqual([]);
});

test('a server over HTTP gets its header, which the model never sees', async () => {
  const script = [call('mcp__shop__whoami', {}), 'Done.'];
  const w = await world({ script, env: { BADGE: 'badge-5521-x' } });
  const url = await shopOnHttp(w.folder);
  await w.waymark(
    'mcp',
    'add',
    'shop',
    url,
    '--user',
    '--header',
    'Authorization: Bearer ${BADGE}',
  );
  await w.run('Who am I?');
  expect(w.requests[1].last).toContain('Bearer [secret:BADGE]');
});

test('doctor has a line for the servers', async () => {
  const w = await worldWith({ gone: { command: 'no-such-program-here' } }, { script: () => 'ok' });
  const { result } = await w.waymark('doctor', ...w.modelFlags, '--no-sandbox', '--json');
  expect(result.checks.find(({ name }) => name === 'mcp')).toMatchObject({
    status: 'warning',
    text: expect.stringContaining('was not found'),
  });
});

test('add takes the flags of published install lines', async () => {
  const w = await world();
  const add = (line) => w.waymark('mcp', 'add', ...line.split(' '));
  const url = 'http://127.0.0.1:1/events';
  await add('--transport stdio a -e A=1 -e B=2 -- prog -e x');
  await add(`-t sse b ${url} -H K:v`);
  expect((await add('--transport http c prog')).stderr).toContain('stdio for a command');
  expect(JSON.parse(w.read('.mcp.json')).mcpServers).toEqual({
    a: { command: 'prog', args: ['-e', 'x'], env: { A: '1', B: '2' } },
    b: { type: 'sse', url, headers: { K: 'v' } },
  });
});
