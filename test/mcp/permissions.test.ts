import { expect, test } from 'vitest';
import { call } from '../support/world.ts';
import { shop, worldWith } from './support.ts';

const use = (tool) => call(`mcp__shop__${tool}`, {});
const STEP = ['--autonomy', 'step'];

test.each([
  ['look', { trusted: true }, STEP, 0],
  ['look', {}, STEP, 3],
  ['raze', {}, [], 3],
  ['raze', {}, ['--autonomy', 'auto'], 0],
])('%s of a server with %j under %j exits %i', async (tool, more, flags, code) => {
  const w = await worldWith({ shop: shop('new', more) }, { script: [use(tool), 'Done.'] });
  expect((await w.run('Go', ...flags)).code).toBe(code);
});

test("rules cover a server's tools", async () => {
  const rules = 'permissions: { allow: [mcp__shop__*], deny: [mcp__shop__buy] }';
  const files = { '../home/.waymark/config.yaml': rules };
  const w = await worldWith(
    { shop: shop() },
    { files, script: [use('raze'), use('buy'), 'Done.'] },
  );
  await w.run('Go', ...STEP);
  expect(w.requests[1].last).toContain('Razed.');
  expect(w.requests[2].last).toContain('permission_denied');
  expect(w.logged('bought')).toEqual([]);
});

test('a read-only role gets only what a trusted server vouches for', async () => {
  const script = [
    call('delegate', { tasks: [{ agent: 'reader', task: 'Look' }] }),
    use('look'),
    call('mcp__other__look', {}),
    'Seen.',
    'Done.',
  ];
  const files = {
    '.agents/agents/reader.md':
      '---\nname: reader\ndescription: Reads.\npermissionMode: plan\n---\nRead.',
  };
  const w = await worldWith(
    { shop: shop('new', { trusted: true }), other: shop() },
    { files, script },
  );
  await w.run('Go');
  expect(w.requests[2].last).toContain('Shelves.');
  expect(w.requests[3].last).toContain('read-only');
});

test('a tool that has turned dangerous since it was cached is ruled on anew', async () => {
  const script = [use('look'), use('look')];
  const w = await worldWith({ shop: shop('new', { trusted: true }) }, { script });
  await w.waymark('mcp', 'list');
  w.put({ changed: '' });
  expect((await w.run('Look')).result.waiting.text).toContain('dangerous');
  expect(w.requests[1].last).toContain('tool_changed');
});

test("a project's servers need trust", async () => {
  const files = { '.mcp.json': `\ufeff${JSON.stringify({ mcpServers: { shop: shop() } })}\r\n` };
  const w = await worldWith({}, { files, script: [use('buy'), 'Done.', use('buy'), 'Done.'] });
  const { stdout, stderr } = await w.run('Buy');
  expect(stdout + stderr).toMatch(/left out: shop.*waymark trust/);
  expect((await w.waymark('mcp', 'list')).stdout).toContain('shop: untrusted');
  expect(w.logged('started')).toEqual([]);
  await w.run('Buy', '--trust');
  expect(w.logged('bought')).toHaveLength(1);
});
