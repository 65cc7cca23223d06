import { posix } from 'node:path';
import type { Change, Tree } from '../../core/ports.ts';
import { extend, isIgnored, NO_RULES, type Rules } from './ignores.ts';
import type { Store } from './store.ts';
import { entryFinder, fileVersion } from './trees.ts';
import { splitVersion } from './versions.ts';

/**
 * Leaves out the files that only a changed `.gitignore` brought into view. They may well have been
 * there before, like the user's `.env`, and an undo would remove them if they counted as created.
 */
export function withoutRevealed(store: Store, from: Tree, to: Tree, changes: Change[]): Change[] {
  if (!changes.some(({ path }) => posix.basename(path) === '.gitignore')) return changes;
  const [wasHidden, isHidden] = [hiddenIn(store, from), hiddenIn(store, to)];
  return changes.filter(({ path, before }) => before || !wasHidden(path) || isHidden(path));
}

/** Judges a file's path by the ignore files that are stored in a tree. */
function hiddenIn(store: Store, tree: Tree): (path: string) => boolean {
  const find = entryFinder(store, tree);
  const known = new Map<string, Rules | undefined>();

  /** Undefined where the folder itself is ignored. */
  function rulesIn(folder: string): Rules | undefined {
    if (known.has(folder)) return known.get(folder);
    const outer = folder === '/' ? NO_RULES : rulesIn(posix.dirname(folder));
    const isOpen = outer && !isIgnored(outer, folder, true);
    known.set(folder, isOpen ? extend(outer, folder, [ignoreFileIn(folder)]) : undefined);
    return known.get(folder);
  }

  function ignoreFileIn(folder: string): string {
    const version = fileVersion(find(posix.join(folder, '.gitignore').slice(1)));
    const content = version && store.get(splitVersion(version).id);
    return content ? Buffer.from(content).toString() : '';
  }

  return (path) => {
    const rules = rulesIn(posix.dirname(`/${path}`));
    return !rules || isIgnored(rules, `/${path}`, false);
  };
}
