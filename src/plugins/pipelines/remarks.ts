/** What the user says while a pipeline has the turn. */

import type { RunContext } from '../../api.ts';

const REMARKS = 'pipelines.remarks';

export function addRemark(words: string, run: RunContext): Promise<void> {
  return run.record(REMARKS, [...remarksIn(run), words]);
}

/** Gives them to `keep`, and forgets them only once that is done. */
export async function handRemarksTo(
  keep: (remarks: readonly string[]) => Promise<void>,
  run: RunContext,
): Promise<void> {
  if (remarksIn(run).length === 0) return;
  await keep(remarksIn(run));
  await run.record(REMARKS, []);
}

function remarksIn(run: RunContext): string[] {
  return (run.recall(REMARKS) ?? []) as string[];
}
