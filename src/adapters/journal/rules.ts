/** What holds for a run in any store. */

import { join } from 'node:path';
import { InputError, StoreError } from '../../core/errors.ts';
import { type Event, JOURNAL_FORMAT } from '../../core/events.ts';
import { isLocked, lock } from '../../machinery/file-lock.ts';

/** Milliseconds to wait for a run's lock, which a listing may hold for an instant. */
const LOCK_PATIENCE = 100;

/** Returns how to let go of it. */
export function holdRun(home: string, run: string): () => void {
  const release = lock(join(home, 'locks', run), LOCK_PATIENCE);
  if (release) return release;
  throw new InputError(
    `Run ${run} is already running in another process. Wait for it to end, or interrupt it there.`,
  );
}

export function isRunHeld(home: string, run: string): boolean {
  return isLocked(join(home, 'locks', run));
}

export function overtaken(run: string): StoreError {
  return new StoreError(`Another process has written to run ${run}, so this one has let go.`);
}

export function requireKnownFormat(run: string, event: Event): void {
  if (event.type === 'run.opened' && event.format > JOURNAL_FORMAT)
    throw new StoreError(`Run ${run} was written by a newer Waymark. Upgrade to open it.`);
}
