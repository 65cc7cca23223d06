/** What the guarded files hold, and how that differs from before. */

import { basename, dirname } from 'node:path';
import { codeOf, type Layout, type Workspace } from '../../api.ts';
import { inspect } from '../../machinery/disk.ts';
import { isInside } from '../../machinery/paths.ts';
import { copyOf } from './copies.ts';
import { type Fence, fromRoot, type Reason } from './fence.ts';

export interface Guarded {
  readonly reason: Reason;
  readonly version: string;
}

/** By absolute path. */
export type Versions = Map<string, Guarded>;

export interface Breach {
  readonly path: string;
  readonly reason: Reason;
  readonly before?: string;
  readonly after?: string;
}

export function isInSnapshots(path: string, { workspace, home }: Layout): boolean {
  if (!isInside(workspace, path) || (isInside(workspace, home) && isInside(home, path)))
    return false;
  return !/(^|\/)\.git[. ]*(\/|$)/i.test(fromRoot(workspace, path));
}

/** Stores the files' content. Only `write` calls for a scan; otherwise just these are looked at. */
export async function versionsOf(
  files: ReadonlyMap<string, Reason>,
  { layout }: Fence,
  workspace: Workspace,
  scanned: ReadonlyMap<string, string> = new Map(),
): Promise<Versions> {
  const nameOf = (path: string): string => fromRoot(layout.workspace, path);
  const unseen = [...files.keys()].filter(
    (path) => !scanned.has(nameOf(path)) && isInSnapshots(path, layout),
  );
  const named =
    unseen.length > 0
      ? await workspace.list(await workspace.snapshot(undefined, unseen.map(nameOf)))
      : undefined;

  const versions: Versions = new Map();
  for (const [path, reason] of files) {
    const stored = scanned.get(nameOf(path)) ?? named?.get(nameOf(path));
    const version = stored ?? (isInSnapshots(path, layout) ? undefined : copyOf(path));
    if (version !== undefined) versions.set(path, { reason, version });
  }
  return versions;
}

/** Every tracked file's version, or undefined where the workspace is too large to scan. */
export async function scan(workspace: Workspace): Promise<ReadonlyMap<string, string> | undefined> {
  try {
    return await workspace.list(await workspace.snapshot());
  } catch (error) {
    if (codeOf(error) === 'WORKSPACE_TOO_LARGE') return undefined;
    throw error;
  }
}

export function breachesBetween(before: Versions, after: Versions): Breach[] {
  const breaches: Breach[] = [];
  for (const [path, { reason }] of new Map([...after, ...before])) {
    const breach = {
      path,
      reason,
      before: before.get(path)?.version,
      after: after.get(path)?.version,
    };
    if (breach.before !== breach.after) breaches.push(breach);
  }
  return breaches;
}

/** Files and links that now stand where the folders of removed files were. */
export function obstaclesTo(breaches: readonly Breach[], root: string): Breach[] {
  const known = new Set(breaches.map(({ path }) => path));
  const obstacles: Breach[] = [];
  for (const { path, reason, before, after } of breaches) {
    if (before === undefined || after !== undefined || !isInside(root, path)) continue;
    for (let above = dirname(path); above !== root && !known.has(above); above = dirname(above)) {
      known.add(above);
      if (basename(above) === '.git' || inspect(above)?.isDirectory() !== false) continue;
      obstacles.push({ path: above, reason, after: 'obstacle' });
    }
  }
  return obstacles;
}
