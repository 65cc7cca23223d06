import { InputError } from '../../../core/errors.ts';
import { asUserWords } from '../../../core/history.ts';
import type { State } from '../../../core/state.ts';
import { wordsOf } from '../../../runtime/facts.ts';
import type { Conversation } from '../conversation.ts';
import type { Command } from './command.ts';

export const PLAN_COMMAND: Command = {
  name: 'plan',
  hint: '[TASK]',
  summary: 'Agree on a plan first, then do the work in a fresh context',
  when: 'queue',
  run: plan,
};

async function plan(input: string, talk: Conversation): Promise<void> {
  const { run, state, options, attached } = talk.thread;
  if (input === '' && !state && !options.taskFile)
    throw new InputError('Say what to plan, as in: /plan Add an export to CSV');
  if (state?.charter.planning && input === '')
    throw new InputError('This conversation is about a plan already. Say what should change.');

  const { startPlan } = await import('../../plan.ts');
  const task = input === '' && state ? 'The work that we have talked about.' : input;
  const material = [...(state ? carriedFrom(state) : []), ...attached].join('\n\n');
  const terms = state && {
    ...talk.thread.setup({}),
    revise: ({ result, stop }: State['contract']) => ({
      ...state.contract,
      result,
      stop: state.charter.goal ? stop : state.contract.stop,
    }),
  };
  await talk.follow(async (caller) => {
    const result = await startPlan(
      { ...options, ...terms, task, material, cwd: state?.place.cwd },
      caller,
    );
    if (run)
      talk.front.tell(`The conversation before the plan is kept. To go back: /resume ${run}`);
    return result;
  });
}

/** The user's words come first, where they are read as theirs and not as material. */
function carriedFrom({ history, answer }: State): string[] {
  return [
    asUserWords(wordsOf(history)),
    ...history.handoffs.map(({ rest }) => rest),
    ...history.told.map(({ material = '' }) => material),
    ...history.attached.values(),
    history.summary ? `The agent's account of that conversation:\n${history.summary}` : '',
    answer ? `The agent's last answer:\n${answer}` : '',
  ].filter(Boolean);
}
