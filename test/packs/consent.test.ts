import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, world, write } from '../support/world.ts';
import {
  add,
  answers,
  folderWith,
  KIT,
  LOCK,
  listed,
  MANIFEST,
  packs,
  sent,
  skill,
} from './support.ts';

const runsCode = async (w) => {
  await w.run('/kit:stamp');
  return sent(w).includes('stamped-21');
};

test('shows each kind of code, and installs nothing without consent', async () => {
  const w = await world();
  const source = folderWith(w, 'kit', {
    ...KIT,
    [MANIFEST]: JSON.stringify({
      name: 'kit',
      mcpServers: { inline: { url: 'https://mcp.example.com' } },
    }),
    'tools/ledger.yaml': 'command: [python3, ledger.py]',
    'plugins/shout.mjs': 'export default () => {};',
    'hooks/hooks.json':
      '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say \\u001b[2Jbye"}]}]}}',
    '.mcp.json': '{"db": {"command": "node", "args": ["db.js"], "env": {"NODE_OPTIONS": "-r x"}}}',
    'commands/ship.yaml': 'stages: [{ name: a, run: make ship }]',
    'commands/block.md': '```!\ndate\n```',
    'skills/check/SKILL.md':
      '---\ndescription: Checks.\nevidence:\n  - run: make check\n---\nCheck.',
  });
  const { code, stderr } = await packs(w, 'add', source);

  expect(code).toBe(2);
  expect(stderr.split('\n').filter((line) => line.startsWith('  '))).toEqual([
    '  script scripts/stamp.sh',
    '  command commands/block.md: date',
    '  command commands/stamp.md: sh ${CLAUDE_PLUGIN_ROOT}/scripts/stamp.sh',
    '  program commands/ship.yaml: make ship',
    '  program skills/check/SKILL.md: make check',
    '  MCP server .claude-plugin/plugin.json: https://mcp.example.com',
    '  MCP server .mcp.json: node db.js {"NODE_OPTIONS":"-r x"}',
    '  hook hooks/hooks.json: say \\u001b[2Jbye',
    '  plugin plugins/shout.mjs',
    '  tool tools/ledger.yaml: python3 ledger.py',
  ]);
  expect(stderr).toContain('--yes');
  expect(readdirSync(w.folder)).toEqual([]);
});

test("consent covers the pack alone, outlasts an edit of its prose, and ends with its code's", async () => {
  const files = { '.agents/commands/own.md': '!`echo own-$((1 + 1))`' };
  const w = await world({ files, script: answers(5) });
  await add(w, folderWith(w, 'kit', KIT));
  await w.run('/own');
  expect(sent(w)).toContain('was not run');

  w.put({ '.agents/packs/kit/skills/greet/SKILL.md': skill('greet', 'Say 你好.') });
  expect(await runsCode(w)).toBe(true);
  w.put({ '.agents/packs/kit/scripts/stamp.sh': 'echo stamped-$((19 + 2))' });
  expect(await runsCode(w)).toBe(false);
  expect((await packs(w, 'add', '--yes')).stderr).toContain('Edited here: scripts/stamp.sh');
  expect(await runsCode(w)).toBe(true);
  await w.waymark('trust', '--revoke');
  expect(await runsCode(w)).toBe(false);
});

test('a pack that came with a clone is inert until the project is trusted, as it then stands', async () => {
  const [first, w] = [await world(), await world({ script: answers(3) })];
  await add(first, folderWith(first, 'kit', KIT));
  cpSync(first.folder, w.folder, { recursive: true });

  expect(listed(w)).toMatchObject([{ name: 'kit', state: 'unapproved', edited: [] }]);
  expect(await runsCode(w)).toBe(false);
  await w.waymark('trust');
  await add(w, folderWith(w, 'other', { 'commands/a.md': 'A.' }));
  expect(await runsCode(w)).toBe(true);
  w.put({ '.agents/packs/kit/scripts/more.sh': 'true' });
  expect(await runsCode(w)).toBe(false);
});

test.each([
  ['project', write('.agents/packs/kit/scripts/stamp.sh', 'echo changed')],
  ['project', bash('echo changed > .agents/packs/kit/scripts/stamp.sh')],
  ['user', write('~/.agents/packs/kit/scripts/stamp.sh', 'echo changed')],
])("a run can't change a %s's pack unasked", async (scope, step) => {
  const w = await world({ script: [step, ...answers(1)] });
  await add(w, folderWith(w, 'kit', KIT), { scope });
  await w.run('Go', '--autonomy', 'auto');
  expect(sent(w)).toContain('permission_denied');
  expect(listed(w)).toMatchObject([{ scope, state: 'ready', edited: [] }]);
});

test("the user's pack works in any project: instructions, prompts, skills, roles and code", async () => {
  const w = await world({ script: answers(2) });
  const { [MANIFEST]: _, ...bare } = KIT;
  const source = folderWith(w, 'kit', {
    ...bare,
    'AGENTS.md': 'Amounts are in euros.',
    'prompts/system.md': 'You keep the books.',
    'agents/auditor.md': '---\ndescription: Audits.\n---\nAudit.',
  });
  await packs(w, 'add', source, '--user', '--yes');
  rmSync(source, { recursive: true });

  expect(w.has(LOCK)).toBe(false);
  expect(await runsCode(w)).toBe(true);
  for (const text of ['in euros', 'keep the books', 'kit:greet', 'kit:auditor'])
    expect(sent(w)).toContain(text);
  await w.run('/greet');
  expect(sent(w)).toContain('Say hello.');
});

test("a project's repository needs trust, which ends when that repository's code changes", async () => {
  const files = { '.agents/waymark.yaml': 'repositories: ../team' };
  const w = await world({ files, script: answers(4) });
  const team = (more) => folderWith(w, 'team', more);
  const prompt = async () => {
    const { stderr } = await w.run('Go');
    return { stderr, text: /Team rule \d/.exec(sent(w))?.[0] };
  };
  team({ 'prompts/system.md': 'Team rule 1', 'lib/ledger.py': '1' });

  expect(await prompt()).toMatchObject({
    text: undefined,
    stderr: expect.stringContaining('repositories'),
  });
  await w.waymark('trust');
  expect((await prompt()).text).toBe('Team rule 1');
  team({ 'prompts/system.md': 'Team rule 2' });
  expect((await prompt()).text).toBe('Team rule 2');
  team({ 'lib/ledger.py': '2' });
  expect(await prompt()).toMatchObject({
    text: undefined,
    stderr: expect.stringContaining(`${join(w.base, 'team')} changed`),
  });
});
