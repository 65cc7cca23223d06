import { execFile } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { bash, COMMAND, call, world, write } from '../support/world.ts';

const PAY = bash('echo paid >> payments.txt');
const FLAGS = ['--check', 'test -f receipt.txt'];

/** Answers from the history alone, as a model does, so it doesn't matter how often it is asked. */
function payer({ messages }) {
  const steps = [PAY, call('ask_user', { question: 'Receipt?' }), write('receipt.txt', 'ok')];
  const step = steps[messages.filter(({ role }) => role === 'assistant').length];
  if (step) return step;
  return messages.at(-1).text.includes('Not done') ? write('receipt.txt', 'again') : 'Paid.';
}

const payments = (w) =>
  w.has('payments.txt') ? w.read('payments.txt').split('paid').length - 1 : 0;

/** Kills its own process just before or after the nth write to the journal, counted across processes. */
const KILLER = `
  const { StatementSync } = require('node:sqlite');
  const fs = require('node:fs');
  const { when, nth } = JSON.parse(process.env.CRASH);
  const count = __dirname + '/writes';
  const run = StatementSync.prototype.run;
  let isJournal = false;
  delete process.env.NODE_OPTIONS;
  StatementSync.prototype.run = function (...values) {
    isJournal ||= this.sourceSQL.startsWith('INSERT INTO events');
    if (!isJournal || this.sourceSQL !== 'COMMIT') return run.apply(this, values);
    isJournal = false;
    fs.appendFileSync(count, '.');
    const isNow = fs.statSync(count).size === nth;
    if (isNow && when === 'before') process.kill(process.pid, 'SIGKILL');
    const result = run.apply(this, values);
    if (isNow) process.kill(process.pid, 'SIGKILL');
    return result;
  };`;

/** Runs the payment to its end through one crash. Gives how many writes that took. */
async function payThrough(crash) {
  const w = await world({ script: payer });
  writeFileSync(join(w.base, 'killer.cjs'), KILLER);
  const env = {
    NODE_OPTIONS: `--require ${join(w.base, 'killer.cjs')}`,
    CRASH: JSON.stringify(crash),
  };
  const start = ['run', 'Pay', ...FLAGS, ...w.modelFlags];
  const codes = [];
  for (let args = start; codes.length < 6 && codes.at(-1) !== 0; ) {
    const { code } = await w.start([...args, '--json'], { env }).done;
    codes.push(code);
    // Exit 2: the crash came before the run existed.
    args = { 2: start, 3: ['resume', 'last', '--answer', 'yes'] }[code] ?? ['resume', 'last'];
  }

  const place = `${crash.when} write ${crash.nth}`;
  expect(codes.includes(null), place).toBe(crash.nth > 0);
  expect(payments(w), place).toBeLessThanOrEqual(1);
  const { result } = await w.waymark('show', 'last', '--json');
  expect(result.status, place).toBe('verified');
  // At most once includes zero times, but then the model was told that it can't know.
  if (payments(w) === 0) expect(w.requests.at(-1).raw, place).toContain('outcome_unknown');
  else expect(result.files, place).toContainEqual({ path: 'payments.txt', change: 'added' });
  return statSync(join(w.base, 'writes')).size;
}

test.for(['before', 'after'])(
  'kill -9 %s each journal write never pays twice',
  { timeout: 400_000 },
  async (when) => {
    const writes = await payThrough({ when, nth: 0 });
    expect(writes).toBeGreaterThan(15);
    for (let nth = 1; nth <= writes; nth++) await payThrough({ when, nth });
  },
);

describe.each(['SIGKILL', 'SIGINT'])('%s in the middle of a command', (signal) => {
  const SLOW = bash(
    'echo paid >> payments.txt; test -f quick || while :; do echo . >> beats; sleep 0.05; done',
  );

  async function interrupted(script) {
    const w = await world({ script });
    const { child, done } = w.start(['run', 'Pay', '--autonomy', 'auto', ...w.modelFlags]);
    await vi.waitUntil(() => w.has('beats'), 30_000);
    child.kill(signal);
    await done;
    return w;
  }

  test('ends the command, and the model is told that the outcome is unknown', async () => {
    const w = await interrupted([SLOW, 'I will not pay again.']);
    let beats = -1;
    await vi.waitUntil(() => beats === (beats = w.read('beats').length), {
      interval: 500,
      timeout: 10_000,
    });

    expect((await w.resume()).result.status).toBe('answered');
    expect(w.requests[1].last).toContain('outcome_unknown');
    expect(payments(w)).toBe(1);
  });

  test('the same call runs again only if a person approves', async () => {
    const w = await interrupted([SLOW, SLOW, 'Paid.']);
    w.put({ quick: '' });

    const { result } = await w.resume();
    expect([result.waiting.text, payments(w)]).toEqual([
      expect.stringContaining('interrupted before'),
      1,
    ]);

    await w.resume('--approve');
    expect(payments(w)).toBe(2);
  });
});

test('two approvals at once act once', async () => {
  const w = await world({ script: [PAY, 'Paid.'] });
  await w.run('Pay', '--autonomy', 'step');

  const outcomes = await Promise.all([1, 2, 3, 4].map(() => w.resume('--approve')));

  expect(outcomes.map(({ code }) => code).toSorted((a, b) => a - b)).toEqual([0, 2, 2, 2]);
  expect(payments(w)).toBe(1);
});

test('a second writer is refused, and the first goes on undisturbed', async () => {
  const w = await world({
    script: [bash('touch began; until test -f go; do sleep 0.05; done'), 'Done.'],
  });
  const first = w.run('Work');
  await vi.waitUntil(() => w.has('began'), 30_000);

  expect(await w.resume()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already running'),
  });
  expect((await w.waymark('runs', '--json')).result.runs[0].status).toBe('running');

  w.put({ go: '' });
  expect((await first).result.status).toBe('answered');
});

test.each([
  ['its header', 0],
  ['its tables', 4096],
])(
  'a store damaged in %s is reported by every command, and never overwritten',
  async (_where, from) => {
    const w = await world({ script: ['Hello.'] });
    await w.run('Hi');
    const path = join(w.home, '.waymark', 'journal.db');
    const damaged = readFileSync(path).fill('junk', from);
    writeFileSync(path, damaged);

    for (const outcome of [await w.run('Hi'), await w.resume(), await w.waymark('runs')]) {
      expect(outcome).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`${path}, is damaged`),
      });
    }
    expect(readFileSync(path).equals(damaged)).toBe(true);
  },
);

// The disk is a small tmpfs, mounted where only this test's processes see it.
test.skipIf(lacksProgram('unshare'))(
  'a full disk fails the run cleanly, and it resumes once there is room',
  async () => {
    const w = await world({
      script: async ({ messages }) => {
        const step = messages.filter(({ role }) => role === 'assistant').length;
        if (step === 0) return PAY;
        if (step === 1) {
          w.put({ '../fill': '' });
          await vi.waitUntil(() => w.has('../filled'), 30_000);
        }
        return step === 1
          ? { ...bash('echo paid >> more.txt'), text: 'x'.repeat(200_000) }
          : 'Paid.';
      },
    });
    const waymark = `${process.execPath} ${COMMAND}`;
    const script = `
    mount -t tmpfs -o size=8m tmpfs "$HOME" || exit
    (until test -f ../fill; do sleep 0.05; done; cat /dev/zero > "$HOME/ballast"; touch ../filled) 2>/dev/null &
    ${waymark} run Pay ${w.modelFlags.join(' ')} --context-window 1000k --no-sandbox --autonomy auto --json | tail -1
    rm "$HOME/ballast"
    ${waymark} resume last --json | tail -1`;

    const stdout = await new Promise((resolve, reject) => {
      const options = { cwd: w.folder, env: w.env };
      execFile('unshare', ['-rm', 'sh', '-c', script], options, (error, out) =>
        error ? reject(error) : resolve(out),
      ).stdin.end();
    });

    const [full, resumed] = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(full).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('disk may be full'),
    });
    expect(resumed.status).toBe('answered');
    expect([w.read('payments.txt'), w.read('more.txt')]).toEqual(['paid\n', 'paid\n']);
  },
);
