import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { call, write } from '../support/world.ts';
import { CHECK, FOLDER, goalWorld } from './support.ts';

const OUTAGE = { error: { status: 503, headers: { 'retry-after-ms': '1' } } };
const ASK = call('ask_user', { question: 'Which port?' });

test('an outage is waited out', async () => {
  const w = await goalWorld({ steps: [...Array(7).fill(OUTAGE), write('done', 'x'), 'Done.'] });
  const { result, stderr } = await w.goal('Finish', ...CHECK);
  expect(result.status).toBe('verified');
  expect(stderr).toContain('The goal waits for the provider');
});

test.each([
  [OUTAGE, '2s', 'stopped'],
  [{ error: { status: 401 } }, '1h', 'failed'],
])('the wait ends at the time limit, and a bad key gets none: %j', async (reply, time, status) => {
  const w = await goalWorld({ steps: () => reply });
  expect((await w.goal('Finish', '--max-time', time)).result.status).toBe(status);
});

test('a question is parked while rounds make progress, and asked after one that makes none', async () => {
  const w = await goalWorld({
    steps: [
      ASK,
      write('a', '1'),
      'The rest waits.',
      'It still waits.',
      write('done', 'x'),
      'Done.',
    ],
  });
  const { result } = await w.goal('Finish', ...CHECK);
  expect([result.waiting.text, result.steps]).toEqual(['Which port?', 4]);
  expect(w.read(`${FOLDER}/handoff.md`)).toContain('## Input needed next\n\n- Which port?');

  expect((await w.resume('--answer', '8080')).result.status).toBe('verified');
  expect(w.seeds()[2]).toContain('Which port?\n</question>\n<user>\n8080');
});

test.each([
  ['the evidence holds', 'Done.'],
  ['the model is blocked', call('ask_user', { question: 'Which port?', blocking: true })],
  ['the model would give up', call('give_up', { reason: 'I need the port.' })],
])('a parked question is asked once %s', async (_when, reply) => {
  const w = await goalWorld({ steps: [ASK, write('done', 'x'), reply, 'Done.'] });
  expect((await w.goal('Finish', ...CHECK)).result.waiting.text).toBe('Which port?');
  expect((await w.resume('--answer', '8080')).result.status).toBe('verified');
  expect(w.requests.at(-1).raw).toContain('8080');
});

test("an untrusted project's checks are approved before the first request", async () => {
  const w = await goalWorld({
    files: { '.agents/waymark.yaml': 'checks: [{ run: test -f done }]' },
    steps: [write('done', 'x'), 'Done.'],
  });
  expect((await w.goal('Finish')).result.waiting.text).toContain('test -f done');
  expect(w.requests).toEqual([]);
  expect((await w.resume('--approve')).result.status).toBe('verified');
});

test('progress is reported when it is news, in JSON and through notify', async () => {
  const w = await goalWorld({
    steps: [write('a', '1'), 'No.', 'No.', write('done', 'x'), 'Done.'],
  });
  const log = join(w.base, 'notified');
  const notify = `echo "$WAYMARK_STATUS $WAYMARK_MESSAGE" >> ${log}`;
  writeFiles(w.home, { '.waymark/config.yaml': JSON.stringify({ notify }) });
  const { lines } = await w.goal('Finish', ...CHECK);

  const reports = lines.filter(({ type }) => type === 'progress').map(({ text }) => text);
  expect(reports).toEqual([
    expect.stringMatching(/open: test -f done\nTo wait[^]*step in[^]*accept/),
  ]);
  expect(readFileSync(log, 'utf8')).toBe(
    `running ${reports[0]}\nverified All the evidence holds.\n`,
  );
});

test.each(['--approve', '--deny'])(
  'what the plan connects to is asked before the start: %s',
  async (decision) => {
    const plan =
      '1. Look at `src/a.ts`.\r\n```sh\r\n$ curl https://docs.example.com/data\r\n```\r\n';
    const w = await goalWorld({
      files: { [`${FOLDER}/plan.md`]: plan },
      steps: [write('done', 'x'), 'Done.'],
    });
    const { result } = await w.goal('Finish', ...CHECK);
    expect(result.waiting.text).toContain(
      'docs.example.com, for: curl https://docs.example.com/data',
    );
    expect(w.requests).toEqual([]);

    expect((await w.resume(decision)).result.status).toBe('verified');
    const { boundaries } = (await w.waymark('show', 'last', '--json')).result;
    expect(boundaries.network).toEqual(decision === '--approve' ? ['docs.example.com'] : []);
  },
);
