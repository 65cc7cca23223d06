/** Decides, file by file, what taking back a run's edits comes to. */

import type { Version } from './ports.ts';
import type { RunChange } from './state.ts';

/** Undefined where there is no file. */
type Content = Version | undefined;

export interface PlannedEdit extends RunChange {
  /** Someone else may have made it. */
  readonly doubtful?: boolean;
}

/** Leads from the file as the run left it (`before`) to the file as it is to be (`after`). */
export interface Reversal extends RunChange {
  /** False where the file is like that already. */
  readonly isDue: boolean;
}

export interface Conflict {
  readonly path: string;
  readonly why: 'edited_since' | 'edited_between' | 'author_unknown' | 'in_the_way';
  /** The version that an undo would have come to, where there is one. */
  readonly earlier?: Version;
}

export interface UndoPlan {
  readonly reversals: readonly Reversal[];
  readonly conflicts: readonly Conflict[];
}

/** Edits of one file that follow each other with nobody else's between them. */
interface Stretch {
  readonly versions: Content[];
  doubtful: boolean;
}

export function planUndo(
  edits: readonly PlannedEdit[],
  current: ReadonlyMap<string, Version>,
): UndoPlan {
  const reversals: Reversal[] = [];
  const conflicts: Conflict[] = [];
  const byPath = Map.groupBy(edits, ({ path }) => path);
  for (const path of [...byPath.keys()].sort()) {
    const outcome = planFile(path, byPath.get(path) ?? [], current.get(path));
    if (outcome && 'why' in outcome) conflicts.push(outcome);
    else if (outcome) reversals.push(outcome);
  }
  return { reversals, conflicts };
}

function planFile(
  path: string,
  edits: readonly PlannedEdit[],
  now: Content,
): Reversal | Conflict | undefined {
  const stretches = stretchesOf(edits);
  const [first, last] = [stretches[0], stretches.at(-1)];
  if (!first || !last) return undefined;

  const [original, left] = [first.versions[0], last.versions.at(-1)];
  const by = edits.some((edit) => edit.by === 'run') ? 'run' : 'check';
  const reversal: Reversal = { path, before: left, after: original, by, isDue: now !== original };
  if (now === original && now !== left) return reversal;

  // Going back is safe while each version on the way is one that the run itself made or found.
  let earlier = now;
  for (const stretch of stretches.toReversed()) {
    if (stretch.doubtful) return { path, why: 'author_unknown', earlier: original };
    if (!stretch.versions.includes(earlier)) {
      if (stretch === last) return { path, why: 'edited_since', earlier: original };
      return { path, why: 'edited_between', earlier };
    }
    earlier = stretch.versions[0];
  }
  return reversal;
}

/** Leaves out those that end as they began, such as the ones that were undone before. */
function stretchesOf(edits: readonly PlannedEdit[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const { before, after, doubtful = false } of edits) {
    let stretch = stretches.at(-1);
    if (!stretch || stretch.versions.at(-1) !== before) {
      stretch = { versions: [before], doubtful: false };
      stretches.push(stretch);
    }
    stretch.versions.push(after);
    stretch.doubtful ||= doubtful;
    if (stretch.versions[0] === after) stretches.pop();
  }
  return stretches;
}
