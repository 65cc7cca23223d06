import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, write } from '../support/world.ts';
import { DOWN, stageOf, statePath, withPipeline } from './support.ts';

const STAGES = [
  { name: 'a', result: 'A', evidence: [{ file: 'a.md', contains: 'good' }] },
  { name: 'b', result: 'B' },
  { name: 'c', result: 'C' },
];

/** Fails in its last stage. `later` gives the stages that were asked for afterwards. */
async function unfinished(more) {
  const script = [write('a.md', 'good'), 'A done.', 'B done.', DOWN, ...more];
  const w = await withPipeline(STAGES, { script });
  expect((await w.run('/p x')).result.status).toBe('failed');
  return { ...w, later: () => w.requests.slice(4).map(stageOf) };
}

test('a new run goes on at the first gate not passed; after the end, it starts afresh', async () => {
  const w = await unfinished(['C done.', 'A.', 'B.', 'C.']);
  expect((await w.run('/p x')).result.status).toBe('verified');
  expect(w.later()).toEqual(['c']);
  await w.run('/p x');
  expect(w.later()).toEqual(['c', 'a', 'b', 'c']);
});

test('an edited artifact that still passes is kept, and what followed is done again', async () => {
  const w = await unfinished(['B.', 'C.']);
  w.put({ 'a.md': 'good, and edited' });
  expect((await w.resume()).result.status).toBe('verified');
  expect(w.later()).toEqual(['b', 'c']);
});

test.each([
  ['spoilt', (w) => w.put({ 'a.md': 'bad' })],
  ['deleted', (w) => rmSync(join(w.folder, 'a.md'))],
])('a %s artifact sends the pipeline back to its stage', async (_how, harm) => {
  const w = await unfinished([write('a.md', 'good'), 'A.', 'B.', 'C.']);
  harm(w);
  expect((await w.run('/p x')).result.status).toBe('verified');
  expect(w.later()).toEqual(['a', 'a', 'b', 'c']);
});

test('an edit of state.json passes no gate, and a newer one is left alone', async () => {
  const w = await unfinished(['C.']);
  const path = statePath(w);
  const forged = w.read(path).replace('"open"', '"passed"');
  w.put({ [path]: '{"version":2}' });
  expect((await w.run('/p x')).stdout).toContain('newer Waymark');
  expect(w.read(path)).toBe('{"version":2}');

  w.put({ [path]: forged });
  await w.run('/p x');
  expect(w.later()).toEqual(['c']);
});

test.each(['resume', 'run'])('after a kill, %s asks before a program runs again', async (how) => {
  const run = 'echo paid >> log; test -f quick || sleep 60';
  const w = await withPipeline([{ name: 'pay', run }]);
  const { child, done } = w.start(['run', '/p', '--trust', ...w.modelFlags]);
  await expect.poll(() => w.has('log'), { timeout: 30_000 }).toBe(true);
  child.kill('SIGKILL');
  await done;
  w.put({ quick: '' });

  const { result } = await (how === 'run' ? w.run('/p', '--trust') : w.resume());
  expect(result.waiting.text).toContain('Run it again?');
  expect(w.read('log')).toBe('paid\n');
  expect((await w.resume('--approve')).code).toBe(0);
  expect(w.read('log')).toBe('paid\npaid\n');
});

test('after an undo, a new run does not skip the work that was taken back', async () => {
  const work = [write('code.js', '1'), 'A done.'];
  const w = await withPipeline(STAGES.slice(1), { script: [...work, DOWN, ...work, 'C done.'] });
  await w.run('/p');
  await w.waymark('undo', 'last');
  expect([(await w.run('/p')).code, w.has('code.js')]).toEqual([0, true]);
});

test('a new run keeps what the user said to the earlier one', async () => {
  const w = await unfinished([DOWN, 'C done.']);
  await w.resume('Never touch the logo');
  await w.run('/p x');
  expect(w.requests.at(-1).raw).toContain('Never touch the logo');
});

test('a stage that was killed in a command is not blamed for state.json', async () => {
  const w = await withPipeline([{ name: 'a', result: 'A' }], {
    script: [bash('echo 1 > began; sleep 60'), 'Done.'],
  });
  const { child, done } = w.start(['run', '/p', ...w.modelFlags]);
  await expect.poll(() => w.has('began'), { timeout: 30_000 }).toBe(true);
  child.kill('SIGKILL');
  await done;

  const { result } = await w.resume();
  expect(w.requests[1].last).not.toContain('state.json');
  expect([result.status, result.files.map(({ path }) => path)]).toEqual(['answered', ['began']]);
  expect(JSON.parse(w.read(statePath(w))).finished).toBe(true);
});

test('a new run asks for the approval that was open, and keeps an edit made meanwhile', async () => {
  const evidence = [{ file: 'outline.md' }, { human: 'Right?' }];
  const w = await withPipeline([{ name: 'a', result: 'A', evidence }], {
    script: [write('outline.md', 'First'), 'Done.', write('outline.md', 'Second'), 'Done.'],
  });
  await w.run('/p');
  w.put({ 'outline.md': 'Mine' });
  expect([(await w.run('/p')).code, w.requests.length, w.read('outline.md')]).toEqual([
    3,
    2,
    'Mine',
  ]);

  rmSync(join(w.folder, 'outline.md'));
  expect([(await w.run('/p')).code, w.read('outline.md')]).toEqual([3, 'Second']);
  expect((await w.resume('--approve')).result.status).toBe('verified');
});

test('a file that failed and was mended is read anew on resume', async () => {
  const evidence = [{ schema: { type: 'object' } }];
  const w = await withPipeline(
    [{ name: 'a', for_each: 'notes', tools: [], result: 'A', evidence }],
    {
      files: { 'notes/a.md': 'Garbled' },
      script: ({ raw }) => (raw.includes('Mended') ? '{}' : 'Unreadable.'),
    },
  );
  expect((await w.run('/p')).code).toBe(4);
  w.put({ 'notes/a.md': 'Mended' });
  expect((await w.resume()).code).toBe(0);
});
