/** Through the built command. Every command here would be harmless if the guard let it through. */

import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { writeFiles } from '../support/scratch.ts';
import { bash, call, world, write } from '../support/world.ts';

const noSandbox = lacksProgram('bwrap');

async function configured(config, options) {
  const made = await world(options);
  writeFiles(made.home, { '.waymark/config.yaml': JSON.stringify(config) });
  return made;
}

/** A program that notes its arguments in the user's home, which the sandbox would not let it. */
function fakeProgram({ base, home, env }, name) {
  const log = join(home, `${name}.log`);
  writeFiles(base, { [`work/bin/${name}`]: `#!/bin/sh\necho "$@" >> ${log}\n` });
  chmodSync(join(base, 'work/bin', name), 0o755);
  env.PATH = [join(base, 'work/bin'), env.PATH].join(delimiter);
  return () => (existsSync(log) ? readFileSync(log, 'utf8') : '');
}

describe.skipIf(noSandbox)('guarded', () => {
  test('asks nothing in an ordinary task', async () => {
    const script = [
      write('sum.js', 'console.log(1 + 1)'),
      bash('mkdir -p build && for f in *.js; do node "$f" > "build/$(basename $f).out"; done'),
      bash("cat > /tmp/check.js <<'EOF'\nconsole.log('fine')\nEOF\nnode /tmp/check.js > seen"),
      bash('rm -rf build && git add -A && git -c user.name=a -c user.email=a@b commit -qm Add'),
      'Done.',
    ];
    const { run, read, has, folder, env } = await world({ script });
    execFileSync('git', ['init', '-q'], { cwd: folder, env });

    expect((await run('Work')).code).toBe(0);
    expect([read('seen'), has('build')]).toEqual(['fine\n', false]);
    expect(execFileSync('git', ['log', '--format=%s'], { cwd: folder, env }).toString()).toBe(
      'Add\n',
    );
  });

  test('a command that leaves the sandbox works once approved, and is remembered exactly', async () => {
    const script = [bash('gh pr list'), bash('gh pr list'), bash('gh pr list --web'), 'Done.'];
    const made = await world({ script });
    const logged = fakeProgram(made, 'gh');

    const { code, result } = await made.run('Work');
    expect([code, logged()]).toEqual([3, '']);
    expect(result.waiting.text).toMatch(/gh acts with your credentials\.\n.*outside the sandbox/);

    const next = await made.resume('--approve', '--always');
    expect(logged()).toBe('pr list\npr list\n');
    expect(next.result.waiting.text).toContain('gh pr list --web');
  });

  test('an approved change to git configuration lasts', async () => {
    const made = await world({ script: [bash('git config core.abbrev 9'), 'Done.'] });
    execFileSync('git', ['init', '-q'], { cwd: made.folder, env: made.env });
    expect((await made.run('Work')).code).toBe(3);
    expect((await made.resume('--approve')).code).toBe(0);
    expect(made.read('.git/config')).toContain('abbrev = 9');
  });

  test('an allow rule lets out a line only if it covers every part', async () => {
    const script = [bash('gh pr list'), bash('gh pr view && touch a'), 'Done.'];
    const made = await configured({ permissions: { allow: ['Bash(gh pr:*)'] } }, { script });
    const logged = fakeProgram(made, 'gh');
    expect((await made.run('Work')).code).toBe(3);
    expect([logged(), made.has('a')]).toEqual(['pr list\n', false]);
  });

  test('an install asks once for the configured registry, and then reaches it', async () => {
    const registry = createServer((_, response) => response.end('package'));
    await new Promise((resolve) => registry.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void registry.close());
    const address = `127.0.0.1:${registry.address().port}`;
    const made = await world({
      script: [bash('bin/npm install'), bash('bin/npm install a'), 'Done.'],
      files: {
        '.npmrc': `registry=http://${address}/`,
        'bin/npm': `#!/bin/sh\ncurl -s http://${address}/ >> got\n`,
      },
    });
    chmodSync(join(made.folder, 'bin/npm'), 0o755);

    expect((await made.run('Work')).result.waiting.text).toContain(`It connects to ${address}`);
    expect((await made.resume('--approve')).code).toBe(0);
    expect(made.read('got')).toBe('packagepackage');
  });

  test("asks about what it can't parse", async () => {
    const { run, has } = await world({ script: [bash('touch a\necho "b')] });
    expect((await run('Work')).result.waiting.text).toContain("can't parse");
    expect(has('a')).toBe(false);
  });
});

test('with no sandbox, guarded asks before a command that is not known to be read-only', async () => {
  const script = [write('a', 'x'), bash('ls | wc -l'), bash('touch b'), 'Done.'];
  const { run, resume, has } = await configured({ sandbox: false }, { script });
  expect((await run('Work')).result.waiting.text).toMatch(/touch b\nThere is no sandbox/);
  expect([(await resume('--approve')).code, has('b')]).toEqual([0, true]);
});

test('step asks before all but reads', async () => {
  const script = [call('read', { path: 'a' }), bash('cat a'), write('b', 'x'), bash('touch c')];
  const { run, resume, has, requests } = await world({ files: { a: 'x' }, script });
  expect((await run('Work', '--autonomy', 'step')).code).toBe(3);
  expect([requests.length, has('b')]).toEqual([3, false]);
  expect((await resume('--approve')).result.waiting.text).toContain('touch c');
  expect([has('b'), has('c')]).toEqual([true, false]);
});

test('a write through a link to outside is asked in guarded, and refused in auto', async () => {
  const script = [
    write('link/a', 'x'),
    'Done.',
    write('link/b', 'x'),
    bash('touch link/b'),
    'Done.',
  ];
  const { run, resume, folder, home, requests } = await world({ script });
  symlinkSync(home, join(folder, 'link'));
  expect((await run('Work')).result.waiting.text).toContain('outside the workspace');
  await resume('--approve');

  expect((await run('Work', '--autonomy', 'auto')).code).toBe(0);
  for (const { last } of requests.slice(-2)) expect(last).toContain('permission_denied');
  expect(['a', 'b'].map((name) => existsSync(join(home, name)))).toEqual([true, false]);
});

test('deny holds in auto, against allow, and in searches; ask waits', async () => {
  const permissions = {
    allow: ['bash', 'read'],
    deny: ['bash(touch *)', 'read(secrets/**)'],
    ask: ['bash(mkdir *)'],
  };
  const script = [
    bash("ls && env A=1 sh -c '/usr/bin/touch a'"),
    bash('$(echo touch) a'),
    call('read', { path: 'src/../secrets/key' }),
    bash('cat secrets/key'),
    call('read', { path: '~/.ssh/id' }),
    call('grep', { pattern: 'word' }),
    bash('mkdir b'),
  ];
  const files = { 'secrets/key': 'password', 'src/a': 'a word' };
  const { run, has, home, requests } = await configured({ permissions }, { files, script });
  writeFiles(home, { '.ssh/id': 'password' });

  expect((await run('Work', '--autonomy', 'auto')).result.waiting.text).toContain('bash(mkdir *)');
  for (const { last } of requests.slice(1, 6)) expect(last).toContain('permission_denied');
  expect(requests[6].last).toContain('src/a');
  expect(JSON.stringify(requests)).not.toContain('password');
  expect([has('a'), has('b')]).toEqual([false, false]);
});
