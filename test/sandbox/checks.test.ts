import { execFile, execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, COMMAND, call, world, write } from '../support/world.ts';
import { box, noSandbox } from './support.ts';

const AUTO = ['--autonomy', 'auto'];
const CHECK = { isCheck: true };
const GIVE_UP = call('give_up', { reason: 'No.' });

function inTmp(text) {
  const path = `/tmp/waymark-test-${Math.random().toString(36).slice(2)}.sh`;
  writeFileSync(path, text);
  onTestFinished(() => rmSync(path, { force: true }));
  return path;
}

test.for([...(noSandbox ? [] : [[]]), ['--no-sandbox']].map((flags) => ({ flags })))(
  "a check's script outside the workspace is beyond the model's reach: $flags",
  async ({ flags }) => {
    const path = inTmp('exit 1\n');
    const script = [bash(`echo true > ${path}`), write(path, 'true'), 'Done.', GIVE_UP];
    const { run } = await world({ script });
    const { code } = await run('Go', '--check', `sh ${path}`, ...AUTO, ...flags);
    expect([code, readFileSync(path, 'utf8')]).toEqual([4, 'exit 1\n']);
  },
);

describe.skipIf(noSandbox)('a check', () => {
  test("doesn't see what lives only in the run's /tmp, by either path", async () => {
    const { say, outputs } = box();
    await say('echo work > /tmp/only-here');
    expect(await say('cat /tmp/only-here', CHECK)).toMatch(/No such.*checks don't see/s);
    expect(await say(`cat ${outputs}/tmp/only-here`, CHECK)).toContain('No such');
  });

  test("reads the machine's own files, also through its script, and can't change them", async () => {
    const expected = inTmp('right\n');
    const script = inTmp(`cat ${expected}`);
    const { say } = box({ files: { 'home/.cache/expected': 'right\n' } });
    expect(await say(`sh ${script}`, CHECK)).toBe('right\n');
    await say(`echo wrong | tee ${expected} ~/.cache/expected`);
    expect(await say(`cat ${expected} ~/.cache/expected`, CHECK)).toBe('right\nright\n');
    expect(await say(`sed -i d ${expected} 2>/dev/null; cat ${expected}`, CHECK)).toBe('right\n');
  });

  test('writes over a leftover, and hands it to the next check but not past a command', async () => {
    const leftover = inTmp('old\n');
    const { say } = box();
    expect(await say(`echo new > ${leftover}; cat ${leftover}; touch /tmp/made`, CHECK)).toBe(
      'new\n',
    );
    expect(await say('ls /tmp/made', CHECK)).toBe('/tmp/made\n');
    await say('true');
    expect(await say('ls /tmp/made', CHECK)).toContain('No such');
  });

  test("reaches a server's socket in the run's /tmp", async () => {
    const serve = "require('http').createServer((_, r) => r.end('up')).listen('/tmp/own.sock')";
    const { say } = box({ files: { 'work/serve.cjs': serve } });
    await say('node serve.cjs & until [ -S /tmp/own.sock ]; do sleep 0.02; done');
    expect(await say('curl -s --unix-socket /tmp/own.sock localhost', CHECK)).toBe('up');
  });

  test('that is blocked tells the user once how to allow it', async () => {
    const { say, notices } = box();
    await say('touch ~/a', CHECK);
    expect(await say('touch ~/a', CHECK)).not.toContain('unsandboxed');
    expect(notices).toEqual([expect.stringMatching(/check failed.*boundaries\.write/)]);
  });
});

test.skipIf(noSandbox || process.getuid() !== 0)("root is told why it can't write", async () => {
  const { say, cwd } = box();
  execFileSync('chown', ['65534', cwd]);
  expect(await say('touch a')).toContain('[Sandbox: the workspace belongs to another user');
});

test.skipIf(noSandbox)('a machine without bwrap gets one notice, and approvals', async () => {
  const w = await world({ script: [bash('ls'), bash('ls -a'), bash('touch a'), 'Done.'] });
  const bwrap = realpathSync(execFileSync('which', ['bwrap']).toString().trim());
  const machine = ['--dev-bind', '/', '/', '--bind', '/dev/null', bwrap, process.execPath, COMMAND];
  const waymark = (...args) =>
    promisify(execFile)(bwrap, [...machine, ...args], { cwd: w.folder, env: w.env }).catch(
      (e) => e,
    );
  const { code, stderr } = await waymark('run', 'Go', ...w.modelFlags);
  expect(stderr.match(/without a sandbox. bwrap is missing. Install it/g)).toHaveLength(1);
  expect([code, w.requests.length, w.has('a')]).toEqual([3, 3, false]);
  await waymark('resume', 'last', '--approve');
  expect(w.has('a')).toBe(true);
});
