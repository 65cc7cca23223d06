import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, world, write } from '../support/world.ts';
import { heard, putHome, SHOUT } from './support.ts';

test('a profile chooses features and plugins, and resume keeps it', async () => {
  const asking = call('ask_user', { question: 'Which?' });
  const w = await world({ script: [asking, call('bash', { command: 'true' }), 'Done.'] });
  const config = 'plugins: { shout: false }\nprofiles:\n  lean: { shell: false, shout: true }';
  putHome(w, { 'config.yaml': config, 'plugins/shout.ts': SHOUT });
  await w.run('Go', '--profile', 'lean');
  expect(w.requests[0].tools).toContain('shout');
  expect(w.requests[0].tools).not.toContain('bash');
  await w.resume('--answer', 'This');
  expect(heard(w).at(-1)).toContain('unknown_tool');

  const { code, stderr } = await w.run('Go', '--profile', 'leen');
  expect([code, stderr]).toEqual([2, expect.stringContaining('default, lean')]);
});

test("an untrusted project can't switch off a guard; a trusted one shows in the receipt", async () => {
  const files = {
    '.agents/waymark.yaml':
      'plugins: { permissions: false }\nprofile: x\nprofiles: { x: { boundaries: false } }',
  };
  const w = await world({ files, script: [write('a', 'x'), write('a', 'x'), 'Done.'] });
  const untrusted = await w.run('Go', '--autonomy', 'step');
  expect(untrusted.result.status).toBe('waiting');
  expect(untrusted.stderr).toContain('plugins, profile, profiles');

  await w.run('Go', '--autonomy', 'step', '--trust');
  expect(w.has('a')).toBe(true);
  expect((await w.waymark('show', 'last')).stdout).toContain('"permissions" was switched off');
});

test.each(['integrity', 'boundaries'])(
  'without %s a rigged check is not verified',
  async (name) => {
    const w = await world({
      files: { 'test.sh': 'exit 1' },
      script: [write('test.sh', 'exit 0'), 'Done.'],
    });
    putHome(w, { 'config.yaml': `plugins: { ${name}: false }` });
    const flags =
      name === 'integrity'
        ? ['--check', 'sh test.sh']
        : ['--check', 'true', '--protect', 'test.sh'];
    const { code, result } = await w.run(
      'Go',
      ...flags,
      '--require-verified',
      '--autonomy',
      'auto',
    );
    expect([code, result.status]).toEqual([4, 'answered']);
    expect(result.caveats.join()).toContain(`"${name}" was switched off`);
  },
);

test('a check that nothing could run keeps the run from starting', async () => {
  const w = await world();
  putHome(w, { 'config.yaml': 'plugins: { evidence: false }' });
  const { code, stderr } = await w.run('Go', '--check', 'false');
  expect([code, stderr]).toEqual([2, expect.stringContaining('waymark plugins')]);
});

test('a question is answered with every feature switched off', async () => {
  const w = await world({ script: ['Four.'] });
  const { plugins } = JSON.parse((await w.waymark('plugins', '--json')).stdout);
  const off = Object.fromEntries(plugins.map(({ name }) => [name, false]));
  putHome(w, { 'config.yaml': JSON.stringify({ plugins: off }) });
  const { result, stderr } = await w.run('2 + 2?');
  expect([result.answer, stderr, w.requests[0].tools]).toEqual(['Four.', '', []]);
});

test('waymark plugins lists, disables, enables and removes', async () => {
  const w = await world({ files: { '.agents/plugins/theirs.ts': SHOUT } });
  putHome(w, {
    'plugins/mine.ts': SHOUT,
    'config.yaml': '# Mine\nplugins:\n  mine: { options: { a: 1 } }\n',
  });
  const listing = async (...flags) => (await w.waymark('plugins', ...flags)).stdout;
  const config = () => readFileSync(join(w.home, '.waymark/config.yaml'), 'utf8');
  expect(await listing()).toMatch(
    /read-only +on +built-in.*theirs +on +project\n.*not trusted.*mine +on +user +shout/s,
  );

  await listing('disable', 'mine');
  await listing('disable', 'shell', '--profile', 'lean');
  expect(await listing('--profile', 'lean')).toMatch(/shell +off.*mine +off/s);
  await listing('enable', 'mine');
  expect(await listing()).toMatch(/shell +on.*mine +on/s);
  expect(config()).toMatch(/# Mine.*a: 1/s);

  await listing('remove', 'mine');
  expect((await listing()) + config()).not.toContain('mine');
  expect(readdirSync(join(w.home, '.waymark/removed'))).toHaveLength(1);
  expect((await w.waymark('plugins', 'remove', 'shell')).stderr).toContain('disable shell');
  expect((await w.waymark('plugins', 'disable', 'shel')).stderr).toContain('"shell"');
});
