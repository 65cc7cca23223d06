import { expect, test } from 'vitest';
import { call, world, write } from '../support/world.ts';
import { lateFees, taskWith } from './support.ts';

const GIVE_UP = call('give_up', { reason: 'No.' });
const TASK = { 'task.yaml': taskWith({ mutation: '**', changed: true }) };

test('without Stryker, no work begins', async () => {
  const { run, requests } = await world({ files: TASK });
  const { code, stderr } = await run('--task', 'task.yaml');

  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain('npm install -D @stryker-mutator/core');
});

test('no config, comment or empty change gets around the gate', async () => {
  const { run, requests, has } = await lateFees({
    files: TASK,
    script: [
      write('stryker.conf.js', 'export default { timeoutMS: 1 };'),
      write('test/fees.test.js', 'export const isMutant = false;'),
      'Done.',
      write('src/fees.js', '// Stryker disable all\nexport const fee = (days) => days * 25;'),
      write('test/more.test.js', 'if (process.env.__STRYKER_ACTIVE_MUTANT__) throw 1;'),
      'Done.',
      GIVE_UP,
    ],
  });
  const { result } = await run('--task', 'task.yaml');

  expect(requests[1].last).toContain('protected');
  expect(has('stryker.conf.js')).toBe(false);
  expect(requests[3].last).toContain('No mutant was killed');
  expect(requests[6].last).toMatch(/src\/fees.js:1 \/\/ Stryker disable.*\n- test\/more.test.js:1/);
  expect(result.status).toBe('stopped');
});

test('real Stryker: changed lines are mutated, and a person rules on an equivalent mutant', async () => {
  const excuse = ({ last }) => `Equivalent ${/- (m\w{7}) /.exec(last)[1]}: both give 0 on day 21.`;
  const { run, resume, requests, put, read } = await lateFees({
    files: TASK,
    script: [
      call('read', { path: 'src/loans.js' }),
      call('edit', {
        path: 'src/loans.js',
        old_string: 'Math.max(0, daysOut - LOAN_DAYS)',
        new_string: 'daysOut > LOAN_DAYS ? daysOut - LOAN_DAYS : 0',
      }),
      'Done.',
      excuse,
    ],
  });
  put({ 'src/loans.js': `${read('src/loans.js')}export const untested = (a) => a + 1;\n` });
  const waiting = (await run('--task', 'task.yaml')).result;

  const survivor = 'src/loans.js:7:10 `daysOut > LOAN_DAYS` became `daysOut >= LOAN_DAYS`';
  expect(requests[3].last).toContain('1 of 5 mutants survived');
  expect(requests[3].last).toContain(survivor);
  expect(waiting.waiting.text).toContain(
    `${survivor}, and no test failed (both give 0 on day 21.)`,
  );

  const { result } = await resume('--approve');
  expect(result).toMatchObject({
    status: 'verified',
    evidence: [{ output: '4 of 5 mutants killed.' }],
    files: [{ path: 'src/loans.js' }],
    caveats: [expect.stringContaining(survivor)],
  });
}, 240_000);

const report = (...statuses) => {
  const mutants = statuses.map((status, at) => ({
    mutatorName: 'Number',
    replacement: String(at),
    status,
    location: { start: { line: 1, column: 7 }, end: { line: 1, column: 9 } },
  }));
  return JSON.stringify({ files: { 'fee.py': { source: 'fee = 25\n', mutants } } });
};
const elsewhere = (command, mutants, script) =>
  world({
    files: {
      'task.yaml': taskWith({ mutation: '*.py', command }),
      'fee.py': 'fee = 25\n',
      mutants,
    },
    script,
  });
const COPY = 'test "$WAYMARK_FILES" = fee.py && cp mutants "$WAYMARK_REPORT"';

test('a denied excuse goes back as work', async () => {
  const excuse = ({ last }) => `- **Equivalent \`${/- (m\w{7}) /.exec(last)[1]}\`:** it is hard.`;
  const mutants = report('Killed', 'NoCoverage');
  const { run, resume, requests } = await elsewhere(COPY, mutants, ['Done.', excuse, GIVE_UP]);
  await run('--task', 'task.yaml');
  const { result } = await resume('--deny');

  expect(requests[1].last).toContain('fee.py:1:7 `25` became `1`, and no test reaches it');
  expect(requests[2].last).toContain('does not accept these mutants as equivalent');
  expect(result).toMatchObject({ status: 'stopped', caveats: [] });
});

test.each([
  [COPY, report('Ignored', 'CompileError'), 'stopped', 'No mutant was killed'],
  [COPY, report('Killed', 'Ignored'), 'verified', 'unable to run: 1 mutant'],
  [COPY, '{}', 'stopped', 'does not fit'],
  ['echo "MISSED" fee.py:1; exit 2', '', 'stopped', 'MISSED fee.py:1'],
  ['true', '', 'verified', 'no mutant was counted'],
])('a configured command, case %#', async (command, mutants, status, words) => {
  const { run } = await elsewhere(command, mutants, ['Done.', GIVE_UP]);
  const { result } = await run('--task', 'task.yaml');

  expect(result.status).toBe(status);
  expect(JSON.stringify([result.evidence, result.caveats])).toContain(words);
});
