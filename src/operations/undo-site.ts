/** What undoing and forking have in common. Neither needs a model, a key or a config. */

import { openWorkspace } from '../compose.ts';
import { codeOf, InputError, messageOf, StoreError } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import { count } from '../core/limits.ts';
import type { Journal, Store } from '../core/ports.ts';
import { inspect } from '../machinery/disk.ts';
import { Log } from '../runtime/log.ts';
import { waymarkHome } from '../settings/places.ts';
import { type Caller, notice } from './caller.ts';
import { findRun, withStore } from './runs.ts';
import type { Site } from './undo-survey.ts';

export type Append = (events: readonly Event[]) => Promise<void>;

/** Holds a run for as long as `work` lasts, and so refuses one that is running. */
export function atSite<Value>(
  name: string,
  caller: Caller,
  work: (site: Site, append: Append, store: Store) => Promise<Value>,
): Promise<Value> {
  return withStore(caller, async (store) => {
    const { run, workspace: root } = await findRun(name, store, caller);
    if (!inspect(root)) throw new InputError(`The folder of run ${run}, ${root}, is gone.`);
    const home = waymarkHome(caller.env);
    const workspace = openWorkspace({ root, home, onNotice: (text) => notice(caller, text) });
    const journal = await store.hold(run);
    try {
      const entries = [...(await store.entries(run))];
      const site = { run, home, entries, state: new Log(entries).state, workspace };
      return await work(site, appender(journal, entries.length), store);
    } catch (error) {
      throw codeOf(error)?.startsWith('SNAPSHOT_') ? new StoreError(messageOf(error)) : error;
    } finally {
      await workspace.close();
      await journal.release();
    }
  });
}

export function appender(journal: Journal, length: number): Append {
  let seq = length;
  return (events) => journal.append(events.map((event) => ({ seq: seq++, at: Date.now(), event })));
}

export function stepOf(given: number | string, { run, state }: Site): number {
  if (/^\d+$/.test(String(given)) && Number(given) <= state.steps) return Number(given);
  throw new InputError(
    `--step must be a whole number from 0 (the start) to ${state.steps}, since run ${run} has ` +
      `${count(state.steps, 'step')}. \`waymark show ${run}\` lists them.`,
  );
}
