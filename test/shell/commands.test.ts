import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invocationOf } from '../../src/adapters/shell/invocation.ts';
import { findProgram } from '../../src/adapters/shell/program.ts';
import { lacksProgram } from '../support/needs.ts';
import { world } from './support.ts';

test('gives both streams in the order written, and leaves no file', async () => {
  const { run, outputs, shell } = world();
  const ended = await run('echo 1; echo 2 >&2; echo 3; echo 4 >/dev/stderr; printf 5; exit 7');
  expect(ended).toEqual({ exitCode: 7, timedOut: false, output: '1\n2\n3\n4\n5' });
  expect(existsSync(outputs)).toBe(false);
  expect(shell.busy()).toBe(false);
});

test('a signal gives 128 plus its number', async () => {
  expect((await world().run('kill -9 $$')).exitCode).toBe(137);
});

test('nothing waits for input or a terminal', async () => {
  const { output } = await world().run('cat; read x || echo eof; (: </dev/tty) 2>&- || echo none');
  expect(output).toBe('eof\nnone\n');
});

test.skipIf(lacksProgram('git'))('git opens no editor', async () => {
  const { run } = world({ env: { EDITOR: 'sleep 60;', GIT_EDITOR: 'sleep 60;' } });
  const ended = await run('git init -q; git -c user.name=a -c user.email=a@b commit --allow-empty');
  expect(ended).toMatchObject({ exitCode: 1, output: expect.stringContaining('empty commit') });
});

test('a script of 2 MB runs, with closed input and no start-up file', async () => {
  const { run, cwd } = world({ files: { '.bashrc': 'echo from bashrc' } });
  const body = '好 $x \\ "\n'.repeat(200_000);
  const ended = await run(`cat > big <<'END'\n${body}END\ncat; echo done; exit 3`);
  expect(ended).toMatchObject({ exitCode: 3, output: 'done\n' });
  expect(readFileSync(join(cwd, 'big'), 'utf8') === body).toBe(true);
});

test('bad commands get clear errors, and the shell still works', async () => {
  const { run, cwd, shell } = world();
  await expect(run('echo \0')).rejects.toThrow('NUL byte');
  await expect(run('true', { env: { INPUT: '\0' } })).rejects.toThrow('INPUT holds a NUL');
  await expect(run('true', { cwd: join(cwd, 'gone') })).rejects.toThrow(/gone: there is no such/);
  await expect(shell.start({ script: 'true', cwd: join(cwd, 'gone') })).rejects.toThrow('no such');
  await expect(run('true', { env: { BIG: 'x'.repeat(3e6) } })).rejects.toThrow('E2BIG');
  expect((await run('--version')).output).toContain('not found');
  expect((await run('echo ok', { timeout: Infinity })).output).toBe('ok\n');
});

test('runs without a PATH', async () => {
  expect((await world({ env: { PATH: undefined } }).run('echo a | cat')).output).toBe('a\n');
});

test('commands at once keep their output apart', async () => {
  const { run } = world();
  const numbers = Array.from({ length: 12 }, (_, index) => index);
  for (let round = 0; round < 2; round++) {
    const all = await Promise.all(numbers.map((n) => run(`echo ${n}; sleep 0.02; echo ${n}`)));
    expect(all.map(({ output }) => output)).toEqual(numbers.map((n) => `${n}\n${n}\n`));
  }
});

test('a wrapper sees every launch', async () => {
  const wrap = (launch) => ({ ...launch, argv: ['env', 'WRAPPED=yes', ...launch.argv] });
  expect((await world({ wrap }).run('echo $WRAPPED')).output).toBe('yes\n');
  const missing = (launch) => ({ ...launch, argv: ['/no/such/wrapper'] });
  await expect(world({ wrap: missing }).run('true')).rejects.toThrow('wrapper could not start');
});

test('commands run where no named pipe can be made', async () => {
  const { run, cwd } = world();
  const before = process.env.TMPDIR;
  process.env.TMPDIR = join(cwd, 'missing');
  try {
    expect((await run('sleep 60 & echo hello')).output).toBe('hello\n');
  } finally {
    if (before === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = before;
  }
});

test.each([
  ['linux', { PATH: '.:/opt/bin' }, ['bash', '/opt/bin/bash', '/bin/bash'], '/opt/bin/bash'],
  ['linux', {}, [], '/bin/sh'],
  [
    'win32',
    { Path: 'C:\\Windows\\System32;D:\\Git\\cmd' },
    ['C:\\Windows\\System32\\bash.exe', 'D:\\Git\\cmd\\git.exe', 'D:\\Git\\bin\\bash.exe'],
    'D:\\Git\\bin\\bash.exe',
  ],
  ['win32', { Path: 'C:\\PS' }, ['C:\\PS\\pwsh.exe'], 'C:\\PS\\pwsh.exe'],
  ['win32', {}, [], 'C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe'],
])('on %s with %j, picks the right shell', (platform, env, installed, expected) => {
  expect(findProgram(env, platform, (path) => installed.includes(path)).path).toBe(expected);
});

test('PowerShell gets its script as data, never as an argument', () => {
  const { argv, input } = invocationOf({ name: 'powershell', path: 'pwsh' }, 'echo "好"');
  expect(argv.join(' ')).not.toContain('好');
  expect(Buffer.from(input, 'base64').toString()).toMatch(/^echo "好"\n/);
});
