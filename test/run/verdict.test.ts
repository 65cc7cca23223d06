import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { bash, call, MODELS, world, write } from '../support/world.ts';

const BROKEN = { 'state.txt': 'broken\n' };
const CHECK = 'grep -q fixed state.txt || { echo "FAIL: state is $(cat state.txt)"; exit 1; }';
const FIX = call('edit', { path: 'state.txt', old_string: 'broken', new_string: 'fixed' });

describe.each(Object.entries(MODELS))('over the %s format', (_format, model) => {
  test('a false claim goes back to the model, and a true one is verified', async () => {
    const script = ['All tests pass.', { ...FIX, reasoning: 'It needs a fix.' }, 'Now fixed.'];
    const { run, requests } = await world({ files: BROKEN, script, model });

    const { code, lines, result } = await run('Fix it', '--check', CHECK);

    expect(code).toBe(0);
    expect(lines[0]).toEqual({ type: 'started', run: result.run });
    expect(result).toMatchObject({
      type: 'result',
      status: 'verified',
      answer: 'Now fixed.',
      evidence: [{ kind: 'run', subject: CHECK, held: true, heldBefore: false }],
      files: [{ path: 'state.txt', change: 'changed' }],
    });
    expect(requests[1].last).toContain('FAIL: state is broken');
    for (const { headers } of requests) {
      expect(headers).toMatchObject({ 'x-waymark-run': result.run, 'x-waymark-purpose': 'step' });
    }
  });
});

test('a model that only ever claims success never exits 0', async () => {
  const { run, requests } = await world({ files: BROKEN, script: (_, n) => `All pass (${n}).` });

  const { code, result } = await run('Fix it', '--check', CHECK);

  expect(code).toBe(4);
  expect(result).toMatchObject({
    status: 'stopped',
    answer: 'All pass (2).',
    evidence: [{ held: false }],
  });
  expect(requests.map(({ last }) => last.includes('Warning'))).toEqual([false, false, true]);
});

test('the answer is printed with the verdict under it', async () => {
  const { waymark, modelFlags } = await world({ files: BROKEN, script: [FIX, 'I fixed it.'] });

  const { stdout } = await waymark(
    'run',
    'Fix it',
    '--check',
    CHECK,
    '--check',
    'true',
    ...modelFlags,
  );

  expect(stdout).toMatch(/^I fixed it\.\n\nverified/);
  expect(stdout).toContain('failed before, passes now');
  expect(stdout).toContain('true: passed already');
});

test('a plain question costs one request, leaves no file and is shown as unverified', async () => {
  const files = { '.agents/waymark.yaml': 'checks: ["touch ran; false"]' };
  const { waymark, modelFlags, requests, folder } = await world({ files, script: ['Four.'] });

  const { code, stdout } = await waymark('run', 'What is 2+2?', '--trust', ...modelFlags);

  expect(code).toBe(0);
  expect(stdout).toMatch(/^Four\.\n\nanswered \(unverified\)/);
  expect(requests).toHaveLength(1);
  expect(readdirSync(folder)).toEqual(['.agents']);
});

test('--require-verified makes an unchecked answer exit 4', async () => {
  const { run } = await world({ script: ['Four.'] });
  const { code, result } = await run('What is 2+2?', '--require-verified');
  expect([code, result.status]).toEqual([4, 'answered']);
});

describe("the project's checks", () => {
  const files = { ...BROKEN, '.agents/waymark.yaml': `checks:\n  - grep -q fixed state.txt\n` };

  test.each([
    ['a file tool', write('other.txt', 'x')],
    ['the shell', bash('echo x > other.txt')],
  ])('apply once %s has changed a file', async (_name, change) => {
    const { run } = await world({ files, script: [change, 'Done.', FIX, 'Done now.'] });
    const { result } = await run('Work', '--trust');
    expect(result).toMatchObject({ status: 'verified', answer: 'Done now.' });
    expect(result.evidence[0].heldBefore).toBeUndefined();
  });

  test("don't apply after a command that changed nothing", async () => {
    const { run } = await world({ files, script: [bash('ls'), 'Two files.'] });
    expect((await run('Look', '--trust')).result).toMatchObject({
      status: 'answered',
      evidence: [],
    });
  });
});

describe('a check runs only when its result could differ', () => {
  const COUNTING = 'echo ran >> count.txt; grep -q fixed state.txt';

  test.each([
    ['claims alone', ['a', 'b', 'c'], [], 1],
    ['a read between claims', ['a', call('read', { path: 'state.txt' }), 'b', 'c'], [], 1],
    ['a fix', [FIX, 'Done.'], [], 2],
    [
      'a command, which may have changed what no snapshot sees',
      [bash('true'), 'a', 'b', 'c'],
      [],
      2,
    ],
    ['a fix and no baseline', [FIX, 'Done.'], ['--no-baseline'], 1],
  ])('%s', async (_name, script, flags, times) => {
    const { run, read } = await world({ files: BROKEN, script });
    await run('Fix it', '--check', COUNTING, ...flags);
    expect(read('count.txt')).toBe('ran\n'.repeat(times));
  });
});

test('a check that passed and was then broken is not verified', async () => {
  const script = [write('state.txt', 'broken'), 'Done.', call('give_up', { reason: 'No way.' })];
  const { run } = await world({ files: { 'state.txt': 'fixed' }, script });
  const { result } = await run('Tidy', '--check', CHECK);
  expect(result).toMatchObject({
    status: 'stopped',
    evidence: [{ held: false, heldBefore: true }],
  });
});

test('a failure in the middle of a long output is what the model gets', async () => {
  const noisy = 'seq -f "ok %g" 40000; echo "not ok 7 - the needle"; seq -f "ok %g" 40000; exit 1';
  const { run, requests } = await world({ script: ['Done.', call('give_up', { reason: 'No.' })] });
  await run('Fix it', '--check', noisy, '--no-baseline');
  expect(requests[1].last.split('\n')).toContain('not ok 7 - the needle');
  expect(requests[1].last.length).toBeLessThan(8000);
});

test('a slow check shows its progress', async () => {
  const { run } = await world({ script: ['Done.'] });
  const { stderr } = await run('Wait', '--check', 'echo compiling; sleep 3');
  expect(stderr).toMatch(/checking .* \(\ds\) compiling/);
});

test('tokens and cost are added up', async () => {
  const usage = { input: 1000, cached: 400, output: 100 };
  const script = [
    { ...bash('true'), usage },
    { text: 'Done.', usage },
  ];
  const { run } = await world({ script, model: MODELS.messages });
  const { result } = await run('Work');
  expect(result.usage).toMatchObject({ input: 2000, cached: 800, output: 200 });
  expect(result.usage.cost).toBeCloseTo((2 * (600 * 3 + 400 * 0.3 + 100 * 15)) / 1e6, 8);
});

test.each([
  ['a check', '- run: grep -q good a'],
  ['other evidence', '- { file: a, contains: good }'],
])('a later check that breaks %s is noticed', async (_name, first) => {
  const files = {
    'task.yaml': `result: Work\nevidence:\n${first}\n- run: test ! -f a || echo bad > a`,
  };
  const script = [write('a', 'good'), 'Done.', call('give_up', { reason: 'No.' })];
  const { run } = await world({ files, script });
  expect((await run('--task', 'task.yaml')).result.status).toBe('stopped');
});

test('checks that each rewrite a file still end, and hold', async () => {
  const { run } = await world({ files: { log: '' }, script: ['Done.'] });
  const { result } = await run('Work', '--check', 'echo a >> log', '--check', 'echo b >> log');
  expect(result).toMatchObject({ status: 'verified', evidence: [{ held: true }, { held: true }] });
});

test('work that a job spoils while the check runs is not verified', async () => {
  const job = bash('until test -f looked; do sleep 0.05; done; echo broken > state.txt', {
    background: true,
  });
  const script = [FIX, job, 'Done.', call('give_up', { reason: 'No.' })];
  const check =
    'grep -q fixed state.txt && touch looked && until grep -q broken state.txt; do sleep 0.05; done';
  const { run } = await world({ files: BROKEN, script });
  expect((await run('Fix it', '--check', check)).result.status).toBe('stopped');
});

test.skipIf(lacksProgram('python3'))(
  'a check sees a Python edit that keeps size and time',
  async () => {
    const check = "touch -t 202601010000 calc.py; python3 -c 'import calc; assert calc.n == 2'";
    const { run } = await world({
      files: { 'calc.py': 'n = 1' },
      script: [write('calc.py', 'n = 2'), 'Done.'],
    });
    expect((await run('Fix it', '--check', check)).result.status).toBe('verified');
  },
);

test('with no skills their tool is not listed, and a call of it still gets an answer', async () => {
  const { run, requests } = await world({ script: [call('skill', { name: 'a' }), 'Done.'] });
  await run('Work');
  expect(requests[0].tools).not.toContain('skill');
  expect(requests[1].last).toContain('No skills are installed');
});

test.skipIf(lacksProgram('npm'))('a failing `npm test` is not blamed on the sandbox', async () => {
  const files = { 'package.json': '{ "scripts": { "test": "sleep 1; exit 1" } }' };
  const { run, requests } = await world({ files, script: [call('give_up', { reason: 'No.' })] });
  const { stderr } = await run('Fix it', '--check', 'npm test');
  expect(stderr + requests[0].last).not.toMatch(/sandbox/i);
});
