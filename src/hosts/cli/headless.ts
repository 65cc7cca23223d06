/** What the commands that run a task have in common. */

import type { Autonomy, Status } from '../../core/events.ts';
import type { Result } from '../../core/result.ts';
import type { Caller } from '../../operations/caller.ts';
import type { TaskOptions } from '../../settings/options.ts';
import type { Arguments } from './command.ts';
import { Console } from './console.ts';
import { paintFor, print, printJson, STDOUT } from './output.ts';

export const EXIT_CODES: Readonly<Record<Status, number>> = {
  verified: 0,
  answered: 0,
  failed: 1,
  waiting: 3,
  stopped: 4,
  cancelled: 130,
};

export function taskOptions(given: Arguments): TaskOptions {
  return {
    model: given.one('model'),
    baseUrl: given.one('base-url'),
    contextWindow: given.one('context-window'),
    profile: given.one('profile'),
    toolCalls: given.one('tool-calls') as TaskOptions['toolCalls'],
    checks: given.all('check'),
    constraints: given.all('constraint'),
    protect: given.all('protect'),
    network: given.all('network'),
    services: given.all('service'),
    sandbox: given.has('no-sandbox') ? false : undefined,
    autonomy: given.one('autonomy') as Autonomy | undefined,
    maxSteps: given.one('max-steps'),
    maxTime: given.one('max-time'),
    maxCost: given.one('max-cost'),
    trust: given.has('trust') || undefined,
  };
}

/** Follows a run to its end, prints the result, and gives the exit code. */
export async function follow(
  given: Arguments,
  operate: (caller: Caller) => Promise<Result>,
): Promise<number> {
  const json = given.has('json');
  const console = new Console({ json, signal: interruption() });
  const result = await handingOff(given.one('handoff'), console, operate).finally(() =>
    console.close(),
  );

  if (json) {
    printJson(result);
  } else {
    const { describeEnding } = await import('./verdict.ts');
    print(describeEnding(result, paintFor(STDOUT)));
  }
  const isUnverified = result.status === 'answered' && given.has('require-verified');
  return EXIT_CODES[isUnverified ? 'stopped' : result.status];
}

async function handingOff(
  file: string | undefined,
  caller: Caller,
  operate: (caller: Caller) => Promise<Result>,
): Promise<Result> {
  if (file === undefined) return operate(caller);
  const { withHandoff } = await import('../../operations/handoff.ts');
  return withHandoff(file, caller, () => operate(caller));
}

/** The first signal winds the run up. If that takes too long for the user, a later one ends all. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let first = 0;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      // One key press can arrive twice: from the terminal, and passed on by a parent such as npm.
      if (first > 0 && Date.now() - first > 500) process.exit(EXIT_CODES.cancelled);
      first ||= Date.now();
      controller.abort();
    });
  }
  return controller.signal;
}
