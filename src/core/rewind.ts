/** What an undo and a fork write into a journal, and what they say to the model. */

import type { Entry, Event } from './events.ts';
import { isRewind, REWIND } from './file-history.ts';
import type { JsonObject } from './json.ts';
import type { State } from './state.ts';
import { fromWaymark, outcomeUnknown, skipped } from './wording.ts';

const MOST_NAMED = 30;

/** Ends the run's wait and answers its open calls, so that none of them can run afterwards. */
export function standDown(state: State, why: string, record: JsonObject): Event[] {
  const settled = state.conversation.pending.map(
    ({ id, name, started }): Event => ({
      type: 'call.settled',
      call: id,
      result: started ? outcomeUnknown(name) : skipped(name, why),
    }),
  );
  return [
    { type: 'run.resumed', setup: state.setup, regrant: false },
    ...settled,
    { type: 'plugin.recorded', key: REWIND, value: record },
  ];
}

/** Also withdraws a claim, so that the model hears this before the run can end again. */
export function tellModel(state: State, sentences: readonly string[]): Event {
  const text = fromWaymark(sentences.join('\n'));
  if (state.claim === 'none') return { type: 'note.added', topic: REWIND, text };
  return { type: 'claim.rejected', text };
}

/** A step ends where the next begins, or where a person sends the run another way. */
export function entriesUpTo(entries: readonly Entry[], step: number): readonly Entry[] {
  let steps = 0;
  let hasTask = false;
  for (const [index, { event }] of entries.entries()) {
    const isTurn = (event.type === 'user.said' && hasTask) || isRewind(event);
    if (steps === step && (isTurn || event.type === 'model.replied'))
      return entries.slice(0, index);
    if (event.type === 'model.replied') steps++;
    if (event.type === 'user.said') hasTask = true;
  }
  return entries;
}

export function pointOf(step: number): string {
  return step === 0 ? 'the start' : `the end of step ${step}`;
}

export function undoneNote(step: number, paths: readonly string[]): string {
  const when = step === 0 ? 'before your work' : `after your reply number ${step}`;
  return `The user undid your changes. These files are as they were ${when}: ${named(paths)}. Read a file again before you rely on it.`;
}

export function differingNote(paths: readonly string[]): string {
  return `These files are no longer as the conversation above left them: ${named(paths)}. Read a file again before you rely on it.`;
}

export function movedOutputsNote(from: string, to: string): string {
  return `The files that were saved in ${from} are now in ${to}.`;
}

export const LATER_EFFECTS_NOTE =
  'This is a branch of a run that went on from here, and what that run did may still have its ' +
  "effect. Look before you do anything that mustn't happen twice.";

function named(paths: readonly string[]): string {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  return paths.slice(0, MOST_NAMED).join(', ') + more;
}
