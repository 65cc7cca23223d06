import { describe, expect, test, vi } from 'vitest';
import { bash, call, world, write } from '../support/world.ts';

const QUESTION = call('ask_user', { question: 'Which colour?', options: ['red', 'blue'] });

describe('a question', () => {
  test('ends the run as waiting, and resume answers it with the same model and address', async () => {
    const { run, resume, requests } = await world({ script: [QUESTION, 'Blue it is.'] });

    const first = await run('Paint');
    expect(first.code).toBe(3);
    expect(first.result.waiting).toEqual({
      id: expect.any(String),
      kind: 'question',
      text: 'Which colour?',
      options: ['red', 'blue'],
    });
    expect((await resume()).result).toEqual(first.result);

    const { code, lines } = await resume('--answer', '007');
    expect([code, lines[0]]).toEqual([0, { type: 'started', run: first.result.run }]);
    expect(requests[1].last).toBe('The user answered: 007');
  });

  test('holds back the calls after it, and repeats none before it', async () => {
    const calls = [bash('echo 1 >> a'), QUESTION, bash('echo 2 >> a')].flatMap(
      (step) => step.calls,
    );
    const { run, resume, read } = await world({ script: [{ calls }, 'Done.'] });
    await run('Work');
    expect(read('a')).toBe('1\n');
    await resume('red');
    expect(read('a')).toBe('1\n2\n');
  });

  test('--wait acts only on the wait that it names', async () => {
    const { run, resume } = await world({ script: [QUESTION, QUESTION] });
    const { id } = (await run('Paint')).result.waiting;

    expect((await resume('--wait', id, '--answer', 'red')).code).toBe(3);
    const repeated = await resume('--wait', id, '--answer', 'red');

    expect(repeated.code).toBe(2);
    expect(repeated.stderr).toContain('not waiting for');
  });

  test.each([[['--approve']], [['--answer', ' ']], [['--answer', 'a', '--deny']]])(
    'is not answered by %j',
    async (flags) => {
      const { run, resume, requests } = await world({ script: [QUESTION] });
      await run('Paint');
      expect([(await resume(...flags)).code, requests.length]).toEqual([2, 1]);
    },
  );
});

describe('a human check', () => {
  const files = {
    'task.yaml':
      'result: Write\nevidence:\n  - human: The tone suits.\n  - run: echo ran >> count; test -f a',
  };

  test('is asked only once the programs are content, and approval verifies', async () => {
    const { run, resume, read } = await world({
      files,
      script: ['Too soon.', write('a', 'x'), 'Dear all'],
    });

    const { code, result } = await run('--task', 'task.yaml');
    expect([code, result.answer, result.waiting.text]).toEqual([3, 'Dear all', 'The tone suits.']);

    expect((await resume('--approve')).result.status).toBe('verified');
    expect(read('count')).toBe('ran\nran\n');
  });

  test('a denial goes back to the model, and the next answer is asked about anew', async () => {
    const { run, resume, requests } = await world({
      files,
      script: [write('a', 'x'), 'Yo', 'Dear all'],
    });
    const first = await run('--task', 'task.yaml');

    const second = await resume('--deny', 'Too casual.');

    expect(requests[2].last).toContain('Too casual.');
    expect(second.code).toBe(3);
    expect(second.result.waiting.id).not.toBe(first.result.waiting.id);
  });

  test('approval does not verify work that was broken during the wait', async () => {
    const task = 'result: Write\nevidence: [{ human: Fine. }, { run: grep -q good a }]';
    const script = [write('a', 'good'), 'Done.', call('give_up', { reason: 'Changed.' })];
    const { run, resume, put } = await world({ files: { 'task.yaml': task }, script });
    await run('--task', 'task.yaml');
    put({ a: 'bad' });
    expect((await resume('--approve')).result.status).toBe('stopped');
  });
});

describe('a finished run', () => {
  test('prints its result again, and goes on with a new message', async () => {
    const { run, resume, requests } = await world({ script: ['Four.', 'Eight.'] });
    const first = await run('2+2?');

    expect((await resume()).result).toEqual(first.result);
    expect((await resume('And doubled?')).result.answer).toBe('Eight.');
    expect(requests[1].messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
  });

  test('is held to a check that is added later', async () => {
    const { run, resume } = await world({ script: ['Done.', write('a', 'x'), 'Done now.'] });
    await run('Work');
    expect((await resume('--check', 'test -f a')).result).toMatchObject({
      status: 'verified',
      answer: 'Done now.',
    });
  });
});

test('Ctrl-C cancels, and a new message overtakes the calls that had not begun', async () => {
  const calls = [bash('touch began; sleep 600'), write('late', 'x')].flatMap((step) => step.calls);
  const { start, modelFlags, has, resume, requests } = await world({
    script: [{ calls }, 'Fine.'],
  });
  const { child, done } = start(['run', 'Work', '--json', ...modelFlags]);
  await vi.waitUntil(() => has('began'), 20_000);

  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, result: { status: 'cancelled' } });

  await resume('Leave it.');
  expect(has('late')).toBe(false);
  expect(requests[1].last).toMatch(/outcome_unknown[^]*Leave it\./);
});

test('a file that changed while the run waited is not overwritten', async () => {
  const script = [call('read', { path: 'a' }), QUESTION, write('a', 'mine'), 'Done.'];
  const { run, resume, put, read } = await world({ files: { a: 'old' }, script });
  await run('Work');
  put({ a: 'the user was here' });
  await resume('red');
  expect(read('a')).toBe('the user was here');
});

test('after a new message the check runs again, since an ignored file may have changed', async () => {
  const script = ['Fine.', 'Still fine.', call('give_up', { reason: 'No.' })];
  const { run, resume, put } = await world({
    files: { '.gitignore': 'state', state: 'ok' },
    script,
  });
  await run('Look', '--check', 'grep ok state');
  put({ state: 'bad' });
  expect((await resume('And now?')).result.status).toBe('stopped');
});

test('an answer does not count for a wait that opened after it was given', async () => {
  const { run, resume, start, requests } = await world({ script: [QUESTION, QUESTION] });
  await run('Paint');
  const late = start(['resume', 'last', 'red', '--stdin'], { stdin: 'pipe' });
  await resume('--answer', 'red');

  late.child.stdin.end();

  expect(await late.done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has moved on'),
  });
  expect(requests).toHaveLength(2);
});
