import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { SessionKeeper } from '../../src/operations/session/keeper.ts';
import { bash, call, world, write } from '../support/world.ts';
import { talk, until } from './support.ts';

const STEP = { autonomy: 'step' };
const never = () => new Promise(() => undefined);
const edit = (path, from, to) => call('edit', { path, old_string: from, new_string: to });

test('an approval shows the exact change, and a no carries its reason', async () => {
  const long = Array.from({ length: 300 }, (_, line) => `line ${line}\n`).join('');
  const w = await talk({
    files: { 'a.txt': 'one\ntwo\n' },
    script: [edit('a.txt', 'two', '二'), write('new.txt', long), 'Done.'],
    options: STEP,
    replies: [{ approve: true }, { deny: true, message: 'Too long' }],
  });
  await w.say('Work');

  const [first, second] = w.waits;
  expect(first.change).toEqual({
    path: join(w.folder, 'a.txt'),
    before: 'one\ntwo\n',
    after: 'one\n二\n',
    diff: '--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+二',
  });
  expect(first.text).not.toContain('-two');
  expect(first.call).toBe(w.events('call.started')[0].call);
  expect(second.change.before).toBeUndefined();
  expect(second.change.diff.split('\n')).toHaveLength(303);
  expect([w.read('a.txt'), w.has('new.txt')]).toEqual(['one\n二\n', false]);
  expect(w.requests[2].last).toContain('Too long');
  expect(w.statuses()).toEqual(['answered']);
});

test('a headless approval shows the diff, unless the run may not read the file', async () => {
  const w = await world({
    files: {
      'a.txt': 'old\n',
      'b.txt': 'hidden\n',
      '.agents/waymark.yaml': 'permissions: { ask: ["read(b.txt)"] }',
    },
    script: [write('a.txt', 'new\n'), write('b.txt', 'new\n')],
  });
  const shown = await w.run('Work', '--autonomy', 'step');
  expect(shown.result.waiting.text).toContain('  -old\n  +new');
  const withheld = await w.resume('--approve');
  expect(withheld.result.waiting.text).toContain('content: new');
  expect(withheld.result.waiting.text).not.toContain('hidden');
});

test('always asks no second time, and a question is answered', async () => {
  const question = call('ask_user', { question: 'Which?', options: ['A', 'B'] });
  const w = await talk({
    script: [bash('touch a'), bash('touch a'), question, 'Done.'],
    options: STEP,
    replies: [{ approve: true, always: true }, { answer: 'B' }],
  });
  await w.say('Work');
  expect(w.waits).toMatchObject([{ kind: 'approval' }, { kind: 'question', options: ['A', 'B'] }]);
  expect(w.requests[3].last).toContain('The user answered: B');
});

test('a message takes the place of an open approval', async () => {
  const w = await talk({ script: [write('a', 'x'), 'Left.'], options: STEP, replies: [never] });
  void w.say('Work');
  await until(() => w.waits.length);
  await w.say('Leave it');
  expect(w.has('a')).toBe(false);
  expect(w.requests[1].last).toContain('Leave it');
  expect(w.statuses()).toEqual(['answered']);
});

test('a reply that does not fit is told, and the message is not given back', async () => {
  const w = await talk({ script: [write('a', 'x')], options: STEP, replies: [{ answer: 'yes' }] });
  expect(await w.say('Work')).toEqual({});
  expect(w.errors).toEqual([expect.stringContaining('waits for a decision')]);
  expect(w.statuses()).toEqual(['waiting']);
});

test('an interrupted approval is put again by the session that opens the run', async () => {
  const replies = [never, { approve: true }];
  const w = await talk({ script: [write('a', 'x'), 'Done.'], options: STEP, replies });
  void w.say('Work');
  await until(() => w.waits.length);
  await w.session.close();

  const later = w.open();
  await expect(later.open('nosuch')).rejects.toThrow('There is no run');
  await later.open('last');
  expect(w.pasts[0].at(-1).event.type).toBe('wait.opened');
  expect(w.statuses()).toEqual(['waiting', 'answered']);
  expect(w.read('a')).toBe('x');
});

test('a wait that was left is put again, and what was changed meanwhile holds', async () => {
  const w = await talk({
    script: [call('ask_user', { question: 'Which?' }), write('a', 'x')],
    replies: [undefined, { answer: 'This' }],
  });
  await w.session.askAgain();
  await w.say('Work');
  await w.say('/autonomy step');
  await Promise.all([w.session.askAgain(), w.session.askAgain()]);

  expect(w.waits.map(({ kind }) => kind)).toEqual(['question', 'question', 'approval']);
  expect([w.has('a'), w.pasts]).toEqual([false, []]);
});

test.each([
  [{ deny: true, message: 'Write nothing' }, false],
  [{ deny: true }, true],
])('after %j, the call planned with it runs: %s', async (denial, runs) => {
  const both = { calls: [...write('a', 'x').calls, ...write('b', 'x').calls] };
  const replies = [denial, { approve: true }];
  const w = await talk({ script: [both, 'Done.'], options: STEP, replies });
  await w.say('Work');

  expect([w.has('a'), w.has('b')]).toEqual([false, runs]);
  expect(w.requests[1].last).toContain(denial.message ?? 'denied');
  expect(w.statuses()).toEqual(['answered']);
});

test('a job outlives approvals and turns, and edits between turns stay the user’s', async () => {
  const job = bash('while :; do echo >> beat.log; sleep 0.05; done', { background: true });
  const w = await talk({
    files: { '.gitignore': '*.log\n', 'mine.txt': 'old' },
    script: [job, write('a', 'x'), 'One.', write('b', 'x'), 'Two.'],
    options: STEP,
    replies: Array.from({ length: 3 }, () => ({ approve: true })),
  });
  const beats = () => statSync(join(w.folder, 'beat.log'), { throwIfNoEntry: false })?.size ?? 0;
  await w.say('Serve');
  w.put({ 'mine.txt': 'edited' });
  await w.say('More');
  const atRest = beats();
  await until(() => beats() > atRest);
  expect(w.results[1].files.map(({ path }) => path)).toEqual(['a', 'b']);

  await w.session.close();
  const atClose = beats();
  await new Promise((resolve) => setTimeout(resolve, 300));
  expect(beats()).toBe(atClose);
});

test('a local model stays loaded until its settings change', async () => {
  const close = vi.fn();
  const open = vi.fn(async () => ({ model: { close } }));
  const keeper = new SessionKeeper(() => new AbortController().signal);
  for (const model of ['local/a', 'local/a'])
    await (await keeper.model({ model }, open)).model.close?.();
  expect([open.mock.calls.length, close.mock.calls.length]).toEqual([1, 0]);
  await keeper.model({ model: 'local/b' }, open);
  await keeper.close();
  expect([open.mock.calls.length, close.mock.calls.length]).toEqual([2, 2]);
});

test('the loading of a local model can be interrupted, and serves the next message', async () => {
  let stop = new AbortController();
  const loading = Promise.withResolvers();
  const open = vi.fn(() => loading.promise);
  const keeper = new SessionKeeper(() => stop.signal);
  const first = keeper.model({ model: 'local/a' }, open);
  await until(() => open.mock.calls.length);
  stop.abort();
  await expect(first).rejects.toBe(stop.signal.reason);

  stop = new AbortController();
  loading.resolve({ model: {}, window: 7 });
  expect(await keeper.model({ model: 'local/a' }, open)).toMatchObject({ window: 7 });
  expect(open).toHaveBeenCalledOnce();
});
