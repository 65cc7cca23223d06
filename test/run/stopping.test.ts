import { describe, expect, test } from 'vitest';
import { bash, call, MODELS, world, write } from '../support/world.ts';

const warnings = (requests) => requests.at(-1).raw.split('Warning').length - 1;

describe('limits', () => {
  test('the step limit stops a run, says what holds, and resuming grants it anew', async () => {
    const script = (_, n) => (n < 3 ? write(`f${n}.txt`, 'x') : 'Done.');
    const { waymark, modelFlags, resume, requests } = await world({ script });

    const flags = ['--check', 'test -f f0.txt', '--check', 'test -f f2.txt', '--max-steps', '2'];
    const { code, stdout } = await waymark('run', 'Work', ...flags, ...modelFlags);

    expect([code, requests.length]).toEqual([4, 2]);
    expect(stdout).toContain('stopped: The limit of 2 steps');
    expect(stdout).toContain('✓ test -f f0.txt');
    expect(stdout).toContain('✗ test -f f2.txt');
    expect(stdout).toContain('f0.txt (added), f1.txt (added)');
    expect(stdout).toMatch(/waymark resume \w+/);
    expect((await resume()).result).toMatchObject({ status: 'verified', steps: 4 });
  });

  test('an answer on the last step is still checked', async () => {
    const { run } = await world({ script: [write('a', 'x'), 'Done.'] });
    expect((await run('Work', '--check', 'test -f a', '--max-steps', '2')).code).toBe(0);
  });

  test.each([
    ['a command', [bash('sleep 600')], []],
    ['a silent model', [{ silent: true }], []],
    ['a check', [], ['--check', 'sleep 600']],
  ])('the time limit ends %s', async (_name, script, flags) => {
    const { run } = await world({ script });
    const { code, result } = await run('Work', '--max-time', '2s', ...flags);
    expect([code, result.reason]).toEqual([4, 'The time limit of 2s was reached.']);
  });

  test('a run stops before the request that would pass the cost limit', async () => {
    const usage = { input: 100_000, output: 0 };
    const script = (_, n) => ({ ...bash(`echo ${n}`), usage });
    const { run } = await world({ script, model: MODELS.messages });
    const { code, result } = await run('Work', '--max-cost', '1');
    expect(code).toBe(4);
    expect(result.usage.cost).toBeCloseTo(0.9);
  });

  test('a cost limit for a model of unknown price is refused', async () => {
    const { run, requests } = await world();
    const { code, stderr, stdout } = await run('Work', '--max-cost', '1');
    expect([code, stdout, requests.length]).toEqual([2, '', 0]);
    expect(stderr).toContain('price of compatible/scripted is unknown');
  });

  test('steps taken before a wait still count after it', async () => {
    const script = [call('ask_user', { question: 'Sure?' }), bash('echo 1'), bash('echo 2')];
    const { run, resume } = await world({ script });
    await run('Work', '--max-steps', '2');
    expect((await resume('--answer', 'yes')).result).toMatchObject({ status: 'stopped', steps: 2 });
  });
});

test('give_up stops the run even though the checks pass, and later calls do not run', async () => {
  const calls = [...call('give_up', { reason: 'No database.' }).calls, ...write('a', 'x').calls];
  const { run, has, resume } = await world({ script: [{ calls }, 'Done after all.'] });

  const { code, result } = await run('Work', '--check', 'true');

  expect([code, result.reason, has('a')]).toEqual([4, 'The model gave up: No database.', false]);
  expect((await resume('There is one now.')).result.status).toBe('verified');
});

describe('a stuck run stops, after one warning', () => {
  test.each([
    ['the same call', () => bash('false'), 5],
    ['the same call, with timings in its output', () => bash('echo "took 0.$RANDOM s"; false'), 5],
    ['an unknown tool', () => call('nope', {}), 5],
    ['empty replies', () => '', 5],
    ['a cycle of two', (_, n) => bash(`echo ${n % 2}`), 10],
    ['a cycle of three', (_, n) => bash(`echo ${n % 3}`), 15],
  ])('%s', async (_name, script, steps) => {
    const { run, requests } = await world({ script });
    const { code, result } = await run('Work');
    expect([code, requests.length, warnings(requests)]).toEqual([4, steps, 1]);
    expect(result.reason).toMatch(/^Stuck/);
  });

  test('an edit that is undone again and again', async () => {
    const { run, requests } = await world({ script: (_, n) => write('a', `${n % 2}`) });
    expect((await run('Work')).result.reason).toMatch(/^Stuck/);
    expect(requests.length).toBeLessThanOrEqual(12);
  });
});

describe('a run is not stuck while it', () => {
  test.each([
    ['edits between failing tests', (n) => (n % 2 ? bash('false') : write('a', `${n}`))],
    ['edits with one and the same command', (n) => (n % 2 ? bash('false') : bash('echo x >> a'))],
    ['edits between failed claims', (n) => (n % 2 ? 'Done.' : write('a', `${n}`))],
    ['polls something that moves', () => bash('echo x >> a; wc -l < a')],
  ])('%s', async (_name, step) => {
    const script = (_, n) => (n < 16 ? step(n) : [write('done', 'x'), 'Done.'][n - 16]);
    const { run, requests } = await world({ script });
    expect((await run('Work', '--check', 'test -f done')).result.status).toBe('verified');
    expect(warnings(requests)).toBe(0);
  });
});

test('a bad key fails at once, and the run can be resumed', async () => {
  const error = { status: 401, body: { error: { message: 'Incorrect API key provided' } } };
  const { run, resume, requests } = await world({ script: [{ error }, 'Hello.'] });

  const { code, result } = await run('Hi');

  expect([code, result.status, requests.length]).toEqual([1, 'failed', 1]);
  expect((await resume()).result).toMatchObject({ status: 'answered', answer: 'Hello.' });
});
