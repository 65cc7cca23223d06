/** Removes old outputs, and what ended processes and earlier versions left in Waymark's home. */

import {
  chmodSync,
  type Dirent,
  lstatSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { openStore } from '../compose.ts';
import { lineageOf } from '../core/children.ts';
import type { Store } from '../core/ports.ts';
import { pulsesFolder } from '../machinery/pulse.ts';

/** Bytes. */
const OUTPUTS_BUDGET = 1024 ** 3;

/** How many levels of a build cache are looked at for signs of use. */
const BUILD_DEPTH = 4;

/** The least that a file or folder takes on a disk. */
const BLOCK = 4096;

/** Milliseconds. A run writes its first output just before it takes its lock. */
const FRESH = 60_000;
const STALE = 30 * 24 * 60 * 60_000;

export async function sweepHome(
  home: string,
  mark: string,
  budget = OUTPUTS_BUDGET,
): Promise<void> {
  // First, so that processes which end together don't all sweep.
  writeFileSync(mark, '', { mode: 0o600 });
  const store = openStore(home);
  try {
    await pruneOutputs(join(home, 'outputs'), budget, store);
    await dropDeadLocks(join(home, 'locks'), store);
  } finally {
    await store.close();
  }
  dropStaleFiles(join(home, 'cache', 'compiled'));
  dropStaleFiles(join(home, 'cache', 'skills'));
  dropStaleFiles(pulsesFolder(home));
  dropStaleFiles(join(home, 'put-back'));
  // Any running run may have a build cache mounted.
  if (entriesOf(join(home, 'locks')).length === 0) dropStaleBuilds(join(home, 'cache', 'builds'));
}

/** Keeps the newest runs' outputs that fit. The older ones go without being measured. */
async function pruneOutputs(folder: string, budget: number, store: Store): Promise<void> {
  const newestFirst = entriesOf(folder)
    .map(({ name }) => ({ run: name, age: ageOf(join(folder, name)) }))
    .sort((a, b) => a.age - b.age);
  let total = 0;
  for (const { run, age } of newestFirst) {
    if (total <= budget) total += sizeOf(join(folder, run));
    if (total <= budget || age <= FRESH) continue;
    // A child that rests still has work to do for as long as the run above it goes on.
    const [top = run] = lineageOf(run);
    if (!(await store.isHeld(top))) remove(join(folder, run));
  }
}

/** A lock's file goes when the lock is released, which is the one safe way to remove it. */
async function dropDeadLocks(folder: string, store: Store): Promise<void> {
  for (const { name } of entriesOf(folder)) {
    if (ageOf(join(folder, name)) < FRESH) continue;
    try {
      if (!(await store.isHeld(name))) await (await store.hold(name)).release();
    } catch {
      // Its run was resumed this instant, or it is no lock.
    }
  }
}

function dropStaleFiles(folder: string): void {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    const isStale = ageOf(path) > STALE;
    if (entry.isDirectory()) dropStaleFiles(path);
    if (isStale && (!entry.isDirectory() || entriesOf(path).length === 0)) remove(path);
  }
}

/** Each goes whole, and is renamed first, since half a cache would break the builds that use it. */
function dropStaleBuilds(folder: string): void {
  for (const { name } of entriesOf(folder)) {
    const path = join(folder, name);
    if (!isUntouched(path, BUILD_DEPTH)) continue;
    const doomed = join(folder, `stale-${Math.random().toString(36).slice(2)}`);
    renameSync(path, doomed);
    remove(doomed);
  }
}

function isUntouched(path: string, depth: number): boolean {
  const inner = depth > 0 ? foldersIn(path) : [];
  return ageOf(path) > STALE && inner.every((folder) => isUntouched(folder, depth - 1));
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return Math.max(stats?.size ?? 0, BLOCK);
  return entriesOf(path).reduce((sum, { name }) => sum + sizeOf(join(path, name)), BLOCK);
}

function ageOf(path: string): number {
  return Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Never a link to one. */
function foldersIn(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));
}

/** Go, for one, makes its folders read-only. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const inner of foldersIn(folder)) unlock(inner);
}

function remove(path: string): void {
  try {
    if (lstatSync(path).isDirectory()) unlock(path);
    rmSync(path, { recursive: true, force: true });
  } catch {
    // One that can't be removed must not shield the others.
  }
}
