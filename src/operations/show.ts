import type { Boundaries } from '../core/contract.ts';
import type { Event, Status } from '../core/events.ts';
import { notChecked } from '../core/receipt.ts';
import { type Result, resultOf } from '../core/result.ts';
import type { State } from '../core/state.ts';
import { clip } from '../machinery/clip.ts';
import { Log } from '../runtime/log.ts';
import { type Activity, activitiesOf } from './activity.ts';
import type { Caller } from './caller.ts';
import { findRun, withStore } from './runs.ts';

/** Characters of what a person was asked. */
const LONGEST_SUBJECT = 4000;

export interface RunReport extends Omit<Result, 'type' | 'status'> {
  readonly status: Status | 'running';
  readonly task: string;
  readonly model: string;
  readonly cwd: string;
  /** In ISO 8601. */
  readonly started: string;
  readonly constraints: readonly string[];
  readonly boundaries: Boundaries;
  /** Approvals, denials and amendments, in order. */
  readonly decisions: readonly string[];
  readonly notChecked: readonly string[];
  readonly timeline: readonly (Activity & { readonly step: number })[];
}

export function showRun(name: string, caller: Caller): Promise<RunReport> {
  return withStore(caller, async (store) => {
    const summary = await findRun(name, store, caller);
    const log = new Log();
    const timeline: RunReport['timeline'][number][] = [];
    const decisions: string[] = [];
    for (const entry of await store.entries(summary.run)) {
      log.add(entry);
      const step = log.state.steps;
      timeline.push(...activitiesOf(entry).map((activity) => ({ ...activity, step })));
      decisions.push(...decisionIn(entry.event, log.state));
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
      boundaries: contract.boundaries,
      decisions,
      notChecked: notChecked(log.state),
      timeline,
    };
  });
}

function decisionIn(event: Event, { wait, steps }: State): string[] {
  if (event.type === 'contract.amended')
    return [`${event.by} amended the contract after step ${steps}.`];
  if (event.type !== 'wait.answered' || event.answer.approved === undefined) return [];
  const { by, approved, text } = event.answer;
  const subject = clip(wait?.wait.text ?? '', LONGEST_SUBJECT);
  return [`${by} ${approved ? 'approved' : 'denied'}${text ? ` ("${text}")` : ''}: ${subject}`];
}
