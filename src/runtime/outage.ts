import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelError } from '../core/errors.ts';
import type { Run } from './run.ts';

/** Milliseconds. */
const FIRST_PAUSE = 2000;
const LONGEST_PAUSE = 5 * 60_000;

/** Pauses before a goal takes its step again. The time limit ends the pause, and so the run. */
export async function waitOut(error: ModelError, failures: number, run: Run): Promise<void> {
  const backoff = Math.min(FIRST_PAUSE * 2 ** failures, LONGEST_PAUSE);
  const delay = Math.min(Math.max(backoff, error.facts.retryAfter ?? 0), run.contract.stop.time);
  const reason = `The goal waits for the provider, until its time limit. ${error.message}`;
  run.show({ type: 'retry', reason, delay });
  await sleep(delay, undefined, { signal: run.signal });
}
