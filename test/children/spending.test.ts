import { expect, test } from 'vitest';
import { call, world } from '../support/world.ts';
import { delegate, team } from './team.ts';

test('readers side by side do not pass a cost limit together', async () => {
  // Each reply costs $0.25.
  const priced = (reply) => ({ ...reply, usage: { input: 100_000, output: 0 } });
  const tasks = ['a', 'b', 'c', 'd'].map((name) => ['explore', `Look ${name}`]);
  const w = await world({
    script: team({ main: [priced(delegate(...tasks))], Look: [priced({ text: 'Seen.' })] }),
  });
  const model = [...w.modelFlags, '--model', 'openai/gpt-4o', '--context-window', '900000'];
  const env = { WAYMARK_API_KEY: 'scripted-key' };
  const { result } = await w.start(['run', 'Go', ...model, '--max-cost', '0.8', '--json'], { env })
    .done;
  expect([result.status, result.usage.cost]).toEqual(['stopped', expect.closeTo(0.75)]);
});

test('a child that failed keeps its status after a resume', async () => {
  const w = await world({
    script: team({
      main: [delegate(['explore', 'Look']), call('ask_user', { question: 'And now?' }), 'Done.'],
      Look: [{ error: { status: 400 } }],
    }),
  });
  const first = await w.start(['run', 'Go', ...w.modelFlags, '--json']).done;
  expect(first.result.children).toMatchObject([{ status: 'failed' }]);
  expect((await w.resume('Stop')).result.children).toEqual(first.result.children);
});
