import { expect, test } from 'vitest';
import { write } from '../support/world.ts';
import { talk } from './support.ts';

test('a conversation is one run', async () => {
  const w = await talk({
    script: ['One.', write('a', 'x'), 'Two.'],
    options: { autonomy: 'step' },
    replies: [{ approve: true }],
  });
  await w.say('First');
  await w.say('Second');
  expect(w.errors).toEqual([]);
  expect(w.results.map(({ answer }) => answer)).toEqual(['One.', 'Two.']);
  expect(w.events('run.opened')).toHaveLength(1);
  expect(w.read('a')).toBe('x');
});
