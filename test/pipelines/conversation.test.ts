import { expect, test } from 'vitest';
import { HELD, talk, until } from '../session/support.ts';
import { bash } from '../support/world.ts';
import { fileOf, stageOf } from './support.ts';

const PIPELINE = `description: Two steps
input: TOPIC
stages:
  - { name: a, result: "A of {input}" }
  - { name: b, result: B, evidence: [{ human: Good? }] }`;

test('in a conversation, a pipeline hears what is said meanwhile, and gives the turn back', async () => {
  const t = await talk({
    files: { '.agents/commands/two.yaml': PIPELINE },
    script: [
      'Hello.',
      bash(HELD),
      'A done.',
      'B done.',
      'You are welcome.',
      'A again.',
      'B again.',
    ],
    replies: [{ approve: true }, { approve: true }],
  });
  await t.say('/help');
  expect(t.told.join('\n')).toMatch(/\/two TOPIC +Two steps/);

  await t.say('Hi there');
  const working = t.say('/two cats');
  await until(() => t.has('began'));
  const steered = t.say('Keep it short', 'steer');
  t.put({ go: '' });
  await Promise.all([working, steered]);
  expect(t.requests[3].raw).toContain('Keep it short');

  await t.say('Thank you');
  expect(t.requests[4].raw).toMatch(/Hello\..*B done\./);
  await t.say('/two cats');
  expect(t.requests.slice(5).map(stageOf)).toEqual(['a', 'b']);
  expect([t.errors, t.statuses()]).toEqual([[], ['answered', 'verified', 'answered', 'verified']]);
});

test('what is said during for_each reaches the remaining files, and none is done twice', async () => {
  const notes = ['1', '2', '3', '4', '5', '6'].map((name) => `notes/${name}.md`);
  const said = Promise.withResolvers();
  const t = await talk({
    files: {
      '.agents/commands/all.yaml': 'stages: [{ name: a, for_each: notes, tools: [], result: A }]',
      ...Object.fromEntries(notes.map((path) => [path, 'Text'])),
    },
    script: () => said.promise,
  });
  const working = t.say('/all');
  await until(() => t.requests.length === 4);
  const steered = t.say('Answer in French', 'steer');
  said.resolve('Done.');
  await Promise.all([working, steered]);

  const told = t.requests.filter(({ raw }) => raw.includes('Answer in French'));
  expect(told.map(fileOf).toSorted((a, b) => a.localeCompare(b))).toEqual(notes.slice(4));
  expect([t.requests.length, t.statuses()]).toEqual([6, ['answered']]);
});
