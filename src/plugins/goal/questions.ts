/** A goal's questions wait until no other work remains, since nobody may be there to answer. */

import type { RunContext, Tool } from '../../api.ts';
import { PARKED } from './wording.ts';

const KEY = 'goal.parked';

/** With more open questions than this, the work rests on too many unknowns. */
const MOST_PARKED = 5;

type Parked = { readonly call: string; readonly text: string; readonly options: string[] };

export const parkingTool: Tool<{ question: string; options?: string[]; blocking?: boolean }> = {
  name: 'ask_user',
  description:
    'Ask the user what only they can decide. The question is parked while you do other work; set blocking once none remains.',
  permission: 'read-only',
  input: {
    type: 'object',
    properties: {
      question: { type: 'string' },
      options: { type: 'array', items: { type: 'string' } },
      blocking: { type: 'boolean' },
    },
    required: ['question'],
  },
  async run({ question: text, options = [], blocking }, run) {
    const { call } = run;
    const others = (): Parked[] => all(run).filter((one) => one.text !== text);
    const isRepeated = all(run).some((one) => one.text === text && one.call !== call);
    const key = `question ${call}`;
    if (blocking || isRepeated || others().length >= MOST_PARKED) {
      const answer = run.ask({ key, kind: 'question', text, options });
      await run.record(KEY, others());
      return `The user answered: ${answer.text}`;
    }
    await inTurn(() => run.record(KEY, [...others(), { call, text, options }]));
    return PARKED;
  },
};

/** A model that gives up has no other work left, and an answer may be all that it lacks. */
export const givingUpTool: Tool<{ reason: string }> = {
  name: 'give_up',
  description: "End the whole goal when it can't honestly be done. Say what is in the way.",
  permission: 'read-only',
  input: { type: 'object', properties: { reason: { type: 'string' } }, required: ['reason'] },
  async run({ reason }, run) {
    const answers = await askParked(run);
    return answers || { text: 'The run has stopped.', stop: `The model gave up: ${reason}` };
  },
};

let parking = Promise.resolve();

/** The calls of one reply run side by side, and each rewrites the list. */
function inTurn(work: () => Promise<void>): Promise<void> {
  parking = parking.then(work, work);
  return parking;
}

export function parkedIn(run: RunContext): string[] {
  return all(run).map(({ text }) => text);
}

/** Waits for an answer to each, and gives them. The journal carries them into every later round. */
export async function askParked(run: RunContext): Promise<string | undefined> {
  const parked = all(run);
  if (parked.length === 0) return undefined;
  const answers = parked.map(({ call, text, options }) => {
    const answer = run.ask({ key: `parked ${call}`, kind: 'question', text, options });
    return `${text}\nThe user answered: ${answer.text}`;
  });
  await run.record(KEY, []);
  return answers.join('\n');
}

function all(run: RunContext): Parked[] {
  return (run.recall(KEY) as Parked[] | undefined) ?? [];
}
