import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { cast, findRole } from '../../src/machinery/roles.ts';
import { citedIn, partsOf } from '../../src/plugins/subagents/reply.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { call, world } from '../support/world.ts';
import { delegate, heard, requestsOf, team } from './team.ts';

function placesWith(files, trusted = false) {
  const base = scratch();
  writeFiles(base, files);
  const workspace = join(base, 'work');
  return { cwd: workspace, workspace, userHome: join(base, 'home'), trusted };
}

const AUDITOR = `---
name: Auditor
description: Use when: money moves
tools: Read, Grep, MultiEdit, Bash(git diff:*), mcp__Books__get
disallowedTools: [Edit]
model: haiku
color: red
ask: A sum is over 100.
---
查账。`;

test.each([
  ['plain', AUDITOR],
  ['UTF-16 and CRLF', Buffer.from(`\uFEFF${AUDITOR.replaceAll('\n', '\r\n')}`, 'utf16le')],
])("a role of Claude Code's is read: %s", (_, text) => {
  const role = findRole('auditor', placesWith({ 'work/.claude/agents/a.md': text }, true));
  expect(role).toMatchObject({
    description: 'Use when: money moves',
    prompt: '查账。\n\nCall ask_user before you go on, when:\n- A sum is over 100.',
    tools: ['read', 'grep', 'edit', 'bash', 'mcp__Books__get', 'ask_user', 'give_up'],
    without: ['edit'],
  });
  expect(cast(role, 'anthropic/x').model).toMatch(/^anthropic\/claude-haiku/);
  expect(cast(role, 'compatible/x').model).toBeUndefined();
});

test("a project's role overrides the user's, but needs trust for more rights or a model", () => {
  const files = {
    'home/.agents/agents/explore.yaml': 'prompt: Mine.\nreadOnly: true',
    'work/.agent/agents/explore.yml': 'prompt: Ours.\nmodel: opus',
  };
  const [wary, trusting] = [false, true].map((is) => findRole('explore', placesWith(files, is)));
  expect(wary).toMatchObject({ prompt: 'Ours.', readOnly: true, model: undefined });
  expect(trusting).toMatchObject({ prompt: 'Ours.', readOnly: undefined, model: 'opus' });
});

test.each([
  ['worker.yaml', 'prompt: x\ntool: read', /worker.yaml:2: unknown key "tool"/],
  ['worker.md', '---\ntools: [read\n---\nx', /worker.md:\d/],
  ['worker.md', '---\ntools: read\nx', /close the front matter/],
])('a faulty %s is named, and nothing stands in for it', (name, text, complaint) => {
  const places = placesWith({ [`work/.agents/agents/${name}`]: text });
  expect(() => findRole('worker', places)).toThrow(complaint);
  expect(findRole('explore', places).readOnly).toBe(true);
});

test("a role's prompt, tools and model reach its child", async () => {
  const place = await world({
    files: {
      '.agents/agents/scout.yaml':
        'description: Scouts.\nprompt: Tread softly.\ntools: [read]\nmodel: small',
    },
    script: team({ main: [delegate(['Scout', 'look']), 'Done.'], look: ['Seen.'] }),
  });
  await place.run('Go', '--trust');
  expect(place.requests[0].raw).toContain('- scout: Scouts.');
  const [child] = requestsOf(place, 'look');
  expect(child).toMatchObject({ model: 'small', tools: ['read', 'ask_user', 'give_up'] });
  expect(child.raw).toContain('Tread softly.');
});

test('paths are told from other words', () => {
  const text =
    'See `src/a.ts:3-9`, [b](docs/b.md), main.c:4 and README.md. Not Node.js, user.name, and/or, *.ts, 1.2/3.4 or https://example.com/a.md';
  expect(citedIn(text)).toEqual(['src/a.ts', 'docs/b.md', 'main.c', 'README.md']);
});

test('no line of an answer is lost between its headings', async () => {
  const heading = fc.constantFrom(
    '## Dead ends',
    '**Next steps:**',
    'Evidence:',
    '## Other',
    '```',
  );
  await fc.assert(
    fc.asyncProperty(fc.array(heading), async (headings) => {
      const answer = headings.map((line, index) => `${line}\nline${index}.`).join('\n');
      const kept = Object.values(partsOf(answer)).join('\n');
      for (const index of headings.keys()) expect(kept).toContain(`line${index}.`);
    }),
    { seed: 6 },
  );
});

test.each([
  [call('bash', { command: 'cat a | head -1' }), true],
  [call('bash', { command: 'cat a; touch b' }), false],
  [call('bash', { command: 'cat $(touch b)' }), false],
  [call('write', { path: 'docs/b', content: '' }), true],
  [call('write', { path: 'b', content: '' }), false],
])("a pattern in a role's tools limits the tool: %j", async (attempt, fits) => {
  const w = await world({
    files: {
      a: 'x',
      '.agents/agents/narrow.md': '---\ntools: Bash(cat:*), Write(docs/**)\n---\nx',
    },
    script: team({ main: [delegate(['narrow', 'Look']), 'Done.'], Look: [attempt, 'Seen.'] }),
  });
  await w.start(['run', 'Go', ...w.modelFlags, '--autonomy', 'auto']).done;
  expect(heard(w, 'Look').includes('Your role is limited to')).toBe(!fits);
});

test("Claude Code's names lead to the built-in roles, unless a file has the name", () => {
  expect(findRole('general-purpose', placesWith({})).name).toBe('worker');
  expect(findRole('Plan', placesWith({})).name).toBe('planner');
  const own = placesWith({ 'work/.agents/agents/plan.md': '---\ndescription: Mine\n---\nPlan.' });
  expect(findRole('Plan', own).name).toBe('plan');
});
