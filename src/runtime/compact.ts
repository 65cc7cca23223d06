/** Opens the next context of a run. The plugin writes its seed; when and why is decided here. */

import type { ModelError } from '../core/errors.ts';
import type { EventOf } from '../core/events.ts';
import { limitReached } from '../core/limits.ts';
import type { Prompt } from '../core/messages.ts';
import type { State } from '../core/state.ts';
import { limitOf, sizeOf } from '../core/tokens.ts';
import { fromWaymark } from '../core/wording.ts';
import { situationOf } from './briefing.ts';
import { factsOf, wordsAndHandoffs } from './facts.ts';
import type { Run } from './run.ts';
import { COMPACTORS, type Past, type Seeded } from './slots.ts';

/** How many requests in a row a provider may refuse as too large. */
const MOST_OVERFLOWS = 5;

/** A window that is only guessed at is never taken to be smaller. */
const SMALLEST_GUESS = 4000;

const FIX = 'Resume with a larger model (--model), or give its real size with --context-window.';

const NEWEST = fromWaymark('Now act on the last of all that the user said, above.');

export async function compact(reason: string, run: Run): Promise<void> {
  if (run.charter.goal) return (await import('./round.ts')).turnRound(reason, run);
  const compactor = run.slots.get(COMPACTORS).at(-1);
  if (!compactor) return stop('The window is full, and no plugin can compact it.', run);
  await run.tracker.catchUp();

  const past = await pastOf(run);
  const seeded = await compactor.reseed(
    {
      ...past,
      prompt: withoutNewestWords(run.state),
      facts: [...past.facts, ...wordsAndHandoffs(run)],
    },
    run,
  );
  await reopen({ reason }, seeded, run);
}

type Occasion = Pick<EventOf<'context.opened'>, 'reason' | 'round' | 'report'>;

export async function reopen(occasion: Occasion, seeded: Seeded, run: Run): Promise<void> {
  if ('needs' in seeded) {
    return stop(
      `The instructions, the contract and your words need a window of about ${seeded.needs} tokens, ` +
        `and the model's has ${run.window}. Nothing was dropped.`,
      run,
    );
  }
  const { prompt, sections } = run.state.conversation;
  const { system, tools } = prompt;
  await run.append({ type: 'context.opened', ...occasion, system, sections, tools, ...seeded });
  // Whatever the plugin wrote, compaction never follows compaction for ever.
  if (sizeOf(run.state.conversation) > limitOf(run.window)) {
    await stop('Even a new context leaves no room for a reply.', run);
  }
}

/** A message that has no reply yet is among the facts, so the last step only points to it. */
function withoutNewestWords({ conversation: { prompt }, history }: State): Prompt {
  const said = history.told.findLast(({ asked }) => asked === undefined)?.text;
  const last = prompt.messages.at(-1);
  if (!said || last?.role !== 'user' || prompt.messages.length === 1) return prompt;
  const text = `\n\n${last.text}\n\n`.replace(`\n\n${said}\n\n`, `\n\n${NEWEST}\n\n`).slice(2, -2);
  return { ...prompt, messages: prompt.messages.with(-1, { ...last, text }) };
}

export async function pastOf(run: Run): Promise<Past> {
  const { conversation, history } = run.state;
  return {
    prompt: conversation.prompt,
    size: sizeOf(conversation),
    situation: situationOf(run.cwd, run.shell.name, run.ports.now()),
    facts: await factsOf(run),
    summary: history.summary,
    maySpend: () => maySpend(run.state),
  };
}

/** A summary is no step, but it takes time and money like one. */
function maySpend(state: State): boolean {
  return limitReached({ ...state, spent: { ...state.spent, steps: 0 } }) === undefined;
}

/** Journals the real size of the window, or a smaller guess, so that a resumed run knows it too. */
export function learnWindow({ facts, message }: ModelError, run: Run): Promise<void> {
  const { conversation } = run.state;
  if (conversation.overflows >= MOST_OVERFLOWS) {
    return stop(`The requests stay too large, though compacted. ${message}`, run);
  }
  const refused = Math.min(run.window, sizeOf(conversation));
  const guess = Math.floor(conversation.overflows === 0 ? refused * 0.75 : refused / 2);
  const isNews = facts.window !== undefined && facts.window < run.window;
  const window = isNews ? facts.window : Math.min(run.window, Math.max(guess, SMALLEST_GUESS));
  const reason = 'the provider refused a request as too large';
  return run.append({ type: 'compaction.requested', reason, window });
}

function stop(why: string, run: Run): Promise<void> {
  return run.append({ type: 'run.closed', status: 'stopped', reason: `${why} ${FIX}` });
}
