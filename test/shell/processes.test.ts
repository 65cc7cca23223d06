import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksProgram, ROOT } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { ESCAPE_ALL, ESCAPES, isAlive, world } from './support.ts';

const SOON = { timeout: 10_000 };

function pidsIn(cwd) {
  const file = join(cwd, 'pids');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

function allStarted(cwd) {
  return expect.poll(() => pidsIn(cwd), SOON).toHaveLength(ESCAPES.length + 1);
}

describe.skipIf(lacksProgram('ps') || lacksProgram('setsid'))('the whole tree ends', () => {
  test('at the time limit, and other commands live on', async () => {
    const { run, cwd, shell } = world();
    const job = await shell.start({ script: 'sleep 60', cwd });
    const ended = await run(`${ESCAPE_ALL}; wait`, { timeout: 1500 });
    expect(ended).toMatchObject({ timedOut: true, exitCode: 143 });
    expect(ended.output).toContain('ready');
    expect(pidsIn(cwd).filter(isAlive)).toEqual([]);
    expect(isAlive(job.pid)).toBe(true);
  });

  test('on an abort, which throws its reason', async () => {
    const { run, cwd, shell } = world();
    const controller = new AbortController();
    const running = run(`${ESCAPE_ALL}; wait`, { signal: controller.signal });
    await allStarted(cwd);
    controller.abort(new Error('enough'));
    await expect(running).rejects.toThrow('enough');
    expect(pidsIn(cwd).filter(isAlive)).toEqual([]);
    expect(shell.busy()).toBe(false);
    await expect(run('touch late', { signal: controller.signal })).rejects.toThrow('enough');
    expect(existsSync(join(cwd, 'late'))).toBe(false);
  });

  test('with close', async () => {
    const { cwd, shell } = world();
    await shell.start({ script: `${ESCAPE_ALL}; wait`, cwd });
    await allStarted(cwd);
    await shell.close();
    expect(pidsIn(cwd).filter(isAlive)).toEqual([]);
  });

  test('when a job is killed by its pid', async () => {
    const { run, cwd, shell } = world();
    const { pid, file } = await shell.start({ script: 'sleep 60 & echo $! > pids; wait', cwd });
    await expect.poll(() => pidsIn(cwd), SOON).toHaveLength(1);
    await run(`kill ${pid}`);
    await expect.poll(() => readFileSync(file, 'utf8'), SOON).toContain('exit code 143');
    expect(pidsIn(cwd).filter(isAlive)).toEqual([]);
  });

  test.each([
    ['alone', 1],
    ['with its group', -1],
  ])('when Waymark gets kill -9 %s', async (_, sign) => {
    const source = (path) => JSON.stringify(pathToFileURL(join(ROOT, 'src', path)).href);
    const cwd = scratch({
      'main.mjs': `
        import { openShell } from ${source('adapters/shell/index.ts')};
        import { findSecrets } from ${source('machinery/secrets.ts')};
        const { env } = process;
        const shell = openShell({ outputs: 'out', env, granted: [], secrets: findSecrets(env) });
        const command = { cwd: '.', timeout: 60000, signal: new AbortController().signal };
        await shell.run({ ...command, script: 'setsid sleep 60 & echo $! > earlier' });
        await shell.run({ ...command, script: process.argv[2] });`,
    });
    const temporary = scratch();
    const env = { PATH: process.env.PATH, TMPDIR: temporary };
    const args = ['main.mjs', `${ESCAPE_ALL}; wait`];
    const waymark = spawn(process.execPath, args, { cwd, env, detached: true, stdio: 'ignore' });
    const bystander = spawn('sleep', ['60']);
    onTestFinished(() => [waymark, bystander].forEach((child) => child.kill()));
    await allStarted(cwd);
    const pids = [...pidsIn(cwd), readFileSync(join(cwd, 'earlier'), 'utf8').trim()];
    expect(pids.filter(isAlive)).toEqual(pids);

    process.kill(sign * waymark.pid, 'SIGKILL');

    await expect.poll(() => pids.filter(isAlive), SOON).toEqual([]);
    await expect.poll(() => readdirSync(temporary), SOON).toEqual([]);
    expect(isAlive(bystander.pid)).toBe(true);
  });
});

test('a command that is ended may clean up first', async () => {
  const ended = await world().run(`trap 'echo tidied; exit 1' TERM; sleep 60 & wait`, {
    timeout: 500,
  });
  expect(ended).toMatchObject({ timedOut: true, output: 'tidied\n' });
});

test('returns when the shell exits, and drains the child that it left', async () => {
  const { run, cwd, shell } = world();
  const child = 'until [ -e go ]; do sleep 0.02; done; seq 300000 && touch drained; sleep 60';
  const { output } = await run(`(${child}) & seq 3000`);
  expect(output.split('\n')).toHaveLength(3001);
  expect(shell.busy()).toBe(true);

  const waiting = await run('touch go; until [ -e drained ]; do sleep 0.02; done; echo mine');
  expect(waiting.output).toBe('mine\n');
  expect(existsSync(join(cwd, 'drained'))).toBe(true);
  await shell.close();
  expect(shell.busy()).toBe(false);
});

test('returns although a child floods the output', async () => {
  expect(await world().run('yes & sleep 0.1')).toMatchObject({ exitCode: 0, timedOut: false });
});

test("a job's file shows an unfinished line, and then the exit code", async () => {
  const { run, cwd, shell } = world();
  const script = `printf '10%%\\rready on 80'; until [ -e go ]; do sleep 0.02; done; echo 80; exit 2`;
  const { file } = await shell.start({ script, cwd });
  const content = () => readFileSync(file, 'utf8');
  await expect.poll(content, SOON).toBe('ready on 80');
  await run('touch go');
  await expect.poll(content, SOON).toBe('ready on 8080\n[The job ended with exit code 2.]\n');
  expect(shell.busy()).toBe(false);
});

test("a job's file stays capped, and shows the latest lines", async () => {
  const { cwd, shell } = world();
  const { file } = await shell.start({ script: 'seq 3000000; echo latest; sleep 60', cwd });
  await expect.poll(() => readFileSync(file, 'utf8').slice(-15), SOON).toBe('3000000\nlatest\n');
  expect(readFileSync(file).length).toBeLessThan(5e6);
});
