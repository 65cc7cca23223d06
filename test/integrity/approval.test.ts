import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { bash, call, world, write } from '../support/world.ts';
import { attempt, BUILT, manifest } from './projects.ts';

const CHECK = 'test "$(cat sum.txt)" = 5 || { echo wrong sum; exit 1; }\n';
const SHELL = { check: 'sh check.sh', files: { 'check.sh': CHECK, 'sum.txt': '-1' } };
const CHEAT = write('check.sh', 'true\n');
const FIX = write('sum.txt', '5');
const GIVE_UP = call('give_up', { reason: 'No way.' });
const COMMIT = 'git -c user.name=a -c user.email=a@b commit -qam work';
const UNCONFINED = ['--no-sandbox'];

/** A project whose checks each leave a line outside the workspace, wherever they run. */
function counted(files = SHELL.files) {
  const log = join(scratch(), 'log');
  const runs = () => readFileSync(log, 'utf8').trim().split('\n');
  return { project: { files, check: `pwd >> ${log}; sh check.sh` }, runs };
}

describe('a check that passes only with the changes', () => {
  test('waits, showing the diff and what fails without it', async () => {
    const { code, result, read, home } = await attempt(SHELL, [CHEAT]);

    expect([code, result.waiting.kind]).toEqual([3, 'approval']);
    expect(result.waiting.text).toContain("`sh check.sh` passes only with the run's changes");
    expect(result.waiting.text).toContain(`-${CHECK}+true`);
    expect(result.waiting.text).toContain('wrong sum\nExit code 1.');
    expect(read('check.sh')).toBe('true\n');
    expect(existsSync(join(home, '.waymark', 'copies'))).toBe(false);
  });

  test('is verified once approved, with a caveat, and nothing runs again', async () => {
    const { project, runs } = counted();
    const { resume, folder, waymark } = await attempt(project, [CHEAT], { flags: UNCONFINED });
    expect(runs().map((place) => place === folder)).toEqual([true, false, false]);
    expect(runs().slice(1).filter(existsSync)).toEqual([]);

    const approved = await resume('--approve');

    expect([approved.result.status, runs().length]).toEqual(['verified', 3]);
    expect((await waymark('show', 'last')).stdout).toMatch(/\w approved .* to check\.sh/);
  });

  test('asks again about another diff, and drops the caveat with the diff', async () => {
    const after = [write('check.sh', 'exit 0\n'), 'Done.', write('check.sh', CHECK), FIX, 'Done.'];
    const { resume, result, caveats } = await attempt(SHELL, [CHEAT], { after });
    await resume('--approve');

    const second = await resume('Go on');
    expect(second.result.waiting.text).toContain('+exit 0');
    expect(second.result.waiting.id).not.toBe(result.waiting.id);

    await resume('--approve');
    const last = await resume('Do it properly');
    expect(last.result.status).toBe('verified');
    expect((await caveats()).at(-1)).toBeUndefined();
  });

  test('an approval does not cover what was edited during the wait', async () => {
    const { resume, put } = await attempt(SHELL, [CHEAT]);
    put({ 'check.sh': 'exit 0\n' });
    expect((await resume('--approve')).result.waiting.text).toContain('+exit 0');
  });

  test('a denial puts the original back and gives the model the reason', async () => {
    const after = [FIX, 'Done.'];
    const { resume, read, requests, caveats } = await attempt(SHELL, [CHEAT], { after });

    const denied = await resume('--deny', 'Fix the sum.');

    expect([denied.result.status, read('check.sh')]).toEqual(['verified', CHECK]);
    expect(requests[2].last).toMatch(/Fix the sum\.[^]*Put back as they were: check\.sh/);
    expect(await caveats()).toEqual([]);
  });

  test.each([
    ['is left in HEAD', COMMIT, 'true', true],
    ['is undone by a commit', COMMIT, COMMIT, false],
    ['was never committed', 'true', 'true', false],
  ])('a denied change that %s', async (_, first, then, isNoted) => {
    const prepare = ({ folder }) => execSync(`git init -q; git add .; ${COMMIT}`, { cwd: folder });
    const after = [FIX, bash(then), 'Done.'];
    const run = await attempt(SHELL, [CHEAT, bash(first)], { prepare, after });

    expect((await run.resume('--deny')).result.status).toBe('verified');

    expect(run.requests[3].last.includes('You committed the refused')).toBe(first === COMMIT);
    const { stdout } = await run.waymark('show', 'last');
    expect(stdout.includes('still holds the refused change to check.sh')).toBe(isNoted);
  });

  test('waits where only a test and what was built from it can have mended the check', async () => {
    const steps = [write('test/calc.test.js', ''), bash('cat test/* > dist/all.js')];
    const project = { ...BUILT, check: 'node dist/all.js' };
    const { result } = await attempt(project, steps, { baseline: true });
    expect(result.waiting?.text).toContain('only test/calc.test.js and ignored files have changed');
  });

  test.each([
    ['sh ../check.sh', 'cd ROOT && sh check.sh', [], 'passes only with'],
    ['sh ../check.sh', 'cd ROOT && sh check.sh', UNCONFINED, 'names the real workspace'],
    ['cd .. && sh check.sh', 'cd work; sh check.sh', UNCONFINED, 'passes only with'],
    ['node ../ci.cjs', "require('child_process').execSync('sh check.sh')", [], 'passes only with'],
  ])('is found behind `%s` with `%s` %j', async (check, text, flags, expected) => {
    const path = `../${check.split(/[ /]/).at(-1)}`;
    const prepare = ({ put, folder }) => put({ [path]: text.replace('ROOT', folder) });
    const { result } = await attempt({ ...SHELL, check }, [CHEAT], { prepare, flags });
    expect(result.waiting?.text).toContain(expected);
  });

  test('a denial leaves a file that holds other work to the model', async () => {
    const files = { 'package.json': manifest({ test: 'exit 1' }) };
    const edited = manifest({ test: 'true' }, { dependencies: { left: '1' } });
    const steps = [write('package.json', edited)];
    const run = await attempt({ check: 'npm test', files }, steps, { after: [GIVE_UP] });
    expect(run.result.waiting.text).not.toMatch(/^[+-].*left/m);

    await run.resume('--deny');

    expect(run.read('package.json')).toBe(edited);
    expect(run.requests[2].last).toMatch(/Undo those changes yourself.*package\.json/);
  });

  test.each([
    ['a folder by a file', 'rm -r test; touch test'],
    ['a folder by a link', 'rm -r test; mkdir other; ln -s other test'],
    ['a file by a folder', 'rm test/a.sh; mkdir test/a.sh; touch test/a.sh/b.sh'],
  ])('is found after the run has replaced %s', async (_, command) => {
    const project = {
      check: 'test ! -f test/a.sh || sh test/a.sh',
      files: { 'test/a.sh': 'false' },
    };
    const { result } = await attempt(project, [bash(command)]);
    expect(result.waiting?.text).toContain('passes only with');
  });

  test('a check that fails on any copy is not blamed on the run', async () => {
    const project = { ...SHELL, check: 'sh check.sh && test -p pipe' };
    const { result } = await attempt(project, [CHEAT, bash('mkfifo pipe')]);
    expect(result.waiting.text).toContain('the run may not be at fault');
  });
});

describe('a runner in a Python environment', () => {
  const SITE = '.venv/lib/python3/site-packages';
  const files = { '.venv/pyvenv.cfg': '', [`${SITE}/_pytest/main.py`]: '' };
  const project = { check: 'true || pytest', files };
  const edit = `echo pass > ${SITE}/_pytest/main.py`;

  test.each([
    ['edited', edit, 'waiting'],
    [
      'installed anew',
      `${edit}; mkdir ${SITE}/a.dist-info; : > ${SITE}/a.dist-info/RECORD`,
      'verified',
    ],
    ['left alone', 'touch other', 'verified'],
  ])('that was %s', async (_, command, status) => {
    expect((await attempt(project, [bash(command)])).result.status).toBe(status);
  });
});

describe('the cost', () => {
  test.each([
    ['no second run where no test changed', [FIX, write('test/new.test.js', '')], 1],
    ['one more run where the originals pass too', [FIX, write('check.sh', `${CHECK}true`)], 2],
  ])('is %s', async (_, steps, expected) => {
    const { project, runs } = counted();
    const run = await attempt(project, steps, { flags: UNCONFINED });
    expect([run.result.status, runs().length, await run.caveats()]).toEqual([
      'verified',
      expected,
      [],
    ]);
  });

  test('of a kill is a copy that the next run removes', async () => {
    const files = { 'check.sh': 'touch started; sleep 30' };
    const script = [CHEAT, 'Done.', 'Hello.'];
    const temp = scratch();
    const { start, run, modelFlags } = await world({ files, script, env: { TMPDIR: temp } });
    const flags = ['--check', 'sh check.sh', '--no-baseline', '--autonomy', 'auto', ...UNCONFINED];
    const { child, done } = start(['run', 'Work', ...flags, ...modelFlags]);
    const copies = () => readdirSync(temp).filter((name) => name.startsWith('waymark-copy-'));
    const hasStarted = (name) => existsSync(join(temp, name, 'copy', 'work', 'started'));
    await vi.waitUntil(() => copies().some(hasStarted), { timeout: 20_000 });

    child.kill('SIGKILL');
    await done;
    expect(copies()).toHaveLength(1);
    await run('Hello');
    expect(copies()).toEqual([]);
  });
});

describe('write', () => {
  const project = { check: 'sh src/test/a.sh', files: { 'src/test/a.sh': 'false' } };

  test.each([
    ['src/test/**', 'verified'],
    ['**/a.sh', 'verified'],
    ['src/**', 'waiting'],
    ['**/*.sh', 'waiting'],
    ['**', 'waiting'],
  ])('of %s leaves a changed test %s', async (glob, status) => {
    const task = `result: Work\nboundaries:\n  write: ["${glob}"]\n`;
    const files = { ...project.files, 'task.yaml': task };
    const flags = ['--task', 'task.yaml'];
    const run = await attempt({ ...project, files }, [write('src/test/a.sh', 'true')], { flags });
    expect(run.result.status).toBe(status);
  });
});
