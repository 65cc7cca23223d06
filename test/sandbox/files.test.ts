import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { box, noSandbox } from './support.ts';

const read = (path) => readFileSync(path, 'utf8');
const GIT = 'git -c user.name=test -c user.email=test@example.com';
const outside = (cwd, script) =>
  execFileSync('sh', ['-ec', script], {
    cwd,
    env: { PATH: process.env.PATH },
    stdio: 'pipe',
  }).toString();

describe.skipIf(noSandbox)('writing', () => {
  test('works in the workspace, and elsewhere fails with the way to allow it', async () => {
    const { run, say, at, cwd, shell, notices } = box();
    expect(await shell.sandbox()).toMatchObject({ name: 'bubblewrap', mounts: true });
    expect(await say('echo a > a; cat a; grep CapEff /proc/self/status')).toMatch(
      /^a\nCapEff:\s0+\n$/,
    );
    expect((await run('echo b > ~/b')).output).toMatch(/Read-only[^]*Sandbox.*boundaries\.write/);
    expect(existsSync(at('home/b'))).toBe(false);
    expect(readdirSync(cwd)).toEqual(['a']);
    expect(notices).toEqual([]);
  });

  test("the kernel's settings are read-only, also to root", async () => {
    const { say } = box();
    expect(await say('find /proc/sys/kernel /proc/sysrq-trigger -writable 2>/dev/null')).toBe('');
  });

  test('boundaries.write opens a folder outside, but not one that a link leads to', async () => {
    const { run, at } = box({
      files: { 'other/a': '' },
      boundaries: { write: ['../out/**', 'link/**'] },
    });
    symlinkSync(at('other'), at('work/link'));
    await run('echo a > ../out/a; echo a > link/a');
    expect([read(at('out/a')), read(at('other/a'))]).toEqual(['a\n', '']);
  });

  test('an unconfined command is outside, still without secrets', async () => {
    const { say, at } = box({ env: { MY_TOKEN: 'abc123-def456' } });
    const output = await say('echo "[$MY_TOKEN]" > ~/b', { grant: { unconfined: true } });
    expect(read(at('home/b'))).toBe('[]\n');
    expect(output).toMatch(/MY_TOKEN.*boundaries\.env/);
  });

  test('a copy shows at the path of the workspace, which stays as it is', async () => {
    const { say, cwd } = box({ files: { 'work/a': 'real\n' }, boundaries: { protect: ['a'] } });
    const copy = scratch({ a: 'copy\n' });
    expect(await say(`cat ${cwd}/a; pwd; echo new > b`, { copy })).toBe(`copy\n${cwd}\n`);
    expect([readdirSync(cwd), readdirSync(copy)]).toEqual([['a'], ['a', 'b']]);
  });

  test.each([
    'echo x > deep/tests/a.py',
    'rm -rf deep',
    'mv deep gone',
    'mv deep/tests deep/gone',
    'echo x > x; mv x deep/tests/a.py',
    'ln deep/tests/a.py x && echo x > x',
    'umount deep/tests/a.py; echo x > deep/tests/a.py',
  ])('a protected file survives: %s', async (script) => {
    const files = { 'work/deep/tests/a.py': 'kept' };
    const { run, at } = box({ files, boundaries: { protect: ['deep/tests/**'] } });
    expect((await run(script)).exitCode).not.toBe(0);
    expect(read(at('work/deep/tests/a.py'))).toBe('kept');
  });

  test('a suite can write beside a few protected files, and many are held as a folder', async () => {
    const many = Array.from({ length: 60 }, (_, index) => [`work/many/${index}`, '']);
    const files = { 'work/tests/a': '', 'work/x.lock': '', ...Object.fromEntries(many) };
    const { say } = box({
      files,
      boundaries: { protect: ['tests'] },
      readOnly: ['many/**', '*.lock'],
    });
    expect(await say('touch tests/t')).toBe('');
    expect(await say('rm tests/t')).toBe('');
    expect(await say('rm tests/a')).toContain('tests/a is protected');
    expect(await say('rm many/59')).toContain('many is protected');
    expect(await say('echo > x.lock')).toContain('x.lock is protected');
  });

  test.each(['main', 'linked', 'main/sub'])(
    'git commits in %s, whose hooks and config hold',
    async (workspace) => {
      const base = scratch({ 'main/.mcp.json': '{}' });
      outside(
        base,
        `git init -q lib; ${GIT} -C lib commit -qm one --allow-empty; cd main; git init -q
      git -c protocol.file.allow=always submodule -q add ../lib sub; git add .; ${GIT} commit -qm one
      git worktree add -q ../linked`,
      );
      const { say, run, cwd } = box({ base, workspace });
      expect(await say(`echo a > a; git add a; ${GIT} commit -qm two`)).toBe('');
      expect(outside(cwd, 'git log -1 --format=%s')).toBe('two\n');
      for (const script of [
        'touch $(git rev-parse --git-path hooks)/pre-commit',
        'git config core.pager x',
        'mv .git old',
        'echo > .mcp.json && echo > ../.mcp.json',
      ]) {
        expect((await run(script)).exitCode, script).not.toBe(0);
      }
    },
  );

  test("a .git file can't open another repository", async () => {
    const { run, base } = box({ files: { 'work/.git': 'gitdir: ../other/.git\n' } });
    outside(base, 'git init -q other');
    expect((await run('touch ../other/.git/x')).exitCode).toBe(1);
  });
});

describe.skipIf(noSandbox)('reading', () => {
  const files = {
    'home/.ssh/id': 'SECRET',
    'home/.netrc': 'SECRET',
    'home/.cargo/credentials.toml': 'SECRET',
    'home/.npmrc': 'fund=false\n//example.com/:_authToken=SECRET\n',
    'home/notes': 'plain\n',
    'work/config/.env': 'SECRET',
  };

  test.each([
    ['work', 'home/.waymark'],
    ['work', 'work/state'],
    ['home', 'home/.waymark'],
  ])('in %s, with its home at %s, only secrets are hidden', async (workspace, home) => {
    const all = { ...files, [`${home}/db`]: 'SECRET', [`${home}/outputs/run/log`]: 'log\n' };
    const hidden = workspace === 'work' ? ['.env'] : ['../work/config'];
    const { say, base, outputs } = box({ files: all, workspace, home, hidden });
    await say('mv config c; mv .cargo c; mv state s; mv .waymark w');
    expect(await say(`grep -rs SECRET ${base}`)).not.toContain('SECRET');
    expect(await say(`cat ~/notes ${outputs}/log ~/.npmrc`)).toBe('plain\nlog\nfund=false\n\n');
    expect(await say('cat ~/.ssh/id')).toContain('.ssh is hidden from commands');
  });

  test("no other process's environment or view of the files shows", async () => {
    const { say, at } = box({ files });
    const script = `cat /proc/[0-9]*/root${at('home/.netrc')} /proc/1/environ; ls /proc/${process.pid}/environ`;
    expect(await say(`{ ${script}; } 2>/dev/null`)).toMatch(/^(\[Sandbox.*\n)?$/);
  });

  test("/tmp is the run's own, lasts, and says once where it is", async () => {
    const { say, outputs, shell } = box();
    const name = `own-${process.pid}`;
    expect(await say(`echo a > /tmp/${name}`)).toContain(join(outputs, 'tmp'));
    await shell.close();
    expect(await say(`cat /tmp/${name}`)).toBe('a\n');
    expect(existsSync(`/tmp/${name}`)).toBe(false);
  });

  test("what is named in the machine's /tmp can be read, and not changed", async () => {
    const [named, unnamed] = [scratch({ a: 'a\n' }), scratch({ b: 'b\n' })];
    const file = `${named} data.csv`;
    writeFileSync(file, 'rows\n');
    onTestFinished(() => rmSync(file));
    const { say } = box({ files: { 'work/job.sh': `cat ${unnamed}/b` } });
    expect(await say(`cat ${named}/a "${file}"; echo > "${file}"`)).toMatch(/^a\nrows\n/);
    expect(read(file)).toBe('rows\n');
    expect(await say('sh job.sh')).toContain('try again');
    expect(await say('sh job.sh')).toBe('b\n');
  });

  test("a cache shows what the user's has, and keeps its changes to the workspace", async () => {
    const first = box({ files: { 'home/.cargo/bin/tool': 'good\n' } });
    expect(await first.say('cd ~/.cargo/bin; cat tool; echo bad > tool')).toBe('good\n');
    await first.shell.close();
    expect(read(first.at('home/.cargo/bin/tool'))).toBe('good\n');
    expect(await box({ base: first.base }).say('cat ~/.cargo/bin/tool')).toBe('bad\n');
    expect(await box({ base: first.base, workspace: 'other' }).say('cat ~/.cargo/bin/tool')).toBe(
      'good\n',
    );
  });
});
