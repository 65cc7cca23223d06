/** Gives a writer a worktree, and brings its work back as a patch. */

import { join } from 'node:path';
import { type CallContext, digest, type Layout, type Order } from '../../api.ts';
import { statOf } from '../../machinery/disk.ts';
import { singleQuoted } from '../../machinery/shell-word.ts';
import { addWorktree, placeIn, removeWorktree, writePatch } from '../../machinery/worktree.ts';
import { type Account, fact, isComplete, LONGEST_REASON } from './handoff.ts';

/** Git can't add two worktrees to one repository at once. */
let adding: Promise<unknown> = Promise.resolve();

export async function isolate(order: Order, layout: Layout, run: CallContext): Promise<Order> {
  const folder = join(layout.home, 'worktrees', `${run.id}-${digest(order.key).slice(0, 8)}`);
  if (run.recall(baseKey(order)) === undefined) {
    const added = adding.then(() => addWorktree(run.root, folder));
    adding = added.catch(() => undefined);
    await run.record(baseKey(order), await added);
  }
  return { ...order, place: placeIn(folder, layout) };
}

/** Says what became of the work. The patch is applied by a guarded call, like any other change. */
export async function bringBack(
  { order, result }: Account,
  layout: Layout,
  run: CallContext,
): Promise<string | undefined> {
  const base = run.recall(baseKey(order));
  if (!order.place || !result || typeof base !== 'string') return undefined;
  const folder = order.place.workspace;
  const patch = join(layout.outputs, `${result.run}.patch`);
  const doneKey = `subagents.delivered ${order.key}`;

  if (run.recall(doneKey) === undefined) {
    await writePatch(run.root, { folder, base }, patch);
    const kept = `Its work is in the patch ${patch}, and for the user in the worktree ${folder}`;
    if (statOf(patch)?.size) {
      if (!isComplete(result)) return `NOT applied to your files, since it is incomplete. ${kept}`;
      const command = `git -C ${singleQuoted(run.root)} apply --whitespace=nowarn ${singleQuoted(patch)}`;
      const { error, text } = await run.invoke(`${result.run}-patch`, 'bash', { command });
      if (error === 'outcome_unknown')
        return `Applying its work was interrupted. Look whether your files have it. ${kept}`;
      const why = fact(text.replace(/^[^]*?^message: /m, ''), LONGEST_REASON);
      if (error) return `NOT applied to your files (${error}: ${why}). ${kept}`;
    }
    await run.record(doneKey, true);
  }
  await removeWorktree(run.root, folder);
  return 'It worked in a worktree. All its changes, ignored files aside, are now in your files.';
}

function baseKey({ key }: Order): string {
  return `subagents.base ${key}`;
}
