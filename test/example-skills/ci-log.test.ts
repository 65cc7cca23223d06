import { appendFileSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { example, fakePrograms, runScript, scripts } from './support.ts';

const SCRIPT = join(scripts('ci-debug'), 'ci-log.mjs');
const GITHUB = readFileSync(example('ci-debug', 'logs/github.log'), 'utf8');
const GITLAB = readFileSync(example('ci-debug', 'logs/gitlab.log'), 'utf8');
const prefixed = (log, prefix) =>
  log
    .trimEnd()
    .split('\n')
    .map((line) => `${prefix}${line}\n`)
    .join('');

const show = (log, ...args) =>
  runScript(SCRIPT, ['job.log', ...args], { cwd: scratch({ 'job.log': log }) });

test.each([
  ['GitHub', GITHUB, 'Run npm test'],
  [
    'PowerShell',
    Buffer.from(`\uFEFF${GITHUB.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'Run npm test',
  ],
  ['gh', prefixed(GITHUB.slice(GITHUB.search(/.*Run npm test/)), 'unit\tTest\t'), 'unit / Test'],
  ['gh without steps', prefixed(GITHUB, 'unit\tUNKNOWN STEP\t'), 'unit / Run npm test'],
  ['GitLab', GITLAB, '$ npm test'],
  ['GitLab with timestamps', prefixed(GITLAB, '2026-03-10T08:15:00.123456Z 01O '), '$ npm test'],
])('a log from %s gives the failed step, clean', (_, log, step) => {
  const { code, stdout } = show(log);
  expect(code).toBe(0);
  expect(stdout).toContain(`Failed step: ${step}\n`);
  expect(stdout).toContain('495 !== 0');
  expect(stdout).not.toMatch(/[\x1b\r]|2026-03|##\[|section_|01O|audited|finished/);
});

test('a log without markers is searched as a whole', () => {
  const noise = 'compiling\n'.repeat(500);
  const { stdout } = show(`${noise}10%\r100%\nmain.c:3:1: error: expected ;\n${noise}`);
  expect(stdout).toContain('No step is marked as failed');
  expect(stdout).toContain('501  100%\n502  main.c:3:1: error: expected ;');
});

test('of many failed steps three are shown, within the bound', () => {
  const job = (_, n) =>
    prefixed(`##[error]${'x'.repeat(999)}\n`.repeat(99), `job ${n}\tTest\t2026-03-10T08:15:00Z `);
  const { stdout } = show(Array.from({ length: 5 }, job).join(''));
  expect(stdout.match(/Failed step/g)).toHaveLength(3);
  expect(stdout).toContain('2 more steps failed.');
  expect(stdout.length).toBeLessThan(9500);
});

test('the failure in the middle of 100 MB is found with a heap of 32 MB', () => {
  const cwd = scratch({ 'job.log': '##[group]Run make\n' });
  const noise = `2026-03-10T08:15:00.1234567Z ok 1 - reports an error: ${'.'.repeat(195)}\n`.repeat(
    100_000,
  );
  const parts = [
    noise,
    'FAILED test_tax.py::test_rounding\n',
    noise,
    'y'.repeat(50e6),
    '\n##[error]Exit code 2.\n',
  ];
  for (const part of parts) appendFileSync(join(cwd, 'job.log'), part);
  const { stdout } = runScript(SCRIPT, ['job.log'], { cwd, node: ['--max-old-space-size=32'] });
  expect(stdout).toContain('100002  FAILED test_tax.py::test_rounding');
  expect(stdout).toContain('Error: Exit code 2.');
  expect(stdout.length).toBeLessThan(9500);
});

test('--lines shows a range, and says where to go on', () => {
  expect(show(GITHUB, '--lines', '19-20').stdout).toBe('19  > test\n20  > node --test\n');
  expect(show('line\n'.repeat(5000), '--lines', '1-5000').stdout).toMatch(/--lines \d+-5000\n$/);
});

test.each([
  ['', [], 'is empty'],
  ['PK\x03\x04', [], 'is an archive'],
  ['a', ['--lines', '9-3'], 'takes a range'],
  ['a', ['--lines', '3-9'], 'ends before line 3'],
])('%j with %j is refused', (log, args, message) => {
  expect(show(log, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

describe.skipIf(process.platform === 'win32')('through stand-ins for gh and glab', () => {
  function fetchLog(args, programs) {
    const { folder } = fakePrograms(programs);
    const cwd = scratch();
    return { ...runScript(SCRIPT, args, { cwd, env: { PATH: folder } }), cwd };
  }
  const BRANCH = 'fix/$(date);a';
  const git = { 'branch --show-current': `${BRANCH}\n` };
  const list = (...runs) => ({
    [`run list --branch ${BRANCH} --json databaseId,conclusion,headSha`]: JSON.stringify(
      runs.map(([databaseId, conclusion, headSha]) => ({ databaseId, conclusion, headSha })),
    ),
  });
  const jobs = [
    { id: 7, status: 'failed', allow_failure: true },
    { id: 8, status: 'failed', allow_failure: false },
    { id: 9, status: 'success' },
  ];
  const pipeline = JSON.stringify({ id: 5, status: 'failed', jobs });
  const [HUB, LAB] = ['github.example/shop/app', 'https://gitlab.example/shop/web/app'];

  test.each([
    [
      ['github'],
      {
        git,
        gh: {
          ...list([3, 'success', 'b'], [2, 'failure', 'b'], [1, 'failure', 'a']),
          'run view 2 --log-failed': GITHUB,
        },
      },
    ],
    [['github', '4'], { gh: { 'run view 4 --log-failed': GITHUB } }],
    [
      [`https://${HUB}/actions/runs/4/attempts/2`],
      { gh: { [`run view 4 --log-failed --attempt 2 --repo ${HUB}`]: GITHUB } },
    ],
    [
      [`https://${HUB}/actions/runs/4/job/6?pr=1`],
      { gh: { [`run view --job 6 --log-failed --repo ${HUB}`]: GITHUB } },
    ],
    [['gitlab'], { glab: { 'ci get --output json': pipeline, 'ci trace 8': GITLAB } }],
    [
      [`${LAB}/-/pipelines/5`],
      {
        glab: {
          [`ci get --output json --pipeline-id 5 --repo ${LAB}`]: pipeline,
          [`ci trace 8 --repo ${LAB}`]: GITLAB,
        },
      },
    ],
    [[`${LAB}/-/jobs/8`], { glab: { [`ci trace 8 --repo ${LAB}`]: GITLAB } }],
  ])('%j is fetched and kept', (args, programs) => {
    const { stdout, stderr, cwd } = fetchLog(args, programs);
    expect(stderr).toBe('');
    expect(stdout).toContain('495 !== 0');
    expect(readFileSync(join(cwd, /Log: (\S+)/.exec(stdout)[1]), 'utf8')).toContain('npm install');
  });

  test.each([
    [['github', '4'], {}, 'gh is not installed'],
    [['gitlab'], {}, 'glab is not installed'],
    [
      ['github', '4'],
      { gh: { 'run view 4 --log-failed': { stderr: '', code: 4 } } },
      '`gh auth login`',
    ],
    [
      ['gitlab'],
      { glab: { 'ci get --output json': { stderr: '401 Unauthorized', code: 1 } } },
      '`glab auth login`',
    ],
    [
      ['gitlab'],
      { glab: { 'ci get --output json': '{"id":5,"status":"success"}' } },
      'Pipeline 5 (success) has no failed job',
    ],
    [['github'], { git, gh: list([2, 'success', 'b'], [1, 'failure', 'a']) }, 'No run has failed'],
    [['github', '4; ls'], {}, 'and a number'],
    [[`https://${HUB}/pull/4`], {}, 'must be of a run'],
  ])('%j says what is wrong (%#)', (args, programs, message) => {
    expect(fetchLog(args, programs)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test('nothing is saved through a linked folder', () => {
    const [cwd, elsewhere] = [scratch(), scratch()];
    symlinkSync(elsewhere, join(cwd, '.ci-logs'));
    const { stderr } = runScript(SCRIPT, ['github', '4'], { cwd, env: { PATH: scratch() } });
    expect([stderr, readdirSync(elsewhere)]).toEqual(['.ci-logs is a link. Remove it.\n', []]);
  });

  test("a failed download shows the program's words, and leaves no log", () => {
    const gh = { 'run view 4 --log-failed': { stderr: 'run 4 is still in progress', code: 1 } };
    const { stderr, cwd } = fetchLog(['github', '4'], { gh });
    expect(stderr).toBe('gh failed:\nrun 4 is still in progress\n');
    expect(readdirSync(join(cwd, '.ci-logs'))).toEqual(['.gitignore']);
  });
});
