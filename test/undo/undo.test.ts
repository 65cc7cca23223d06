import { readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { bash, write } from '../support/world.ts';
import { git } from '../workspace/setup.ts';
import { AUTO, askThen, QUESTION, undoWorld } from './support.ts';

const until = (condition) => vi.waitUntil(condition, { timeout: 15_000, interval: 2 });

test('puts back what tools, commands and checks changed, and keeps later work', async () => {
  const swaps = 'rm gone file link; mkdir file; echo x > file/in; rm -r dir; ln -s run.sh dir';
  const w = await undoWorld({
    files: { gone: 'g', file: 'f', 'dir/in': 'i', 'run.sh': 's', mine: 'm' },
    script: [write('new/a.txt', 'a'), bash(`${swaps}; chmod +x run.sh; echo l > link`), 'Done.'],
  });
  symlinkSync('mine', join(w.folder, 'link'));
  const before = w.files();
  const check = 'echo $$ > report; test -f new/a.txt';
  expect((await w.run('Work', '--check', check, ...AUTO)).result.status).toBe('verified');
  w.put({ mine: 'edited', later: 'new' });
  const { mine, later } = w.files();
  writeFiles(w.home, { '.waymark/config.yaml': 'model: [' });

  const left = w.files();
  expect((await w.undo('--dry-run')).result.removed).toContain('report');
  expect(w.files()).toEqual(left);

  const { code, result } = await w.undo();
  expect([code, result.status, result.conflicts]).toEqual([0, 'undone', []]);
  expect(w.files()).toEqual({ ...before, mine, later });
  expect(w.has('new')).toBe(false);
  expect(await w.show()).toMatchObject({
    status: 'stopped',
    files: [],
    evidence: [{ held: false }],
  });
  expect(await w.undo()).toMatchObject({ code: 0, result: { status: 'unchanged' } });
});

test('refuses to overwrite a later edit, and undoes the rest when told to', async () => {
  const w = await undoWorld({
    files: { a: 'a', b: 'b', c: 'c' },
    script: [bash('echo 1 > a; echo 1 > b; rm c'), 'Done.'],
  });
  await w.run('Work', ...AUTO);
  w.put({ a: 'mine', 'c/mine': 'mine' });
  const left = w.files();

  const refused = await w.waymark('undo', 'last');
  expect(refused.code).toBe(4);
  expect(refused.stdout).toMatch(/conflict a: edited since[^]*conflict c: other[^]*--skip-conf/);
  expect(w.files()).toEqual(left);
  expect((await w.show()).status).toBe('answered');

  const { code, result } = await w.undo('--skip-conflicts');
  expect([code, w.read('a'), w.read('b'), w.read('c/mine')]).toEqual([0, 'mine', 'b', 'mine']);
  expect(readFileSync(result.conflicts[0].copy, 'utf8')).toBe('a');
});

test('keeps what the user changed while the run waited', async () => {
  const w = await undoWorld({
    files: { both: '0\n', after: '0\n' },
    script: [bash('echo 1 >> both'), QUESTION, bash('echo 2 | tee -a both after'), 'Done.'],
  });
  await w.run('Work', ...AUTO);
  w.put({ both: '0\n1\nmine\n', after: 'mine\n', other: 'mine' });
  await w.resume('--answer', 'yes');

  expect((await w.undo()).result.conflicts).toMatchObject([
    { path: 'both', why: 'edited_between' },
  ]);
  expect((await w.undo('--step', '1')).code).toBe(0);
  expect(['both', 'after', 'other'].map(w.read)).toEqual(['0\n1\nmine\n', 'mine\n', 'mine']);
});

test('goes from step to step, and a resumed run hears of it and is checked again', async () => {
  const steps = [bash('echo 1 > a'), bash('echo 2 > a'), bash('echo 3 > a')];
  const w = await undoWorld({ script: [...steps, 'Done.', 'Done.', bash('echo 3 >a'), 'Done.'] });
  await w.run('Work', '--check', 'grep 3 a', ...AUTO);
  for (const step of ['2', '1', '3']) {
    expect((await w.undo('--step', step)).code).toBe(0);
    expect(w.read('a')).toBe(`${step}\n`);
  }
  for (const step of ['5', '1.5', 'x']) expect((await w.undo('--step', step)).code).toBe(2);
  await w.undo();
  expect(w.has('a')).toBe(false);

  expect((await w.resume()).result).toMatchObject({ status: 'verified', steps: 7 });
  expect(w.requests[4].raw).toContain('The user undid your changes');
  await w.undo();
  expect(w.has('a')).toBe(false);
});

test('withdraws what an undone run was waiting for', async () => {
  const w = await undoWorld({ script: [write('a', 'a'), askThen('touch paid'), 'Fine.'] });
  await w.run('Work', ...AUTO);
  await w.undo();
  expect((await w.resume('--answer', 'yes')).code).toBe(2);
  expect((await w.resume()).code).toBe(0);
  expect(w.files()).toEqual({});
});

test("leaves git's state alone, and says that the run committed", async () => {
  const commit = 'git -c user.name=x -c user.email=x commit -qam change';
  const w = await undoWorld({
    files: { a: 'a' },
    script: [bash(`echo 1 > a; ${commit}`), 'Done.'],
  });
  git(w.folder, 'init', '-q');
  git(w.folder, 'add', '.');
  await w.run('Work', ...AUTO);
  const left = w.files();
  const { result } = await w.undo();
  expect(result.warnings.join()).toContain('git commit');
  expect(w.files()).toEqual({ ...left, a: expect.stringMatching(/ a$/) });
});

test('names what has no copy, and spares a large file that was renamed', async () => {
  const w = await undoWorld({
    files: { big: '', a: 'a' },
    script: [bash('mv big moved; echo 1 > a'), 'Done.', bash('echo 2 > a'), 'Done.'],
  });
  truncateSync(join(w.folder, 'big'), 17 * 1024 * 1024);
  await w.run('Work', ...AUTO);
  const { code, result } = await w.undo();
  expect(result.unrestorable.map(({ path }) => path)).toEqual(['big', 'moved']);
  expect([code, w.has('moved'), w.read('a')]).toEqual([4, true, 'a']);

  await w.run('More', ...AUTO);
  rmSync(join(w.home, '.waymark/snapshots'), { recursive: true });
  expect((await w.undo()).result.unrestorable[0].reason).toContain('pruned');
  expect(w.read('a')).toBe('2\n');
});

async function killedInCommand() {
  const w = await undoWorld({
    files: { 'src/one': 'a', 'src/two': 'b', 'old/gone': 'g', mine: 'm' },
    script: [bash('rm old/gone; echo 1 | tee src/one src/two made; sleep 60'), 'Done.'],
  });
  const { child, done } = w.start(['run', 'Work', ...AUTO, ...w.modelFlags]);
  await until(() => w.has('made'));
  expect((await w.undo()).stderr).toContain('running');
  child.kill('SIGKILL');
  await done;
  await setTimeout(700);
  w.put({ mine: 'edited', later: 'new', 'src/two': 'edited' });
  return w;
}

test.for([false, true])(
  "tells a killed run's changes from later ones (resumed: %s)",
  async (on) => {
    const w = await killedInCommand();
    if (on) await w.resume();
    const { conflicts } = (await w.undo()).result;
    expect(conflicts).toMatchObject([{ path: 'src/two', why: 'author_unknown' }]);

    await w.undo('--skip-conflicts');
    const kept = ['src/one', 'old/gone', 'src/two', 'mine', 'later'].map(w.read);
    expect([w.has('made'), ...kept]).toEqual([false, 'a', 'g', 'edited', 'edited', 'new']);
  },
);

test('an undo that is killed halfway is finished by the next', async () => {
  const names = Array.from({ length: 1500 }, (_, index) => `d/${1000 + index}`);
  const w = await undoWorld({
    files: Object.fromEntries(names.map((name) => [name, name])),
    script: [bash('rm -r d'), 'Done.'],
  });
  const before = w.files();
  await w.run('Work', '--check', 'true', ...AUTO);
  const { child, done } = w.start(['undo', 'last']);
  await until(() => w.has('d/1000'));
  child.kill('SIGKILL');
  await done;

  expect((await w.show()).status).toBe('stopped');
  expect((await w.undo()).code).toBe(0);
  expect(w.files()).toEqual(before);
});
