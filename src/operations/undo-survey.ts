/** Holds a run's edits against the files as they are now. Changes no file and no journal. */

import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { codeOf } from '../core/errors.ts';
import type { Entry, Event } from '../core/events.ts';
import { type BlindSpell, type Edit, fileHistoryOf } from '../core/file-history.ts';
import type { Change, Tree, Version, Workspace } from '../core/ports.ts';
import type { State } from '../core/state.ts';
import { type Conflict, type PlannedEdit, planUndo, type Reversal } from '../core/undo-plan.ts';
import { inspect } from '../machinery/disk.ts';
import { type Maker, makerFinder } from './undo-authors.ts';

/** A run that this process holds, with its files. */
export interface Site {
  readonly run: string;
  readonly home: string;
  readonly entries: readonly Entry[];
  readonly state: State;
  readonly workspace: Workspace;
}

export interface Unrestorable {
  readonly path: string;
  readonly reason: string;
}

export interface Survey {
  readonly reversals: readonly Reversal[];
  readonly conflicts: readonly Conflict[];
  readonly unrestorable: readonly Unrestorable[];
  /** Records what a killed run changed last, where its journal lacks that. */
  readonly recovery: readonly Event[];
  /** Changed since the run was killed, by someone else. */
  readonly others: readonly string[];
  /** What a killed run changed last can't be found out. */
  readonly isBlind: boolean;
  readonly tree?: Tree;
}

const NO_COPY = 'no copy is stored: it was over 16 MB or unreadable, or has been pruned';
const ONLY_COPY =
  "it is too large to keep, and may be the only copy of a file that can't come back";
const BAD_NAME = 'its name is not valid UTF-8';

export async function surveyUndo(site: Site, step: number): Promise<Survey> {
  const { state, workspace } = site;
  const { edits: recorded, spell } = fileHistoryOf(site.entries);
  const found = spell && (await unrecordedChanges(site));
  const late = (found?.changes ?? []).map(
    (change): Edit => ({
      ...change,
      by: 'run',
      seq: site.entries.length,
      step: state.steps,
      spell,
    }),
  );
  const all = [...recorded, ...late];
  const paths = [...new Set(all.map(({ path }) => path))];
  const current = paths.length > 0 ? await versionsAt(paths, workspace) : new Map();

  const makers = makersOf(all, current, site);
  const edits = all
    .filter((edit) => edit.step > step && makers.get(edit) !== 'other')
    .map((edit): PlannedEdit => ({ ...edit, doubtful: makers.get(edit) === 'unknown' }));
  const plan = planUndo(edits, current);
  const unrestorable = await unrestorableAmong(plan.reversals, current, workspace);
  const possible = without(plan.reversals, unrestorable);
  const blocked = blockedAmong(possible, state.place.workspace);

  const changes = late
    .filter((edit) => makers.get(edit) === 'run')
    .map(({ path, before, after }) => ({ path, before, after }));
  return {
    reversals: without(possible, blocked),
    conflicts: [...plan.conflicts, ...blocked],
    unrestorable,
    recovery: found ? [{ type: 'tree.recorded', tree: found.tree, by: 'run', changes }] : [],
    others: all.filter((edit) => makers.get(edit) === 'other').map(({ path }) => path),
    isBlind: spell !== undefined && !found,
    tree: found?.tree ?? state.files.tree,
  };
}

/** What differs from the run's last snapshot. Undefined where that can't be told. */
export async function unrecordedChanges({
  state,
  workspace,
}: Pick<Site, 'state' | 'workspace'>): Promise<{ tree: Tree; changes: Change[] } | undefined> {
  const previous = state.files.tree;
  if (previous === undefined) return undefined;
  try {
    const tree = await workspace.snapshot(previous);
    return { tree, changes: await workspace.diff(previous, tree) };
  } catch (error) {
    if (['SNAPSHOT_GONE', 'WORKSPACE_TOO_LARGE'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

async function versionsAt(
  paths: readonly string[],
  workspace: Workspace,
): Promise<ReadonlyMap<string, Version>> {
  return workspace.list(await workspace.snapshot(undefined, paths));
}

/** Who made each edit that was first seen after a crash. */
function makersOf(
  edits: readonly Edit[],
  current: ReadonlyMap<string, Version>,
  { home, state }: Site,
): Map<Edit, Maker> {
  const latest = new Map(edits.map((edit) => [edit.path, edit]));
  const makers = new Map<Edit, Maker>();
  const bySpell: Map<BlindSpell | undefined, Edit[]> = Map.groupBy(edits, ({ spell }) => spell);
  for (const [spell, seen] of bySpell) {
    if (!spell) continue;
    const makerOf = makerFinder(home, state.place.workspace, spell);
    for (const edit of seen) {
      const hasItsTime = latest.get(edit.path) === edit && current.get(edit.path) === edit.after;
      makers.set(edit, hasItsTime ? makerOf(edit) : 'unknown');
    }
  }
  return makers;
}

async function unrestorableAmong(
  reversals: readonly Reversal[],
  current: ReadonlyMap<string, Version>,
  workspace: Workspace,
): Promise<Unrestorable[]> {
  const isLost = async (version?: Version): Promise<boolean> =>
    version !== undefined && !(await workspace.read(version));

  const found: Unrestorable[] = [];
  for (const { path, after, isDue } of reversals) {
    if (path.includes('\ufffd') && !current.has(path)) found.push({ path, reason: BAD_NAME });
    else if (isDue && (await isLost(after))) found.push({ path, reason: NO_COPY });
  }
  if (!found.some(({ reason }) => reason === NO_COPY)) return found;

  // The run may have renamed a large file, and taking back half of that would destroy it.
  for (const { path, isDue } of without(reversals, found)) {
    if (isDue && (await isLost(current.get(path)))) found.push({ path, reason: ONLY_COPY });
  }
  return found;
}

/** The files that can't come back, since a file that stays is above or beneath their place. */
function blockedAmong(reversals: readonly Reversal[], root: string): Conflict[] {
  const going = new Set(reversals.filter(({ after }) => !after).map(({ path }) => path));

  function holdsOthers(folder: string): boolean {
    return readdirSync(join(root, folder), { withFileTypes: true }).some((entry) => {
      const path = `${folder}/${entry.name}`;
      return entry.isDirectory() ? holdsOthers(path) : !going.has(path);
    });
  }

  function isBlocked(path: string): boolean {
    let place = '';
    for (const name of path.split('/')) {
      place = posix.join(place, name);
      const stats = inspect(join(root, place));
      if (!stats?.isDirectory()) return stats !== undefined && place !== path && !going.has(place);
    }
    return holdsOthers(path);
  }

  return reversals
    .filter(({ path, after, isDue }) => isDue && after && isBlocked(path))
    .map(({ path, after }) => ({ path, why: 'in_the_way', earlier: after }));
}

function without(reversals: readonly Reversal[], left: readonly { path: string }[]): Reversal[] {
  const paths = new Set(left.map(({ path }) => path));
  return reversals.filter(({ path }) => !paths.has(path));
}
