import type { Entry } from './events.ts';
import { REWIND } from './file-history.ts';

/** The step to go back to, to undo the last turn whose changes still stand. */
export function beforeLastChange(entries: readonly Entry[]): number {
  let starts: number[] = [];
  let steps = 0;
  /** The files are as at the end of this step. After an undo, that is not the latest. */
  let standsAt = 0;
  let turnStart: number | undefined;

  for (const { event } of entries) {
    if (event.type === 'model.replied') standsAt = ++steps;
    if (event.type === 'user.said') turnStart = standsAt;
    if (event.type === 'run.resumed') turnStart ??= standsAt;
    if (event.type === 'plugin.recorded' && event.key === REWIND) {
      const { step } = event.value as { step: number };
      starts = starts.filter((start) => start < step);
      standsAt = step;
      // What an undo puts back is no turn's work.
      turnStart = undefined;
    }
    const isWork = event.type === 'tree.recorded' && event.by === 'run' && event.changes.length > 0;
    if (isWork && turnStart !== undefined) starts.push(turnStart);
  }
  return starts.at(-1) ?? 0;
}
