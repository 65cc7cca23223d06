import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, MODELS, write } from '../support/world.ts';
import { HELD, talk, until } from './support.ts';

const AUTO = { autonomy: 'auto' };
const calls = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
const PIXEL = {
  mediaType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
};

test('a conversation is one run, whose messages carry material and images', async () => {
  const w = await talk({ script: ['One.', 'Two.'] });
  await w.session.submit({ text: 'First', material: 'a selection', images: [PIXEL] });
  await w.session.submit({ text: 'Second', material: 'another', images: [PIXEL] });

  expect(w.results.map(({ answer }) => answer)).toEqual(['One.', 'Two.']);
  expect(w.events('run.opened')).toHaveLength(1);
  expect(w.events('user.said').map(({ images }) => images)).toEqual([[PIXEL], [PIXEL]]);
  expect(w.requests[0].last).toContain('<material>\na selection');
  expect(w.requests[1].last).toBe('Second\n\n<material>\nanother\n</material>');
  expect(w.session.standing).toMatchObject({
    run: w.results[0].run,
    model: MODELS.chat,
    busy: false,
  });
  expect(w.session.standing.context.used).toBeGreaterThan(0);
});

test('a steer arrives at the next step, skips the calls not yet started, and goes before a follow-up', async () => {
  const script = [calls(bash(HELD), write('no.txt', 'x')), 'Steered.', 'Followed.'];
  const w = await talk({ script, options: AUTO });
  const done = w.say('Work');
  await until(() => w.has('began'));
  void w.say('Afterwards', 'queue');
  void w.say('Not that file');
  void w.say('Nor any other');
  expect(w.session.standing.unsent.map(({ when }) => when)).toEqual(['queue', 'steer', 'steer']);
  w.put({ go: '' });
  await done;

  expect(w.has('no.txt')).toBe(false);
  expect(w.requests[1].last).toMatch(
    /not run: the user sent a new[^]*Not that file\s+Nor any other/,
  );
  expect(w.requests[2].last).toBe('Afterwards');
  expect(w.results.map(({ answer }) => answer)).toEqual(['Steered.', 'Followed.']);
});

test('whenever a message is typed, the model gets it once or it is given back', async () => {
  const typing = fc.record({
    after: fc.nat(25),
    act: fc.constantFrom('steer', 'steer', 'queue', 'interrupt'),
  });
  const property = fc.asyncProperty(
    fc.array(typing, { minLength: 2, maxLength: 6 }),
    async (acts) => {
      const w = await talk({ script: () => 'Done.' });
      const typed = [];
      const returned = [];
      const pending = [];
      for (const [index, { after, act }] of acts.entries()) {
        await new Promise((resolve) => setTimeout(resolve, after));
        if (act === 'interrupt')
          pending.push(w.session.interrupt().then((all) => returned.push(...all)));
        else {
          typed.push(`message ${index}`);
          pending.push(w.say(typed.at(-1), act));
        }
      }
      await Promise.all(pending);
      const all = [...w.said(), ...returned.map(({ text }) => text)];
      expect(all.toSorted((a, b) => a.localeCompare(b))).toEqual(typed);
      expect(w.errors).toEqual([]);
      expect(w.session.standing).toMatchObject({ busy: false, unsent: [] });
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 12 });
});

test('an interruption gives back what was unsent, and the next message goes on', async () => {
  const w = await talk({ script: [bash(HELD), 'Fine.'], options: AUTO });
  void w.say('Work');
  await until(() => w.has('began'));
  const queued = w.say('Later', 'queue');
  expect(await w.session.interrupt()).toEqual([{ text: 'Later' }]);
  expect(await queued).toEqual({});
  await w.say('Go on');

  expect(w.statuses()).toEqual(['cancelled', 'answered']);
  expect(w.said()).toEqual(['Work', 'Go on']);
  expect(w.requests[1].last).toContain('outcome_unknown');
});

test('a follow-up is given back when the run fails', async () => {
  const w = await talk({ script: [{ error: { status: 401, body: {} } }] });
  const answers = await Promise.all([w.say('Work'), w.say('Later', 'queue')]);
  expect(answers).toEqual([{}, { refused: { text: 'Later' } }]);
  expect(w.statuses()).toEqual(['failed']);
});

test('a refused steer is given back, and the work goes on', async () => {
  const w = await talk({ script: [bash(HELD), 'Done.'], options: AUTO });
  void w.say('Work');
  await until(() => w.has('began'));
  const refused = w.say('/nosuch thing');
  w.put({ go: '' });

  expect(await refused).toEqual({ refused: { text: '/nosuch thing' } });
  expect(w.errors).toEqual([expect.stringContaining('no skill or command /nosuch')]);
  expect(w.statuses()).toEqual(['answered']);
});

test('!command has the rights of the user, and its masked output goes with one message', async () => {
  const env = { DEPLOY_TOKEN: 'q8Zr2LmW94xTn7Kd01' };
  const w = await talk({ script: ['One.', 'Two.'], env });
  await w.say('!touch ../outside; echo "is $DEPLOY_TOKEN"; seq 20000; exit 3');
  expect(w.has('../outside')).toBe(true);
  expect(w.told[0]).toMatch(/^is \[secret:DEPLOY_TOKEN[^]*20000\n\[exit code 3\]$/);
  expect(w.requests).toEqual([]);

  await w.say('Why?');
  await w.say('Thanks');
  expect(w.requests[0].last).toMatch(/ran this command[^]*\[exit code 3\]/);
  expect(w.requests[0].last.length).toBeLessThan(17_000);
  expect(w.requests[0].raw).not.toContain(env.DEPLOY_TOKEN);
  expect(w.requests[1].last).toBe('Thanks');
});

test('!command streams, and can be interrupted', async () => {
  const w = await talk();
  void w.say(`!echo early; ${HELD}`);
  await until(() =>
    w.progress.some(({ type, text }) => type === 'output' && text.includes('early')),
  );
  await w.session.interrupt();
  expect(w.told).toEqual(['early\n[interrupted]']);
});
