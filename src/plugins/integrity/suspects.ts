/** Picks out the changes that touch tests or what defines a check. */

import { posix } from 'node:path';
import type { Change } from '../../api.ts';
import { belongsToTests, isCode } from '../../machinery/test-names.ts';
import { hadTests, redefinesCheck } from './additions.ts';
import type { History } from './history.ts';
import { isHelper, withoutExit } from './imported.ts';
import { withNewRules } from './makefile.ts';
import { MANIFESTS, type Restoration } from './manifests.ts';
import { foldersAround, isInstalled, MAKEFILES, settingAt } from './names.ts';
import type { Reach } from './reach.ts';
import { restoreRustTests } from './rust-tests.ts';

export interface Suspect extends Change {
  /** Where only a part of the file goes back. */
  readonly part?: Restoration;
  /** Snapshots didn't see this change, so its time stands in for the version. */
  readonly unseen?: 'added' | 'edited';
}

export async function findSuspects(history: History, reach: Reach): Promise<Suspect[]> {
  const suspects: Suspect[] = [];
  for (const { path, before } of history.changes.values()) {
    const scope = await scopeOf(path, history, reach);
    if (scope === 'none' || (scope !== 'whole' && scope.restored === scope.current)) continue;
    const after = await history.version(path);
    if (after === before) continue;
    suspects.push({ path, before, after, ...(scope !== 'whole' && { part: scope }) });
  }
  const all = [...suspects, ...inTheWayOf(suspects, history)];
  return all.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

/** The new files where a removed original, or a folder around it, has to go. */
function inTheWayOf(suspects: readonly Suspect[], history: History): Change[] {
  const known = new Set(suspects.map(({ path }) => path));
  const removed = new Set(suspects.filter(({ after }) => !after).map(({ path }) => path));
  const folders = new Set([...removed].flatMap(foldersAround));
  const isInTheWay = (path: string): boolean =>
    folders.has(path) || foldersAround(path).some((folder) => removed.has(folder));
  return [...history.changes.values()].filter(({ path }) => !known.has(path) && isInTheWay(path));
}

type Scope = 'whole' | 'none' | Restoration;

async function scopeOf(path: string, history: History, reach: Reach): Promise<Scope> {
  const name = posix.basename(path);
  const isManifest = MANIFESTS.has(name) && !isInstalled(path);
  if (!history.existed(path)) {
    if (isManifest) return scopeInManifest(path, history, reach);
    return (await redefinesCheck(path, history, reach)) ? 'whole' : 'none';
  }
  if (MAKEFILES.includes(name)) return scopeInMakefile(path, history, reach);
  if (belongsToTests(path) && !reach.sources.has(path)) return 'whole';
  if (isManifest) return scopeInManifest(path, history, reach);
  if (reach.judges.has(path) || isInstalled(path) || settingAt(path, reach.words)) return 'whole';
  if (path.endsWith('.rs')) return scopeInRust(path, history);
  if (!isCode(path)) return 'none';
  return (await isHelper(path, history)) ? 'whole' : ((await withoutExit(path, history)) ?? 'none');
}

async function scopeInManifest(path: string, history: History, reach: Reach): Promise<Scope> {
  const manifest = MANIFESTS.get(posix.basename(path));
  const [before, now] = [await history.before(path), history.now(path)];
  if (!manifest || (before === undefined && now === undefined)) return 'none';
  if (now === undefined) return 'whole';
  const folder = posix.dirname(path);
  if (before === undefined && !(await hadTests(folder, manifest.governs, history, reach))) {
    return 'none';
  }
  try {
    return manifest.restore(before, now, reach.words);
  } catch {
    // Mending a manifest that couldn't be parsed is a change to the check like any other.
    return 'whole';
  }
}

async function scopeInMakefile(path: string, history: History, reach: Reach): Promise<Scope> {
  const [before, now] = [await history.before(path), history.now(path)];
  if (before === undefined || now === undefined) return 'whole';
  const restored = withNewRules(before, now, reach.words);
  return restored === before ? 'whole' : { restored, current: now, isAll: false };
}

async function scopeInRust(path: string, history: History): Promise<Scope> {
  const [before, now] = [await history.before(path), history.now(path)];
  const part = restoreRustTests(before ?? '', now ?? '');
  return now === undefined && part.restored !== '' ? 'whole' : part;
}
