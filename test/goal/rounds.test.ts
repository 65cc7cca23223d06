import { expect, test } from 'vitest';
import { bash, call, write } from '../support/world.ts';
import { CHECK, FOLDER, goalWorld } from './support.ts';

const ofType = (lines, type) => lines.filter((line) => line.type === type);

test('a failed claim opens a round with the notes and the words, and no conversation', async () => {
  const w = await goalWorld({
    steps: [
      bash(`echo PASSING-REMARK; echo "Chose SQLite" > ${FOLDER}/decision-log.md; touch a`),
      'FIRST-CLAIM',
      write('done', 'x'),
      'Done.',
    ],
  });
  const { code, result, lines, stderr } = await w.goal('Finish 解析器', ...CHECK);

  expect([code, result.status]).toEqual([0, 'verified']);
  expect(result.files.map(({ path }) => path)).toEqual(['a', 'done']);
  expect(stderr).toContain('3000 steps, 8h');
  expect(ofType(lines, 'round').map(({ reason }) => reason)).toEqual([
    'the goal began',
    'a claim failed',
  ]);
  const second = w.seeds()[1];
  for (const part of ['<user>\nFinish 解析器\n</user>', 'Chose SQLite', 'old parser', 'FAILED'])
    expect(second).toContain(part);
  expect(second).not.toMatch(/PASSING-REMARK|FIRST-CLAIM/);
  expect(w.read(`${FOLDER}/task.yaml`)).toContain('run: test -f done');
  expect(w.read(`${FOLDER}/handoff.md`)).toMatch(
    /is verified[^]*test -f done: passed[^]*old parser/,
  );
  expect((await w.waymark('context', 'last')).stdout).toContain('round 2 (a claim failed)');
  expect(w.seeds()[0]).toMatch(/round 1 [^]*Finish 解析器[^]*Before your work/);
  expect((await w.waymark('verify', 'last')).stdout).not.toContain('has changed');

  w.put({ [`${FOLDER}/decision-log.md`]: 'Mine' });
  expect((await w.waymark('undo', 'last')).code).toBe(0);
  expect([w.has('a'), w.read(`${FOLDER}/decision-log.md`)]).toEqual([false, 'Mine']);
});

test('three rounds that change only notes stop it, in silence, and a resume goes on', async () => {
  const note = (text) => [bash(`echo ${text} >> ${FOLDER}/progress.md`), 'Done.'];
  const w = await goalWorld({
    steps: [...note(1), ...note(2), ...note(3), write('done', 'x'), 'Done.'],
  });
  const { code, result, lines } = await w.goal('Finish', ...CHECK);
  expect([code, result.steps]).toEqual([4, 6]);
  expect(result.reason).toContain('3 rounds in a row');
  expect(ofType(lines, 'progress')).toEqual([]);

  const again = await w.goal();
  expect([again.result.run, again.result.status]).toEqual([result.run, 'verified']);
});

test('being stuck and a full window each end a round, and not the goal', async () => {
  const long = Array.from({ length: 400 }, (_, line) => `line ${line} of many words`).join('\n');
  let read = 0;
  const w = await goalWorld({
    files: Object.fromEntries(Array.from({ length: 20 }, (_, name) => [name, long])),
    steps: ({ messages: [{ text }] }) => {
      if (text.includes('round 1 ')) return call('read', { path: 'missing' });
      return text.includes('round 2 ') ? call('read', { path: `${read++}` }) : 'Done.';
    },
  });
  const { result, lines, stderr } = await w.goal('Look around', '--context-window', '12000');
  expect(ofType(lines, 'round').map(({ reason }) => reason)).toEqual([
    'the goal began',
    'the same steps kept giving the same results',
    'the window was nearly full',
  ]);
  expect(result.status).toBe('answered');
  expect(stderr).toContain('No program or person checks this goal');
});

test('limits count across rounds', async () => {
  const w = await goalWorld({ steps: [write('a', '1'), 'Done.', write('b', '1'), 'Done.'] });
  const { result } = await w.goal('Finish', ...CHECK, '--max-steps', '3');
  expect([result.status, result.reason]).toEqual(['stopped', 'The limit of 3 steps was reached.']);
});

test.each([[[]], [['--rollback']]])('a broken check heads the brief, with %j', async (flags) => {
  const w = await goalWorld({
    files: { keep: 'good' },
    steps: [
      write('first', '1'),
      'Done.',
      bash('echo bad > keep; touch second'),
      'Done.',
      call('give_up', { reason: 'no' }),
    ],
  });
  await w.goal('Finish', ...CHECK, '--check', 'grep -q good keep', ...flags);
  const isOptedIn = flags.length > 0;
  expect(w.seeds()[2]).toMatch(
    isOptedIn
      ? /^<waymark>\n.*rolled back.*\n- grep -q good/
      : /^<waymark>\nBroken.*\n- grep -q good/,
  );
  expect([w.read('keep').trim(), w.has('second'), w.has('first')]).toEqual(
    isOptedIn ? ['good', false, true] : ['bad', true, true],
  );
});

test('fifty rounds finish through repeated kills, and their briefs do not grow', async () => {
  let running;
  let requests = 0;
  const killSometimes = () => ++requests % 29 === 0 && running.child.kill('SIGKILL');
  const w = await goalWorld({
    files: { count: '0' },
    summary: () => (killSometimes(), 'Counting.'),
    steps: ({ messages }) => {
      killSometimes();
      if (messages.length === 1) return call('read', { path: 'count' });
      return messages.length === 3 ? write('count', `${Number(w.read('count')) + 1}`) : 'Done.';
    },
  });
  w.put({ 'task.yaml': 'result: Count\nevidence: [{ file: count, contains: "50" }]' });
  let kills = 0;
  running = w.start(w.args('--task', 'task.yaml'));
  while ((await running.done).code === null) {
    kills++;
    running = w.start(['resume', 'last', '--json']);
  }
  const { result } = await running.done;
  expect([result.status, result.steps, kills > 5]).toEqual(['verified', 150, true]);
  const seeds = w.seeds();
  expect(seeds.at(-1)).toContain('round 50 ');
  expect(seeds.at(-1).length - seeds[2].length).toBeLessThan(10);
}, 180_000);
