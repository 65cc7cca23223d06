import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { proseOf } from '../../src/plugins/evidence/prose.ts';
import { call, world } from '../support/world.ts';

const FILES = {
  'task.yaml': 'result: Report\nevidence: [{ quotes: "**", footnotes: true }]',
  'notes/q3.md': '\uFEFF# Q3\r\nSales rose to 1,200 units\r\nin the north.\r\n',
  'notes/访谈 一.md': '客户说：交货时间太长了，平均要 14 天。',
  'hidden.md': 'The margin is thin this year.',
  '.agents/tasks/old/map.md': 'Sales doubled in the south.',
  '.agents/waymark.yaml': 'permissions: { deny: ["read(hidden.md)"] }',
};
const NOTE = '\n\n[^1]: notes/q3.md: "Sales rose to 1,200 units in the north"';

test('each sentence needs a quote from the very file that its footnote names', async () => {
  const faults = {
    [`Sales rose.[^1] Costs fell.${NOTE}`]: '"Costs fell." has no footnote',
    [`Sales rose to 200.[^1]${NOTE}`]: 'the number 200',
    [`Sales rose to USD200.[^1]${NOTE}`]: 'the number 200',
    [`Sales rose.[^2]${NOTE}`]: 'no footnote defines',
    [`Sales rose.[^1]${NOTE}${NOTE}`]: 'defined twice',
    'Up.[^1]\n\n[^1]: task.yaml: "Sales rose to 1,200 units"': 'is not in task.yaml',
    'Up.[^1]\n\n[^1]: notes/q3.md: "rose"': 'too short',
    'Up.[^1]\n\n[^1]: my memory': 'not of the form',
    'Up.[^1]\n\n[^1]: .agents/tasks/old/map.md: "Sales doubled in the south"': 'not a source',
    'Thin.[^1]\n\n[^1]: hidden.md: "The margin is thin"': 'not a source',
    '# Only a heading': 'no sentence',
  };
  await Promise.all(
    Object.entries(faults).map(async ([answer, fault]) => {
      const w = await world({ files: FILES, script: [answer, call('give_up', { reason: 'No' })] });
      await w.run('--task', 'task.yaml');
      expect(w.requests[1].last).toContain(fault);
    }),
  );
});

test('a text as people write it holds', async () => {
  const answer = `# Q3 in 2 minutes

Dr. Lee saw sales reach 1200
units in Q3.[^1] 交货要 14 天。[^b]

1. Slow, e.g. Delivery [^b].
- [OPEN: Nothing says why. Ask.]

| Region | Units |
| --- | --- |
| North. Up | 1,200[^1] |${NOTE}
[^b]: \`notes/访谈 一.md\`：“平均要 14 天。”`.replace('平均要', '交货时间太长了，平均要');
  const w = await world({ files: FILES, script: [answer] });
  const { result } = await w.run('--task', 'task.yaml');
  expect(result.status).toBe('verified');
  expect(result.evidence[0]).toMatchObject({
    output: '4 sentences tied to 2 quotes.',
    citations: [{ file: 'notes/q3.md', line: 2 }, { file: 'notes/访谈 一.md' }],
  });
});

test('no sentence hides behind the mark of another', async () => {
  const sentence = fc.constantFrom('Up.[^1]', 'Up [^1].', '涨了。[^1]', 'Down.', '跌了。', 'Down?');
  const joint = fc.constantFrom(' ', '\n', '\n\n', '\n- ', '\n1. ');
  await fc.assert(
    fc.property(fc.array(fc.tuple(joint, sentence)), (parts) => {
      const { sentences } = proseOf(parts.flat().join(''));
      const isBare = (text) => !text.includes('[^');
      expect(sentences.map(isBare)).toEqual(parts.map(([, text]) => isBare(text)));
    }),
    { seed: 1 },
  );
});

test.each([
  '| Area |\n| --- |\n| Costs fell |\n---',
  '| Area |\n| --- |\n| Costs fell |\n| - |',
  '[OPEN: why?\n\nCosts fell.\n\nSales rose.[^1]',
  'Costs fell. 1,200 units were sold.[^1]',
  'Costs fell. iPhones sold on Jan. 5.[^1]',
])('a bare claim is seen in %j', (text) => {
  const bare = proseOf(text).sentences.filter((one) => !one.includes('[^'));
  expect(bare.at(-1)).toContain('Costs fell');
});
