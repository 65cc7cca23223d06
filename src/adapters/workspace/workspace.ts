import { codeOf, messageOf } from '../../core/errors.ts';
import type { Change, Tree, Version, Workspace } from '../../core/ports.ts';
import { startPulse } from '../../machinery/pulse.ts';
import { Database, explain } from './database.ts';
import { gone, WorkspaceError } from './errors.ts';
import {
  DEFAULT_BUDGET,
  DEFAULT_MAX_FILES,
  LARGEST_KEPT,
  MB,
  type WorkspaceOptions,
} from './options.ts';
import { child, realPath } from './paths.ts';
import { bytesOnDisk, prune } from './prune.ts';
import { putFile, removeFile } from './restore.ts';
import { withoutRevealed } from './revealed.ts';
import { Scout } from './scout.ts';
import { Snapshots } from './snapshots.ts';
import { PrunedMeanwhile, Store } from './store.ts';
import type { Bounds } from './survey.ts';
import { compare } from './trees.ts';
import { splitVersion, UNKEPT } from './versions.ts';

/** Milliseconds for which a folder that was too large is not walked again. */
const REFUSAL_LASTS = 5 * 60_000;

/** However small the budget, a folder of this size can be tracked while a run lasts. */
const SMALLEST_BYTE_LIMIT = 64 * MB;

/** Expects one call at a time. */
export async function loadWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { budget = DEFAULT_BUDGET, maxFiles = DEFAULT_MAX_FILES, onNotice } = options;
  const [root, home] = [realPath(options.root), realPath(options.home)];
  const file = child(home, 'snapshots/store.db');
  const bounds: Bounds = {
    root,
    hidden: home === root ? child(home, 'snapshots') : home,
    maxFiles,
    maxBytes: Math.max(budget, SMALLEST_BYTE_LIMIT),
  };
  const database = await explained(() => Database.open(file));
  const store = new Store(database);
  const scout = new Scout();
  const stopPulse = startPulse(options.home, options.root);
  let snapshots: Snapshots | undefined;
  let refusal: { error: unknown; until: number } | undefined;

  async function explained<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw explain(error, file);
    }
  }

  async function snapshot(previous?: Tree, only?: readonly string[]): Promise<Tree> {
    if (!only && refusal && Date.now() < refusal.until) throw refusal.error;
    const base = previous && (await store.pin(previous)) ? previous : undefined;
    if (!store.begin() || !snapshots) snapshots = new Snapshots(store, bounds, scout);
    try {
      return await (only ? snapshots.ofPaths(base, only) : snapshots.ofAll(base));
    } catch (error) {
      snapshots = undefined;
      if (error instanceof PrunedMeanwhile) return snapshot(previous, only);
      if (codeOf(error) === 'WORKSPACE_TOO_LARGE') {
        if (!refusal) onNotice?.(messageOf(error));
        refusal = { error, until: Date.now() + REFUSAL_LASTS };
      }
      throw error;
    }
  }

  async function hold(tree: Tree): Promise<void> {
    // A full disk must not stand in the way of an undo, so reading does without the pin then.
    const isStored = await store.pin(tree).catch(() => store.has(tree));
    if (!isStored) throw gone(`Snapshot ${tree}`);
  }

  async function diff(from: Tree, to: Tree): Promise<Change[]> {
    await hold(from);
    await hold(to);
    return withoutRevealed(store, from, to, await compare(store, from, to));
  }

  async function list(tree: Tree): Promise<Map<string, Version>> {
    await hold(tree);
    const files = new Map<string, Version>();
    for (const { path, after } of await compare(store, undefined, tree)) {
      if (after) files.set(path, after);
    }
    return files;
  }

  function read(version: Version): Uint8Array | undefined {
    const { kind, id } = splitVersion(version);
    return kind === UNKEPT ? undefined : store.get(id);
  }

  function restore(path: string, version: Version | undefined, into?: string): void {
    const top = into === undefined ? root : realPath(into);
    if (version === undefined) return removeFile(top, path);
    const { kind } = splitVersion(version);
    if (kind === UNKEPT) {
      throw new WorkspaceError(
        'SNAPSHOT_NOT_KEPT',
        `Can't restore ${path}: it was unreadable or over ${LARGEST_KEPT / MB} MB, so no copy was kept.`,
      );
    }
    const content = read(version);
    if (!content) throw gone(`That version of ${path}`);
    putFile(top, path, { kind, content });
  }

  /** Housekeeping that fails loses no snapshot, so it is reported and the run's outcome stands. */
  async function close(): Promise<void> {
    try {
      await snapshots?.save();
      await store.release();
      if (bytesOnDisk(database) > budget) await prune(store, budget);
    } catch (error) {
      onNotice?.(messageOf(explain(error, file)));
    } finally {
      stopPulse();
      scout.close();
      database.close();
    }
  }

  return {
    snapshot: (previous, only) => explained(() => snapshot(previous, only)),
    diff: (from, to) => explained(() => diff(from, to)),
    list: (tree) => explained(() => list(tree)),
    read: (version) => explained(() => read(version)),
    restore: (path, version, into) => explained(() => restore(path, version, into)),
    close,
  };
}
