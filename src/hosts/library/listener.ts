import { messageOf } from '../../core/errors.ts';
import type { RunEvent } from './options.ts';

/** A listener only watches: if it throws or rejects, that is one warning, and the run goes on. */
export function sheltered(listener: (event: RunEvent) => unknown): (event: RunEvent) => void {
  let hasWarned = false;
  const warn = (error: unknown): void => {
    if (!hasWarned) process.emitWarning(`Waymark's onEvent listener failed: ${messageOf(error)}`);
    hasWarned = true;
  };
  const call = async (event: RunEvent): Promise<unknown> => listener(event);
  return (event) => void call(event).catch(warn);
}
