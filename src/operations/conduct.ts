import type { Event } from '../core/events.ts';
import type { Store } from '../core/ports.ts';
import type { Result } from '../core/result.ts';
import { drive } from '../runtime/drive.ts';
import type { Ports, Run } from '../runtime/run.ts';
import type { Config } from '../settings/config-file.ts';
import { waymarkHome } from '../settings/places.ts';
import type { Caller } from './caller.ts';
import type { News } from './notify.ts';
import { tidyHome } from './tidy.ts';

/** Appends the events that open or resume a held run, drives it to rest, and lets go of it. */
export async function conduct(
  run: Run,
  events: readonly Event[],
  config: Config,
  caller: Caller,
): Promise<Result> {
  const onFailure = async (error: unknown): Promise<string | undefined> =>
    (await import('./crash.ts')).reportFailure(error, run, caller);
  const tell = async (news: News): Promise<void> => {
    if (config.notify) await (await import('./notify.ts')).notify(config.notify, news, run);
  };
  run.announce = (reason) => tell({ status: 'running', reason });
  let result: Result;
  try {
    await run.append(...events);
    caller.onStarted?.(run.id);
    result = await drive(run, caller.signal, caller.shouldPause, onFailure);
    if (run.charter.goal) await (await import('../runtime/round.ts')).restRound(run);
  } finally {
    await run.ports.journal.release();
  }
  if (!run.state.outcome && !run.state.wait && result.status !== 'failed') return result;
  // Only now, since whoever is told may answer at once.
  await tell(result);
  await tidyHome(waymarkHome(caller.env));
  return result;
}

export function nurseryIn(store: Store, config: Config, caller: Caller): Ports['nursery'] {
  return async () => new (await import('./nursery.ts')).ChildRuns(store, config, caller);
}
