import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { call, world } from '../support/world.ts';
import { answers, folderWith, MANIFEST, packs, sent } from './support.ts';

const SERVER = `
import { createInterface } from 'node:readline';
const results = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
  'tools/list': { tools: [{ name: 'count', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: 'server-said-3' }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'No.' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}`;

const CODE = {
  'tools/ledger.yaml':
    'name: ledger\npurpose: Reads.\ninput: { id: string }\npermission: read-only\ncommand: [sh, ledger.sh, "{id}"]',
  'tools/ledger.sh': 'echo "tool-said-$1"',
  'plugins/shout.mjs': `export default (host) => host.tool({ name: 'shout', description: 'Shouts.',
    permission: 'read-only', input: { type: 'object' }, run: () => 'plugin-said-2' });`,
  'server.mjs': SERVER,
  'start.sh': 'echo hook-said-4',
  'commands/ship.yaml': `stages:\n  - name: ship\n    run: sh "\${CLAUDE_PLUGIN_ROOT}/start.sh" > shipped.txt`,
};
const hooks = {
  SessionStart: [{ hooks: [{ type: 'command', command: 'sh "${CLAUDE_PLUGIN_ROOT}/start.sh"' }] }],
};
const mcpServers = { db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] } };
const IN_FILES = {
  'hooks/hooks.json': JSON.stringify({ hooks }),
  '.mcp.json': JSON.stringify(mcpServers),
};
const IN_MANIFEST = { [MANIFEST]: JSON.stringify({ name: 'kit', hooks, mcpServers }) };

async function whatSpoke(install) {
  const calls = [call('ledger', { id: '1' }), call('shout', {}), call('mcp__db__count', {})];
  const w = await world({ script: [...calls, ...answers(1)] });
  writeFiles(w.home, { '.waymark/config.yaml': 'permissions: { allow: [mcp__db__count] }' });
  await install(w);
  const { result, stderr } = await w.run('Go');
  expect(result.status).toBe('answered');
  return {
    w,
    stderr,
    spoke: [...new Set(sent(w).match(/(hook|plugin|server|tool)(?=-said-\d)/g))].sort(),
  };
}

test.each([
  ['the project', IN_FILES, []],
  ['the user, with hooks and servers in the manifest', IN_MANIFEST, ['--user']],
])("a pack's tool, plugin, hook, server and pipeline work for %s", async (_name, more, flags) => {
  const { w, spoke } = await whatSpoke((made) =>
    packs(made, 'add', folderWith(made, 'kit', { ...CODE, ...more }), '--yes', ...flags),
  );
  expect(spoke).toEqual(['hook', 'plugin', 'server', 'tool']);
  await w.run('/kit:ship');
  expect(w.read('shipped.txt')).toBe('hook-said-4\n');
});

test('none of them runs from a pack that merely lies in the project', async () => {
  const lay = (w) => folderWith(w, 'work/.agents/packs/kit', { ...CODE, ...IN_FILES });
  expect((await whatSpoke(lay)).spoke).toEqual([]);
});

test("a repository that the user's config points to works, and a missing one is named", async () => {
  const { w, stderr, spoke } = await whatSpoke((made) => {
    folderWith(made, 'team', {
      '.agents/tools/ledger.yaml': CODE['tools/ledger.yaml'],
      'ledger.sh': CODE['tools/ledger.sh'],
    });
    writeFiles(made.home, { '.waymark/config.yaml': 'repositories: [../../team, ../../gone]' });
  });
  expect(spoke).toEqual(['tool']);
  expect(stderr).toContain(`${w.base}/gone`);
});
