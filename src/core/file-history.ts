/** What a run did to each file, and in which step, as its journal tells it. */

import type { Entry, Event } from './events.ts';
import type { RunChange } from './state.ts';

/** The key of the record with which an undo or a fork begins. What follows is no step's work. */
export const REWIND = 'rewind';

/** Calls whose changes no snapshot had recorded when their process ended. */
export interface BlindSpell {
  /** When the first of them began, and the time of the process's last entry. */
  readonly began: number;
  readonly lastEntry: number;
  /** Their arguments, as the model wrote them. */
  readonly calls: string;
}

export interface Edit extends RunChange {
  /** The entry that recorded it. */
  readonly seq: number;
  /** The edit is part of the files at the end of this step, and of every later one. */
  readonly step: number;
  /** Set where the edit was first seen after a crash, so that it may be someone else's. */
  readonly spell?: BlindSpell;
}

export interface FileHistory {
  /** Oldest first. */
  readonly edits: readonly Edit[];
  /** Set where the journal ends in one. */
  readonly spell?: BlindSpell;
}

export function fileHistoryOf(entries: readonly Entry[]): FileHistory {
  const edits: Edit[] = [];
  const written = new Map<string, string>();
  let steps = 0;
  let isRewinding = false;
  let spell: BlindSpell | undefined;
  let hasCrashed = false;

  for (const { seq, at, event } of entries) {
    if (event.type === 'run.resumed') [isRewinding, hasCrashed] = [false, spell !== undefined];
    if (spell && !hasCrashed) spell = { ...spell, lastEntry: at };
    if (isRewind(event)) isRewinding = true;

    if (event.type === 'model.replied') {
      steps++;
      for (const part of event.reply.parts) {
        if (part.type === 'call') written.set(part.id, part.arguments);
      }
    } else if (event.type === 'call.started' && !event.readOnly) {
      const input = event.inner ? JSON.stringify(event.inner.input) : written.get(event.call);
      const calls = `${spell?.calls ?? ''} ${input}`;
      spell = { began: spell?.began ?? at, lastEntry: at, calls };
    } else if (event.type === 'tree.recorded') {
      // The checks before the work count with the first step, so that step 0 is the very start.
      const step = isRewinding ? steps + 1 : Math.max(steps, 1);
      const by = event.by === 'check' ? 'check' : 'run';
      for (const change of event.changes) {
        edits.push({ ...change, by, seq, step, ...(hasCrashed && !isRewinding && { spell }) });
      }
      [spell, hasCrashed] = [undefined, false];
    }
  }
  return { edits, spell };
}

export function isRewind(event: Event): boolean {
  return event.type === 'plugin.recorded' && event.key === REWIND;
}
