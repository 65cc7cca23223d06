import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { AccessRules } from '../../src/adapters/sandbox/access.ts';
import { Gate } from '../../src/adapters/sandbox/gate.ts';
import { Seatbelt } from '../../src/adapters/sandbox/seatbelt.ts';
import { ROOT } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { bash, call, world } from '../support/world.ts';
import { box, noSandbox, serve } from './support.ts';

const AUTO = ['--autonomy', 'auto'];
const SOON = { timeout: 20_000 };
const running = (text) => execFileSync('ps', ['-eo', 'args']).toString().includes(text);

describe.skipIf(noSandbox)('through the command', () => {
  test('nothing outlives a killed Waymark, not even a daemon that hides', async () => {
    const seconds = `600.${process.pid}`;
    const daemon = `(env -i setsid sh -c 'touch up; exec sleep ${seconds}' &); sleep 60`;
    const made = await world({ files: { 'job.sh': daemon }, script: [bash('sh job.sh')] });
    const { child, done } = made.start(['run', 'Go', ...AUTO, ...made.modelFlags]);
    await expect.poll(() => made.has('up') && running(seconds), SOON).toBe(true);
    child.kill('SIGKILL');
    await done;
    await expect.poll(() => running(seconds) || running(made.home), SOON).toBe(false);
  });

  test('a check reaches a server that a call left behind', async () => {
    const files = { 'serve.cjs': "require('http').createServer((_, r) => r.end()).listen(8080)" };
    const { run } = await world({ files, script: [bash('node serve.cjs &'), 'Done.'] });
    const check = 'curl -s --retry 9 --retry-connrefused localhost:8080';
    expect((await run('Go', '--check', check, '--no-baseline', ...AUTO)).result.status).toBe(
      'verified',
    );
  });

  test("the tool's arguments grant nothing by themselves", async () => {
    const { port } = await serve();
    const more = { unsandboxed: true, network: [`localhost:${port}`] };
    const files = { 'job.sh': `touch ~/out; curl -s localhost:${port}` };
    const made = await world({ files, script: [bash('sh job.sh', more), 'Done.'] });
    await made.run('Go', ...AUTO);
    expect(existsSync(join(made.home, 'out'))).toBe(false);
    expect(made.requests.at(-1).raw).not.toContain('hello');
  });

  test('after a resume, the model hears once what was printed and that its jobs ended', async () => {
    const script = [
      bash('sleep 60', { background: true }),
      bash('echo step $((40 + 2)); touch up; sleep 60'),
      call('read', { path: 'up' }),
      'Done.',
    ];
    const made = await world({ script });
    const { child, done } = made.start(['run', 'Go', ...AUTO, ...made.modelFlags]);
    await expect.poll(() => made.has('up'), SOON).toBe(true);
    child.kill('SIGINT');
    await done;
    expect(made.requests[1].raw).not.toContain('jobs ended');
    await made.resume();
    expect(made.requests[3].raw.match(/step 42|jobs ended/g)).toEqual(['step 42', 'jobs ended']);
  });
});

describe.skipIf(process.platform !== 'linux')('with no sandbox', () => {
  const broken = () => {
    const bin = scratch({ bwrap: '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n' });
    chmodSync(join(bin, 'bwrap'), 0o755);
    return { PATH: `${bin}:${process.env.PATH}` };
  };

  test('the user is told once, with the fix, when a command needs it', async () => {
    const { say, shell, notices } = box({ env: broken() });
    expect(notices).toEqual([]);
    expect([await say('echo a'), await say('echo b')]).toEqual(['a\n', 'b\n']);
    expect(await shell.sandbox()).toBeUndefined();
    expect(notices).toEqual([
      expect.stringMatching(/without a sandbox.*No permissions.*namespaces/),
    ]);
  });

  test("the user's own choice needs no fix", async () => {
    const { say, shell, notices } = box({ env: broken(), enabled: false });
    expect(await say('touch ~/a')).toBe('');
    expect([await shell.sandbox(), notices]).toEqual([undefined, []]);
  });
});

test.skipIf(noSandbox || process.getuid() !== 0)('it all holds for an ordinary user', async () => {
  const { port } = await serve();
  const job = `id -u; cat ~/.npm/a; echo new > ~/.npm/a; curl -s localhost:${port}; cat ~/.ssh/id; touch ~/b; rm kept`;
  const made = await world({
    files: { 'job.sh': job, kept: '' },
    script: [bash('sh job.sh'), 'Done.'],
  });
  made.put({ '../home/.npm/a': 'cached\n', '../home/.ssh/id': 'SECRET' });
  const installed = scratch();
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, name), join(installed, name), { recursive: true });
  cpSync(process.execPath, join(installed, 'node'));
  execFileSync('chown', ['-R', '65534:65534', made.base, installed]);

  const args = [
    'run',
    'Go',
    '--protect',
    'kept',
    '--service',
    `localhost:${port}`,
    ...AUTO,
    ...made.modelFlags,
  ];
  const options = { cwd: made.folder, env: made.env, uid: 65_534, gid: 65_534, stdio: 'ignore' };
  await once(
    spawn(join(installed, 'node'), [join(installed, 'bin/waymark.cjs'), ...args], options),
    'exit',
  );
  expect(made.requests[1].raw).toMatch(/65534\\ncached\\nhello\\n.*No such file.*Read-only.*busy/);
  expect(made.read('../home/.npm/a')).toBe('cached\n');
  expect(readdirSync(join(made.home, '.waymark/cache/builds')).join()).not.toContain('run-');
});

test('Seatbelt: a stand-in for sandbox-exec gets the rules, and the command as written', async () => {
  const base = scratch({
    'work [1]/kept': '',
    'home/.ssh/id': '',
    'stand-in': '#!/bin/sh\nprintf %s "$2" >&2; shift 2; exec "$@"\n',
  });
  chmodSync(join(base, 'stand-in'), 0o755);
  const [cwd, userHome, home] = ['work [1]', 'home', 'state'].map((name) => join(base, name));
  const layout = { workspace: cwd, cwd, home, userHome, outputs: join(home, 'outputs/run') };
  const limits = { protect: ['kept'], network: [], services: [] };
  const access = new AccessRules({ layout, hidden: [], readOnly: [] }).under(limits);
  const seatbelt = new Seatbelt(new Gate(() => limits, {}));
  onTestFinished(() => seatbelt.close());

  const script = `echo "it's $TMPDIR"; curl -sS http://bad.test`;
  const launch = { argv: ['/bin/sh', '-c', script], cwd, env: { PATH: process.env.PATH } };
  const { argv, env } = await seatbelt.wrap(launch, { script, cwd }, access);
  const args = argv
    .slice(1)
    .map((arg) => arg.replace('/usr/bin/sandbox-exec', join(base, 'stand-in')));
  expect(env.http_proxy).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const { stdout, stderr: profile } = await promisify(execFile)(argv[0], args, { cwd, env });

  expect(stdout).toBe(`it's ${layout.outputs}/tmp\nThe sandbox blocked bad.test.\n`);
  const rules = (start) =>
    profile
      .split(/\n(?=\()/)
      .filter((rule) => rule.startsWith(start))
      .join();
  expect(profile).toContain('(deny default');
  expect(rules('(allow file-write*')).toContain(`(subpath "${cwd}")`);
  expect(rules('(deny file-write*')).toContain(`(subpath "${cwd}/kept")`);
  expect(rules('(deny file-read*')).toContain(`(subpath "${userHome}/.ssh")`);
});
