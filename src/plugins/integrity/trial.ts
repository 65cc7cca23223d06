/** Runs the checks with the originals restored. No result is worked out twice. */

import {
  canonical,
  digest,
  isObject,
  messageOf,
  type RunContext,
  type RunEvidence,
} from '../../api.ts';
import { type Places, type Setting, type Stage, withStage } from './stage.ts';

export interface Doubt {
  /** `copy`: the check fails on a copy even with the changes, so it says nothing about them. */
  readonly cause: 'changes' | 'copy' | 'runner';
  readonly check: string;
  readonly output: string;
}

interface Failure {
  readonly check: RunEvidence;
  readonly output: string;
}

export interface Trial {
  readonly run: RunContext;
  readonly places: Places;
  readonly checks: readonly RunEvidence[];
  readonly setting: Setting;
  /** Names the changes on trial. */
  readonly fingerprint: string;
}

/** Undefined where every check passes without the changes. */
export async function doubtAfter(trial: Trial): Promise<Doubt | undefined> {
  const { run, setting } = trial;
  try {
    const failure = await firstFailure(trial, 'with the original tests');
    if (!failure) return undefined;

    const unchanged = { ...setting, restored: [], leftOut: [] };
    const control = { ...trial, checks: [failure.check], setting: unchanged };
    const fault = await firstFailure(control, 'on a plain copy');
    const { output } = fault ?? failure;
    return { cause: fault ? 'copy' : 'changes', check: failure.check.subject, output };
  } catch (error) {
    run.signal.throwIfAborted();
    const check = trial.checks.map(({ subject }) => subject).join('; ');
    return { cause: 'copy', check, output: `The copy could not be made: ${messageOf(error)}` };
  }
}

async function firstFailure(trial: Trial, label: string): Promise<Failure | undefined> {
  const { run, places, checks, setting, fingerprint } = trial;
  const stamp = `${run.epoch} ${fingerprint}`;
  const keyOf = (check: RunEvidence): string => `integrity.${digest(label + canonical(check))}`;

  const open: RunEvidence[] = [];
  for (const check of checks) {
    const known = run.recall(keyOf(check));
    if (!isObject(known) || known.stamp !== stamp) open.push(check);
    else if (typeof known.output === 'string') return { check, output: known.output };
  }
  if (open.length === 0) return undefined;

  return withStage(run, places, setting, async (stage: Stage) => {
    for (const check of open) {
      run.show({ type: 'checking', subject: `${check.subject} (${label})` });
      const output = await stage(check);
      await run.record(keyOf(check), { stamp, output: output ?? null });
      if (output !== undefined) return { check, output };
    }
    return undefined;
  });
}
