import { expect, test } from 'vitest';
import { bash, call, world, write } from '../support/world.ts';
import { stageOf, statePath } from './support.ts';

const files = { 'notes/q3.md': '# Q3\n\nSales in the north rose to 1,200 units.\n' };
const NOTE = '\n\n[^1]: notes/q3.md: "Sales in the north rose to 1,200 units"';
const MAP = `## Sales\n- Northern sales reached 1,200 units.[^1]\n- [OPEN: The south.]${NOTE}`;
const DRAFT = `# Sales\n\nThe north sold 1,200 units.[^1]${NOTE}`;
const checklist = (...objections) => JSON.stringify({ checked: ['a', 'b', 'c', 'd'], objections });

test('a report waits for its outline, and goes back for a bare claim and an objection', async () => {
  const w = await world({
    files,
    script: [
      'notes/q3.md has the sales.',
      MAP,
      'Outline: sales.',
      `It was a record. ${DRAFT}`,
      DRAFT.replace('The north', 'The firm'),
      checklist('"The firm" is only the north.'),
      DRAFT,
      checklist(),
    ],
  });
  const waiting = await w.run('/report Sales in Q3');
  expect(waiting.code).toBe(3);
  expect(w.requests.map(stageOf)).toEqual(['research', 'evidence', 'outline']);

  const { result } = await w.resume('--approve');
  expect(w.requests[4].last).toContain('"It was a record." has no footnote mark');
  expect(w.requests[6].raw).toContain('is only the north');
  expect(result).toMatchObject({
    status: 'verified',
    answer: DRAFT,
    evidence: [{ kind: 'quotes', held: true, citations: [{ file: 'notes/q3.md', line: 3 }] }],
  });
  expect(w.read(statePath(w).replace('state.json', 'report.md'))).toBe(`${DRAFT}\n`);
});

test('no stage can make a source, or quote what an earlier one wrote', async () => {
  const claim = 'Sales doubled in the south';
  const citing = (file) => `${claim}.[^1]\n\n[^1]: ${file}: "${claim}"`;
  const w = await world({
    files,
    script: [
      write('notes/south.md', claim),
      bash(`echo ${claim} >> notes/q3.md`),
      claim,
      () => citing(statePath(w).replace('state.json', 'research.md')),
      citing('notes/south.md'),
      citing('notes/q3.md'),
    ],
  });
  const { result } = await w.run('/report Sales', '--autonomy', 'auto');
  expect(result).toMatchObject({
    status: 'stopped',
    reason: expect.stringContaining('"evidence"'),
  });
  expect(w.requests[4].last).toContain('research.md, which is not a source');
  expect([w.has('notes/south.md'), w.read('notes/q3.md')]).toEqual([false, files['notes/q3.md']]);
});

test('without sources there is no report', async () => {
  const w = await world({ script: [call('give_up', { reason: 'No file is about Mars.' })] });
  const { code, result } = await w.run('/report Mars');
  expect([code, result.reason]).toEqual([4, expect.stringContaining('No file is about Mars.')]);
});

test("a stage's searches don't find the pipeline's own state", async () => {
  const searches = [call('grep', { pattern: 'Sales' }), call('glob', { pattern: '**/*' })];
  const w = await world({ files, script: [...searches, call('give_up', { reason: 'Enough' })] });
  await w.run('/report Sales');
  expect(w.read(statePath(w))).toContain('Sales');
  for (const { last } of w.requests.slice(1, 3)) {
    expect(last).toContain('notes/q3.md');
    expect(last).not.toContain('state.json');
  }
});
