/** How long a plugin's tools, guards and checks may take. */

import { formatDuration, LONGEST_TIMER } from '../../core/limits.ts';
import { DURATION } from '../../machinery/values.ts';
import { untilAborted } from '../../runtime/abort.ts';

/** Milliseconds, for what only has to give an answer, such as a guard. */
export const LONGEST_ANSWER = 30_000;
const USUAL_WORK = 600_000;

export class Overdue extends Error {}

/** The milliseconds that a tool or a check gets. */
export function limitOf({ name, timeout }: { name: string; timeout?: unknown }): number {
  if (timeout === undefined) return USUAL_WORK;
  const isPlain = typeof timeout === 'string' || typeof timeout === 'number';
  const limit = isPlain ? DURATION.parse(`${timeout}`) : undefined;
  if (limit === undefined) throw new Error(`In "${name}", "timeout" must be ${DURATION.expected}.`);
  return Math.min(limit, LONGEST_TIMER);
}

/** At the limit the work is signalled, and gets the usual grace. What it gives then is void. */
export async function within<Value>(
  limit: number,
  work: (late: AbortSignal) => Value | Promise<Value>,
): Promise<Value> {
  const late = new AbortController();
  const overdue = (): void =>
    late.abort(new Overdue(`It took more than ${formatDuration(limit)}.`));
  const timer = setTimeout(overdue, limit);
  return untilAborted(async () => work(late.signal), late.signal).finally(() => {
    clearTimeout(timer);
    late.signal.throwIfAborted();
  });
}
