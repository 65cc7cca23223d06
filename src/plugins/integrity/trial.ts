/** Runs the checks with the originals restored. No result is worked out twice. */

import {
  canonical,
  digest,
  isObject,
  messageOf,
  type RunContext,
  type RunEvidence,
} from '../../api.ts';
import type { Stage, Tests } from './stage.ts';

export interface Doubt {
  /**
   * `copy`: the check fails on a copy even with the changes, so it says nothing about them.
   * `built`: it passes on the copy, but only ignored files can be why.
   */
  readonly cause: 'changes' | 'copy' | 'runner' | 'built';
  readonly check: string;
  readonly output: string;
}

export interface Trial {
  readonly run: RunContext;
  readonly stage: Stage;
  /** Names the changes on trial. */
  readonly fingerprint: string;
}

/** Undefined where every check passes without the changes. Closes the stage. */
export async function doubtAbout(
  checks: readonly RunEvidence[],
  trial: Trial,
): Promise<Doubt | undefined> {
  try {
    for (const check of checks) {
      const failure = await failureOf(check, 'original', trial);
      if (failure === undefined) continue;
      const fault = await failureOf(check, 'changed', trial);
      return { cause: fault ? 'copy' : 'changes', check: check.subject, output: fault ?? failure };
    }
    return undefined;
  } catch (error) {
    trial.run.signal.throwIfAborted();
    const check = checks.map(({ subject }) => subject).join('; ');
    return { cause: 'copy', check, output: `The copy could not be used: ${messageOf(error)}` };
  } finally {
    await trial.stage.close();
  }
}

async function failureOf(
  check: RunEvidence,
  tests: Tests,
  { run, stage, fingerprint }: Trial,
): Promise<string | undefined> {
  const key = `integrity.${tests}.${digest(canonical(check))}`;
  const stamp = `${run.epoch} ${fingerprint}`;
  const known = run.recall(key);
  if (isObject(known) && known.stamp === stamp) {
    return typeof known.failure === 'string' ? known.failure : undefined;
  }

  run.show({ type: 'checking', subject: `${check.subject} (on a copy with the ${tests} tests)` });
  const failure = await stage.check(check, tests);
  await run.record(key, { stamp, failure: failure ?? null });
  return failure;
}
