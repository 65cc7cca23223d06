import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseConfigFile } from '../../src/settings/config-file.ts';
import { ROOT } from '../support/needs.ts';
import { call, world } from '../support/world.ts';
import { heard, putHome, SHOUT } from './support.ts';

const SKILL = readFileSync(join(ROOT, 'src/plugins/skills/waymark.md'), 'utf8');
const blockOf = (language) => SKILL.split(`\`\`\`${language}\n`)[1].split('```')[0];

const through = (name, input) => call('call_tool', { name, arguments: input });
const plugin = (action, name, code) => through('plugin', { action, name, code });
const installed = ({ home }, name) => join(home, '.waymark/plugins', `${name}.ts`);

test.each(['auto', 'step'])(
  "the skill's example is approved, tried and installed in %s",
  async (autonomy) => {
    const code = blockOf('ts');
    const count = through('count_words', { path: 'a.txt' });
    const w = await world({
      files: { 'a.txt': 'one two three' },
      script: [
        through('skill', { name: 'waymark' }),
        plugin('inspect'),
        plugin('try', 'word-count', code),
        through('count_words', { path: 'absent' }),
        plugin('install', 'word-count'),
        call('ask_user', { question: 'Which file?' }),
        count,
        plugin('install', 'word-count'),
        'Done.',
        count,
        'Three.',
      ],
    });
    const { result } = await w.run('Learn to count words', '--autonomy', autonomy);
    expect(w.requests[0].system).toContain('"waymark"');
    expect(w.requests[0].tools).not.toContain('plugin');
    expect(result.waiting.text).toContain(code);
    await w.resume('--approve');
    expect(existsSync(installed(w, 'word-count'))).toBe(false);
    await w.resume('--answer', 'a.txt');

    const [skill, inspected, , failed, early, , counted] = heard(w);
    expect(skill).toBe(SKILL);
    expect(inspected).toMatch(/shell +on/);
    expect(failed).toContain('Use glob.');
    expect(early).toContain('None of its tools has worked');
    expect(counted).toBe('{"words":3}');
    expect(readFileSync(installed(w, 'word-count'), 'utf8')).toBe(code);
    await w.run('Count');
    expect(w.requests.at(-1).last).toBe('{"words":3}');
  },
);

test('code that is denied, changed or not fit to show never runs', async () => {
  const marker = "import fs from 'node:fs'; fs.writeFileSync('ran', '');";
  const w = await world({
    script: [
      plugin('try', 'a', `${marker}\u202e`),
      plugin('try', 'a', `import './other.ts'; ${marker}`),
      plugin('try', 'a', `${marker} (`),
      plugin('try', '../a', marker),
      plugin('try', 'permissions', marker),
      plugin('try', 'a', SHOUT),
      plugin('try', 'a', marker + SHOUT),
      'Done.',
    ],
  });
  putHome(w, { 'config.yaml': 'permissions: { allow: [plugin] }' });
  await w.run('Go', '--autonomy', 'auto', '--trust');
  expect(heard(w).map((text) => /invalid_arguments|name_taken/.test(text))).toEqual(
    Array(5).fill(true),
  );
  expect((await w.resume('--approve')).result.waiting.text).toContain(marker);
  await w.resume('--deny');
  expect([heard(w).at(-1), w.has('ran')]).toEqual([
    expect.stringContaining('denied_by_user'),
    false,
  ]);
});

test('a plugin is installed into the profile of the run', async () => {
  const script = [
    plugin('try', 'loud', SHOUT),
    call('shout', { text: 'a' }),
    plugin('install', 'loud'),
    'Done.',
  ];
  const w = await world({ script });
  putHome(w, { 'config.yaml': 'profiles: { work: {} }' });
  await w.run('Go', '--profile', 'work');
  await w.resume('--approve');
  expect((await w.waymark('plugins')).stdout).toMatch(/loud +off/);
  expect((await w.waymark('plugins', '--profile', 'work')).stdout).toMatch(/loud +on +user +shout/);
});

test('the skill names just the keys that config has', () => {
  const shown = Object.keys(parseConfigFile(blockOf('yaml'), 'the skill'));
  const others = SKILL.split('Other keys:')[1].match(/\w+/g);
  let real: string[] = [];
  try {
    parseConfigFile('wrong: 1', 'config');
  } catch (error) {
    real = error.message.split('The keys here are')[1].match(/\w+/g);
  }
  expect(new Set([...shown, ...others]), 'src/plugins/skills/waymark.md').toEqual(new Set(real));
});

test('each method of the host that the skill teaches is public, and there', async () => {
  const types = readFileSync(join(ROOT, 'src/runtime/public-host.ts'), 'utf8');
  const taught = [...new Set<string>(SKILL.match(/(?<=host\.)\w+/g))];
  for (const method of taught) expect(types).toMatch(new RegExp(`^  ${method}[<(]`, 'm'));
  const w = await world();
  putHome(w, {
    'plugins/all.ts': `export default (host) => { ${taught.map((one) => `host.${one}.call;`).join('')} };`,
  });
  const { plugins } = JSON.parse((await w.waymark('plugins', '--json')).stdout);
  expect(plugins.at(-1)).toEqual({
    name: 'all',
    from: 'user',
    enabled: true,
    summary: '',
    path: installed(w, 'all'),
  });
});
