import { listedWindow } from '../compose.ts';
import type { Usage } from '../core/messages.ts';
import { type Request, type Xray, xrayOf } from '../core/xray.ts';
import { Log } from '../runtime/log.ts';
import type { Caller } from './caller.ts';
import { configFor } from './prepare.ts';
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
    const { place, setup, usage } = new Log(entries).state;
    // A past run can be looked at even while its config has a mistake.
    const quiet = { cwd: caller.cwd, env: caller.env };
    const settings = await configFor(place, setup.trust, quiet).catch(() => undefined);

    const xray = xrayOf(entries);
    const requests: Request[] = [];
    for (const request of xray.requests) {
      const window = request.window ?? (await listedWindow(request.model, settings?.config ?? {}));
      requests.push({ ...request, window: window ?? null });
    }
    return { ...xray, requests, run, task, usage };
  });
}
