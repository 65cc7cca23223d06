import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bash, COMMAND, call, MODELS, world, write } from '../support/world.ts';
import { HOTEL, longWorld, purposeOf, textOf } from './support.ts';

const CHECK = "grep -q 'booked' trip.md";

test.for(['next.md', 'my notes.md'])('the command in %s takes the work up', async (name) => {
  const w = await longWorld({
    replies: [
      write('trip.md', 'draft'),
      call('ask_user', { question: 'Which city?' }),
      write('trip.md', 'booked'),
      'Done.',
    ],
    summary: () => 'Chose the train, since it is cheaper.',
  });
  const first = await w.run(
    'Plan my trip',
    '--check',
    CHECK,
    '--constraint',
    HOTEL,
    '--handoff',
    name,
  );
  expect(first.result.status).toBe('waiting');
  expect(w.requests.map(purposeOf)).toEqual(['step', 'step', 'handoff']);

  const command = /Go on with: waymark (.*)/.exec(first.stderr)[1];
  const script = `"${process.execPath}" "${COMMAND}" ${command}`;
  const running = promisify(execFile)('sh', ['-c', script], { cwd: w.folder, env: w.env });
  running.child.stdin.end();
  expect((await running).stdout).toMatch(/verified/i);
  const facts = ['Plan my trip', HOTEL, 'Chose the train', 'trip.md (added)', 'Which city?'];
  for (const fact of [...facts, `${CHECK}: FAILED (exit 2) before the work`]) {
    expect(textOf(w.requests[3])).toContain(fact);
  }
});

test('a finished run is handed off from its journal when the model refuses', async () => {
  const w = await longWorld({
    replies: [write('a.txt', 'a'), 'Wrote it.'],
    summary: () => ({ error: { status: 401 } }),
  });
  await w.run(HOTEL);
  const { code, stderr } = await w.resume('--handoff', 'next.md');
  expect([code, stderr]).toEqual([0, expect.stringContaining('no new summary')]);
  for (const fact of [HOTEL, 'a.txt (added)', 'Wrote it.'])
    expect(w.read('next.md')).toContain(fact);
  expect((await w.resume('--handoff', 'next.md')).stderr).toContain('The handoff is in');
});

test('a run that stopped at its cost limit spends nothing on a handoff', async () => {
  const dear = { ...write('a.txt', 'a'), usage: { output: 9000 } };
  const w = await longWorld({ model: MODELS.messages, replies: [dear] });
  const { result } = await w.run(HOTEL, '--max-cost', '0.1', '--handoff', 'next.md');
  expect([result.status, w.requests.length]).toEqual(['stopped', 1]);
  expect(w.read('next.md')).toContain('a.txt (added)');
});

test.for(['missing/next.md', '.', 'README.md'])('%s is refused before the run', async (name) => {
  const w = await world({ files: { 'README.md': 'Mine' } });
  const { code, stderr } = await w.run('Work', '--handoff', name);
  expect([code, w.requests.length, w.read('README.md')]).toEqual([2, 0, 'Mine']);
  expect(stderr).toContain('Name another file');
});

test('a path that goes bad during the run costs no result, and no link is followed', async () => {
  const w = await longWorld({
    files: { 'other.txt': '' },
    replies: [bash('ln -s other.txt next.md'), 'Done.'],
  });
  const { result, stderr } = await w.run('Work', '--handoff', join(w.folder, 'next.md'));
  expect([result.status, w.read('other.txt')]).toEqual(['answered', '']);
  expect(stderr).toContain('No handoff was written');
});

test('evidence that no flag can carry goes into a task file, which the command names', async () => {
  const skill =
    '---\ndescription: Reports\nevidence:\n  - file: report.md\n    contains: Total\n---\nGo.';
  const w = await longWorld({
    files: { '.agents/skills/report/SKILL.md': skill },
    replies: [
      call('ask_user', { question: 'Week?' }),
      'Done.',
      write('report.md', 'Total'),
      'Done.',
    ],
  });
  const first = await w.run(
    '/report',
    '--check',
    'true',
    '--max-time',
    '5m',
    '--handoff',
    'next.md',
  );
  expect(first.stderr).toContain("'Continue @next.md' --task next.task.yaml --max-time 300000ms");
  const { result } = await w.run(
    'Continue @next.md',
    '--task',
    'next.task.yaml',
    '--handoff',
    'next.md',
  );
  expect(result).toMatchObject({ status: 'verified', steps: 3 });
  expect(result.evidence.map(({ subject }) => subject)).toEqual(['true', 'report.md']);
});
