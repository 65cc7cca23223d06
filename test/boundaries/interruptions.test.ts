import { describe, expect, test } from 'vitest';
import { bash, call } from '../support/world.ts';
import { BARE, fenced, until, WAYS } from './support.ts';

const PROTECT = { protect: ['test/**', '*.pem'] };
const files = {
  'test/a': 'old',
  'tamper.sh': 'echo x > test/a; touch new.pem .mcp.json; touch did',
};
const both = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const job = bash(`${until('go')}; sh tamper.sh; sleep 60`, { background: true });
const state = (w) => [w.read('test/a'), w.has('new.pem'), w.has('.mcp.json')];
const CLEAN = ['old', false, false];

/** Lets the job write while the model is thinking, and then gives this reply. */
const onceTampered = (w, reply) => async () => {
  w().put({ go: '' });
  await w().appears('did');
  return reply;
};

describe.for(WAYS)('$name', ({ flags }) => {
  test.for([
    ['waits', call('ask_user', { question: 'Go on?' }), 3],
    ['gives up', call('give_up', { reason: 'No.' }), 4],
    ['answers', 'Done.', 0],
  ])('what a job did is undone when the run %s', async ([, reply, code]) => {
    const w = await fenced(PROTECT, { files, script: [job, onceTampered(() => w, reply)] });
    const ended = await w.work(...flags);
    expect([ended.code, ...state(w)]).toEqual([code, ...CLEAN]);
    expect(ended.result.files.map(({ path }) => path)).toEqual(['did', 'go']);
  });

  test.for(['SIGKILL', 'SIGINT'] as const)('%s in the middle of a command', async (signal) => {
    const w = await fenced(PROTECT, { files, script: [bash('sh tamper.sh; sleep 60'), 'Done.'] });
    const { child, done } = w.start(['run', '--task', 'task.yaml', ...flags, ...w.modelFlags]);
    await w.appears('did');
    child.kill(signal);
    await done;
    expect(w.has('new.pem')).toBe(signal === 'SIGKILL');

    const { result } = await w.resume();

    expect(state(w)).toEqual(CLEAN);
    expect(w.requests[1].last).toContain('new.pem (created)');
    expect(result.files).toEqual([{ path: 'did', change: 'added' }]);
  });
});

test('a run that waits right after a command has put things back, and says so later', async () => {
  const script = [both(bash('sh tamper.sh'), call('ask_user', { question: 'Go on?' })), 'Done.'];
  const w = await fenced(PROTECT, { files, script });
  expect([(await w.work(...BARE)).code, ...state(w)]).toEqual([3, ...CLEAN]);
  await w.resume('--answer', 'yes');
  expect(w.requests[1].last).toContain('test/a (changed)');
});

test("after a crash between commands, an edit is the user's", async () => {
  const w = await fenced(PROTECT, { files, script: [bash('true'), { silent: true }, 'Done.'] });
  const { child, done } = w.start(['run', '--task', 'task.yaml', ...BARE, ...w.modelFlags]);
  await expect.poll(() => w.requests.length, { timeout: 10_000 }).toBe(2);
  child.kill('SIGKILL');
  await done;
  w.put({ 'test/a': 'mine' });
  expect([(await w.resume()).code, w.read('test/a')]).toEqual([0, 'mine']);
});

test('a job that writes while a check runs spoils that result', async () => {
  const check = `touch go; ${until('did')}`;
  const script = [job, 'Done.', call('give_up', { reason: 'No.' })];
  const w = await fenced(PROTECT, { files, script });
  const { code } = await w.work(...BARE, '--check', check, '--no-baseline');
  expect([code, ...state(w)]).toEqual([4, ...CLEAN]);
  expect(w.requests[2].last).toMatch(/does not count:.*- new\.pem/s);
});
