import type { Usage } from '../core/messages.ts';
import { type Xray, xrayOf } from '../core/xray.ts';
import { Log } from '../runtime/log.ts';
import type { Caller } from './caller.ts';
import { findRun, withStore } from './runs.ts';

export interface RunXray extends Xray {
  readonly run: string;
  readonly task: string;
  /** Of the whole run, the requests beside the loop included. */
  readonly usage: Usage;
}

/** Calls no model, and needs no key. */
export function xrayRun(name: string, caller: Caller): Promise<RunXray> {
  return withStore(caller, async (store) => {
    const { run, task } = await findRun(name, store, caller);
    const entries = [...(await store.entries(run))];
    return { ...xrayOf(entries), run, task, usage: new Log(entries).state.usage };
  });
}
