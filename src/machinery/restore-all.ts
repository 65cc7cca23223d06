import type { Change, Workspace } from '../core/ports.ts';

/** Puts each file back as it was before its change. Returns the changes that it couldn't undo. */
export async function restoreAll<One extends Change>(
  changes: readonly One[],
  workspace: Workspace,
): Promise<One[]> {
  // Removals first, since a file may have taken a folder's place, or the reverse.
  const removals = changes.filter(({ before }) => before === undefined);
  const others = changes.filter(({ before }) => before !== undefined);
  const failed: One[] = [];
  for (const change of [...removals, ...others]) {
    await workspace.restore(change.path, change.before).catch(() => failed.push(change));
  }
  return failed;
}
