/** What a person has accepted. An approval covers one exact change to one file. */

import type { RunContext } from '../../api.ts';
import { fingerprintOf } from './diff.ts';
import type { Suspect } from './suspects.ts';
import { caveat } from './wording.ts';

const KEY = 'integrity.approved';

type Approval = { readonly by: string; readonly wasTried: boolean };

export function isApproved(suspect: Suspect, run: RunContext): boolean {
  return fingerprintOf(suspect) in approvalsOf(run);
}

export function approve(
  suspects: readonly Suspect[],
  approval: Approval,
  run: RunContext,
): Promise<void> {
  const added = Object.fromEntries(suspects.map((suspect) => [fingerprintOf(suspect), approval]));
  return run.record(KEY, { ...approvalsOf(run), ...added });
}

/** Makes the receipt name the approvals that the result still rests on. */
export function noteApprovals(suspects: readonly Suspect[], run: RunContext): Promise<void> {
  const approvals = approvalsOf(run);
  const standing = suspects.flatMap((suspect) => {
    const approval = approvals[fingerprintOf(suspect)];
    return approval ? [{ ...approval, path: suspect.path }] : [];
  });
  const groups = Map.groupBy(standing, ({ by, wasTried }) => `${wasTried} ${by}`).values();
  const lines = [...groups].flatMap((group) => {
    const paths = group.map(({ path }) => path);
    return group.slice(0, 1).map(({ by, wasTried }) => caveat(by, paths, wasTried));
  });
  return run.caveat('integrity', lines.join(' ') || undefined);
}

function approvalsOf(run: RunContext): Record<string, Approval> {
  return (run.recall(KEY) ?? {}) as Record<string, Approval>;
}
