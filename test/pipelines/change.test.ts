import { expect, test } from 'vitest';
import { call, world, write } from '../support/world.ts';
import { stageOf } from './support.ts';

const CHECK = 'checks: ["grep -q Helo hello.txt"]';
const review = (...objections) => JSON.stringify({ checked: ['hello.txt'], objections });
const works = (text) => [write('hello.txt', text), 'It greets.'];

/** Each stage takes its replies from a list of its own. Neither explorer ends before both began. */
function changing(replies, files = {}) {
  const both = Promise.withResolvers();
  let explorers = 0;
  const explore = async () => {
    if (++explorers === 2) both.resolve();
    await both.promise;
    return 'Nothing reads hello.txt.';
  };
  const stages = {
    plan: [JSON.stringify({ steps: ['Write it'], questions: ['Who reads it?', 'Any tests?'] })],
    explore: [explore, explore],
    approval: ['1. Write hello.txt.'],
    ...replies,
  };
  const script = (request) => {
    const reply = stages[stageOf(request)].shift();
    return typeof reply === 'function' ? reply() : reply;
  };
  return world({ files, script });
}

const to = (w, stage) => w.requests.filter((request) => stageOf(request) === stage);

test('the checks and the reviewer each send the work back', async () => {
  const w = await changing(
    {
      work: [
        ...works('Hi'),
        ...works('Helo'),
        call('read', { path: 'hello.txt' }),
        ...works('Helo\n'),
      ],
      review: ['Looks fine to me!', review('hello.txt:1 lacks a line break.'), review()],
    },
    { '.agents/waymark.yaml': CHECK },
  );
  expect((await w.run('/change Greet in Welsh', '--trust')).code).toBe(3);
  expect(to(w, 'approval')[0].raw).toContain('Nothing reads hello.txt.');
  expect(w.has('hello.txt')).toBe(false);

  const { result } = await w.resume('--approve');
  expect(to(w, 'work')[2].last).toContain('FAILED run: grep -q Helo');
  expect(to(w, 'work')[4].raw).toContain('lacks a line break');
  expect(to(w, 'review')).toHaveLength(3);
  expect(result).toMatchObject({ status: 'verified', answer: 'It greets.' });
  expect(result.evidence).toMatchObject([{ kind: 'run', held: true }]);
  expect(w.read('hello.txt')).toBe('Helo\n');
});

test("with no checks, neither the plan's approval nor the review verifies the work", async () => {
  const w = await changing({
    approval: [write('hello.txt', 'early'), 'First plan.', 'Second plan.'],
    work: works('Helo'),
    review: [review()],
  });
  await w.run('/change Greet in Welsh');
  expect((await w.resume('--deny', 'Too vague')).code).toBe(3);
  expect(to(w, 'approval')[2].raw).toContain('Too vague');
  expect(w.has('hello.txt')).toBe(false);

  const { result } = await w.resume('--approve');
  expect(to(w, 'work')[0].raw).toContain('Second plan.');
  expect(result).toMatchObject({ status: 'answered', evidence: [] });
  expect(result.caveats.join()).toContain('no checks');
});

test('objections that are never met stop it, though the checks pass', async () => {
  const w = await changing({
    work: [...works('Helo'), 'No.', 'No.'],
    review: [review('Rude.'), review('Rude.'), review('Rude.')],
  });
  await w.run('/change Greet in Welsh', '--check', 'grep -q Helo hello.txt');
  const { code, result } = await w.resume('--approve');
  expect([code, result.reason]).toEqual([4, expect.stringContaining('Rude.')]);
});
