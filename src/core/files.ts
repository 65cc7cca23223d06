import { digest, toggle } from './digest.ts';
import type { EventOf } from './events.ts';
import type { Change } from './ports.ts';
import type { Files } from './state.ts';

export function recordTree(before: Files, event: EventOf<'tree.recorded'>): Files {
  const { tree, by, changes } = event;
  const moved = before.tree !== undefined && before.tree !== tree;
  // What checks leave behind, such as a coverage report, doesn't call for another check.
  const isOfWork = (change: Change): boolean => {
    const earlier = before.changed.get(change.path);
    return earlier?.by === 'run' || (earlier ?? change).before !== undefined;
  };
  const after: Files = {
    ...before,
    tree,
    unrecorded: false,
    partial: before.partial || event.partial === true,
    epoch: before.epoch + (moved && (by !== 'check' || changes.some(isOfWork)) ? 1 : 0),
  };
  if (by === 'outside' || changes.length === 0) return after;

  const changed = new Map(before.changed);
  let { work } = before;
  for (const change of changes) {
    const { path } = change;
    const earlier = changed.get(path);
    const original = (earlier ?? change).before;
    const author = earlier?.by === 'run' ? 'run' : by;
    if (original === change.after) changed.delete(path);
    else changed.set(path, { path, before: original, after: change.after, by: author });

    if (by === 'run') {
      work = toggle(work, digest(`${path} ${change.before}`));
      work = toggle(work, digest(`${path} ${change.after}`));
    }
  }
  return { ...after, changed, work };
}

/** Where the workspace can't be scanned, any command counts as a change. */
export function hasChangedFiles({ changed, partial, epoch }: Files): boolean {
  return (partial && epoch > 0) || changed.values().some(({ by }) => by === 'run');
}

export function mayHaveChanged(files: Files): Files {
  return { ...files, unrecorded: true, epoch: files.epoch + 1 };
}
