import { expect, test } from 'vitest';
import { HELD, talk, until } from '../session/support.ts';
import { bash } from '../support/world.ts';
import { stageOf } from './support.ts';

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
