import type { Contract } from '../core/contract.ts';
import type { Status } from '../core/events.ts';
import { type Result, resultOf } from '../core/result.ts';
import { Log } from '../runtime/log.ts';
import { type Activity, activitiesOf } from './activity.ts';
import type { Caller } from './caller.ts';
import { findRun, withStore } from './runs.ts';

export interface RunReport extends Omit<Result, 'type' | 'status'> {
  readonly status: Status | 'running';
  readonly task: string;
  readonly model: string;
  readonly cwd: string;
  /** In ISO 8601. */
  readonly started: string;
  readonly constraints: Contract['constraints'];
  readonly timeline: readonly Activity[];
}

export function showRun(name: string, caller: Caller): Promise<RunReport> {
  return withStore(caller, async (store) => {
    const summary = await findRun(name, store, caller);
    const log = new Log();
    const timeline: Activity[] = [];
    for (const entry of await store.entries(summary.run)) {
      log.add(entry);
      timeline.push(...activitiesOf(entry));
    }

    const { contract, setup, place } = log.state;
    const { type: _type, ...result } = resultOf(summary.run, log.state);
    return {
      ...result,
      ...(summary.status === 'running' && { status: 'running', reason: 'It has not ended yet.' }),
      task: contract.result,
      model: setup.model,
      cwd: place.cwd,
      started: new Date(summary.started).toISOString(),
      constraints: contract.constraints,
      timeline,
    };
  });
}
