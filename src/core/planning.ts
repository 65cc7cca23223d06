import type { Limits } from './contract.ts';

/** What a run that only plans is to write. Its contract holds what the user demands of the work. */
export interface Planning {
  /** The absolute path of `.agents/tasks/NAME`. */
  readonly folder: string;
  /** The text that `plan.md` is to fill in. */
  readonly template?: string;
  /** False: the work's checks don't run before it. */
  readonly baseline?: boolean;
  /** The limits that flags set at its start. */
  readonly limited: readonly (keyof Limits)[];
}

export const PLAN_FILES = ['task.yaml', 'plan.md'] as const;

/** The key under which a person's approval is journaled. */
export const APPROVED_PLAN = 'planning.approved';

export type ApprovedPlan = {
  /** Of the files as they were approved. */
  readonly digest: string;
  /** The person will start the work themselves. */
  readonly later: boolean;
  readonly remark: string;
};
