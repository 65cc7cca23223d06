/** The package's public API. What is exported here is kept working in every later release. */

import type { Result } from '../../core/result.ts';
import { isSupportedNode } from '../launcher/version.ts';
import { checkOptions } from './check-options.ts';
import { sheltered } from './listener.ts';
import type { RunOptions } from './options.ts';

export type { Status } from '../../core/events.ts';
export type { Result } from '../../core/result.ts';
export type { Host, Plugin } from '../../runtime/public-host.ts';
export type { RunEvent, RunOptions } from './options.ts';

/**
 * Runs one task until it ends or waits. How it ended is in the result, whatever that was: this
 * rejects only where no run could start, with an error named `InputError` for bad options.
 */
export async function run(options: RunOptions): Promise<Result> {
  await checkOptions(options);
  const safe = { ...options, onEvent: options.onEvent && sheltered(options.onEvent) };
  if (isSupportedNode()) return (await import('./here.ts')).runHere(safe);
  return (await import('./elsewhere.ts')).runElsewhere(safe);
}
