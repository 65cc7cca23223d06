import { expect, test } from 'vitest';
import { talk } from '../session/support.ts';
import { write } from '../support/world.ts';

test("/goal is a run of its own, under the conversation's checks", async () => {
  const w = await talk({ script: ['Hi.', 'Done.', 'Nothing yet.', write('a', 'x'), 'Done.'] });
  await w.say('Hello');
  await w.say('/check test -e a');
  const chat = w.session.standing.run;

  await w.say('/goal --name missing');
  expect([w.errors.length, w.session.standing.run]).toEqual([1, chat]);

  await w.say('/goal Make the file');
  expect(w.results.at(-1)).toMatchObject({ status: 'verified', run: w.session.standing.run });
  expect(w.session.standing.run).not.toBe(chat);
  expect(w.read('.agents/tasks/make-the-file/task.yaml')).toContain('run: test -e a');
});
