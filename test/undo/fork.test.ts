import { expect, test } from 'vitest';
import { bash } from '../support/world.ts';
import { AUTO, askThen, undoWorld } from './support.ts';

const STEPS = [bash('echo 1 >> log'), bash('echo 2 >> log'), 'Done.'];
const messagesOf = ({ raw }) => JSON.parse(raw).messages;

test('a fork keeps the prefix, repeats no call, and leaves the original and the files', async () => {
  const w = await undoWorld({ script: [...STEPS, 'Other.'] });
  const { run } = (await w.run('Work', ...AUTO)).result;
  const original = await w.show(run);

  const { code, lines, result } = await w.fork('Try another way', '--step', '1');
  expect([code, lines[0]]).toEqual([0, { type: 'started', run: result.run }]);
  expect(result).toMatchObject({ type: 'result', answer: 'Other.', steps: 2 });
  expect(result.run).not.toBe(run);

  const [prefix, sent] = [messagesOf(w.requests[1]), messagesOf(w.requests[3])];
  expect(sent.slice(0, prefix.length)).toEqual(prefix);
  expect(JSON.stringify(sent.slice(prefix.length))).toMatch(
    /no longer as [^]*: log\.[^]*Try another way/,
  );
  expect(w.read('log')).toBe('1\n2\n');
  expect(await w.show(run)).toEqual(original);
});

test('--restore puts the files back first, and makes no run where it would overwrite', async () => {
  const w = await undoWorld({ script: STEPS });
  const { run } = (await w.run('Work', ...AUTO)).result;
  w.put({ log: 'mine' });
  expect(await w.fork('--step', '1', '--restore')).toMatchObject({
    code: 4,
    result: { run: null },
  });
  expect((await w.fork('Go', '--max-steps', 'x')).code).toBe(2);
  expect((await w.fork('--max-steps', '3')).code).toBe(2);
  expect((await w.show()).run).toBe(run);

  w.put({ log: '1\n2\n' });
  const { lines } = await w.fork('--step', '1', '--restore');
  expect(lines).toMatchObject([{ from: run, step: 1, differing: [] }]);
  expect(w.read('log')).toBe('1\n');
  expect((await w.show(run)).status).toBe('answered');
  expect(await w.show()).toMatchObject({ run: lines[0].run, status: 'stopped', steps: 1 });
  await w.undo();
  expect(w.files()).toEqual({});
});

test('a call that waits runs in the original only', async () => {
  const w = await undoWorld({ script: [askThen('echo paid >> log'), 'Skipped.', 'Paid.'] });
  const { run } = (await w.run('Pay', ...AUTO)).result;
  await w.fork();
  expect((await w.resume('--answer', 'yes')).code).toBe(2);
  expect((await w.resume()).result.answer).toBe('Skipped.');
  expect(w.has('log')).toBe(false);
  await w.waymark('resume', run, '--answer', 'yes');
  expect(w.read('log')).toBe('paid\n');
});

test('a fork at any step has a valid history, without what was said later', async () => {
  const w = await undoWorld({ script: [...STEPS, 'Again.', 'A.', 'B.', 'C.'] });
  const { run } = (await w.run('Work', ...AUTO)).result;
  await w.resume('An afterthought');
  for (const step of ['0', '2', '3']) {
    expect((await w.waymark('fork', run, 'Branch', '--step', step)).code).toBe(0);
    expect(w.requests.at(-1).raw).not.toContain('An afterthought');
  }
});
