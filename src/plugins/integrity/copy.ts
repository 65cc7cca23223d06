/** Copies a workspace with its ignored files. Nothing in the copy leads back into the original. */

import * as fs from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { codeOf } from '../../api.ts';
import { isInside, resolvePath } from '../../machinery/paths.ts';

/** Caches that could answer for a restored file. Those of installed Python packages are sound. */
const STALE =
  /\/(\.pytest_cache|\.mypy_cache|\.turbo|\.nx|node_modules\/\.(cache|vite|vitest)|(debug|release)\/incremental)$/;
const BYTECODE = /^(?!.*\/site-packages\/).*\/__pycache__$/;
/** Git never rewrites these, and shares them between clones in the same way. */
const GIT_OBJECT = /\/\.git\/(.*\/)?objects\/([0-9a-f]{2}|pack)\//;
/** Files in which an installer wrote the workspace's path. */
const HOLDS_PATH =
  /\/site-packages\/([^/]+\.(pth|egg-link)|_[^/]*\.py)$|\/node_modules\/\.bin\/[^/]+$|\/(pyvenv\.cfg|\.git\/config|\.git)$/;

/** Milliseconds of work between two looks at the signal. */
const STRETCH = 20;
/** Bytes of the disk that a copy leaves free, or half of what is free if that is less. */
const RESERVE = 2 ** 30;

export interface CopyOptions {
  readonly root: string;
  readonly copy: string;
  /** Commands will see the copy at the root's own path. */
  readonly isMounted: boolean;
  readonly skipped: readonly string[];
  readonly signal: AbortSignal;
}

/** Returns the files of the copy that may hold the workspace's path. */
export async function copyWorkspace(options: CopyOptions): Promise<string[]> {
  const { root, copy, skipped, signal } = options;
  const holders: string[] = [];
  const folders = [''];
  let rested = performance.now();
  fs.mkdirSync(copy, { recursive: true });
  const reserve = Math.min(RESERVE, freeSpace(copy) / 2);

  for (const folder of folders) {
    fs.mkdirSync(copy + folder, { recursive: true });
    const isLauncher = /\/(bin|Scripts)$/.test(folder) && isEnvironment(dirname(root + folder));
    for (const entry of unlessUnreadable(() => entriesOf(root + folder)) ?? []) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) {
        const isSkipped = STALE.test(path) || BYTECODE.test(path);
        if (!isSkipped && !skipped.includes(join(root, path))) folders.push(path);
      } else if (entry.isSymbolicLink()) unlessUnreadable(() => copyLink(path, options));
      else if (entry.isFile()) {
        unlessUnreadable(() => copyFile(path, options));
        if (isLauncher || HOLDS_PATH.test(path)) holders.push(copy + path);
      }
      if (performance.now() - rested < STRETCH) continue;
      await breathe();
      signal.throwIfAborted();
      if (freeSpace(copy) < reserve) throw new Error(`There is too little room for it in ${copy}.`);
      rested = performance.now();
    }
  }
  return holders;
}

/** Copies one file that the copy lacks. Returns whether the workspace has it. */
export function copyAgain(path: string, options: CopyOptions): boolean {
  const stats = unlessUnreadable(() => fs.lstatSync(join(options.root, path)));
  if (!stats || stats.isDirectory()) return false;
  fs.mkdirSync(dirname(join(options.copy, path)), { recursive: true });
  if (stats.isSymbolicLink()) copyLink(`/${path}`, options);
  else copyFile(`/${path}`, options);
  return true;
}

function copyFile(path: string, { root, copy, isMounted }: CopyOptions): void {
  const [from, to] = [root + path, copy + path];
  if (GIT_OBJECT.test(path) && linked(from, to)) return;
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  if (path.includes('/node_modules/')) return;

  // Build tools go by times, so these are kept. But cargo doesn't notice that a crate has moved,
  // and its old test programs would read their fixtures from the real workspace.
  if (!isMounted && path.endsWith('.rs')) return;
  const { atimeMs, mtimeMs } = fs.statSync(from);
  fs.utimesSync(to, atimeMs / 1000, mtimeMs / 1000);
}

function copyLink(path: string, { root, copy, isMounted }: CopyOptions): void {
  const written = fs.readlinkSync(root + path);
  const target = resolve(dirname(root + path), written);
  const staysInside = !isAbsolute(written) && isInside(root, target);
  const isFolder = sep === '\\' && fs.statSync(target, { throwIfNoEntry: false })?.isDirectory();
  const kind = isFolder ? 'junction' : 'file';
  if (isMounted || staysInside) return fs.symlinkSync(written, copy + path, kind);

  const real = isInside(root, target) ? target : resolvePath(root, target);
  const moved = isInside(root, real) ? join(copy, relative(root, real)) : target;
  fs.symlinkSync(moved, copy + path, kind);
}

function freeSpace(folder: string): number {
  const { bavail, bsize } = fs.statfsSync(folder);
  return bavail * bsize;
}

function entriesOf(folder: string): fs.Dirent[] {
  return fs.readdirSync(folder, { withFileTypes: true });
}

function isEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => fs.existsSync(join(folder, mark)));
}

function linked(from: string, to: string): boolean {
  try {
    fs.linkSync(from, to);
    return true;
  } catch {
    return false;
  }
}

/** A check can't read such a file either, and a job may remove one while we copy. */
function unlessUnreadable<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (['ENOENT', 'EACCES', 'ELOOP', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}
