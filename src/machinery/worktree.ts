/** A second copy of a repository's files to work in, and the work that was done there. */

import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../core/errors.ts';
import type { Place } from '../core/events.ts';

/** Git runs outside the sandbox here, so it is to start no program of the repository's. */
const QUIET = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];
const AUTHOR = ['-c', 'user.name=Waymark', '-c', 'user.email=waymark@localhost'];
/** Milliseconds. */
const PATIENCE = 300_000;

/**
 * Makes `folder` a worktree with the files as they are now, committed or not, less the ignored ones.
 * Gives the commit that it starts from. Whatever was in `folder` is lost.
 */
export async function addWorktree(workspace: string, folder: string): Promise<string> {
  mkdirSync(dirname(folder), { recursive: true });
  const head = await git(workspace, ['rev-parse', '--verify', 'HEAD']).catch((error: unknown) => {
    throw new InputError(`A worktree needs a git repository with a commit. ${messageOf(error)}`);
  });
  const tree = await treeOf(workspace, workspace, head, `${folder}.index`);
  const isClean = tree === (await git(workspace, ['rev-parse', 'HEAD^{tree}']));
  const commit = ['commit-tree', '--no-gpg-sign', '-p', head, '-m', 'Uncommitted work', tree];
  const base = isClean ? head : await git(workspace, [...AUTHOR, ...commit]);
  rmSync(folder, { recursive: true, force: true });
  // Twice, for one that an interrupted attempt left registered and locked.
  await git(workspace, ['worktree', 'add', '--force', '--force', '--detach', folder, base]);
  return base;
}

/** The same current folder, in the worktree. */
export function placeIn(folder: string, { workspace, cwd }: Place): Place {
  const place = { workspace: folder, cwd: join(folder, relative(workspace, cwd)) };
  if (existsSync(folder)) mkdirSync(place.cwd, { recursive: true });
  return place;
}

/** Writes all that has changed in the worktree since `base`, for `git apply`. */
export async function writePatch(
  workspace: string,
  { folder, base }: { folder: string; base: string },
  patch: string,
): Promise<void> {
  mkdirSync(dirname(patch), { recursive: true });
  const tree = await treeOf(workspace, folder, base, `${folder}.index`);
  await git(workspace, ['diff-tree', '-r', '--binary', `--output=${patch}`, base, tree]);
}

export async function removeWorktree(workspace: string, folder: string): Promise<void> {
  await git(workspace, ['worktree', 'remove', '--force', folder]).catch(() => undefined);
  rmSync(folder, { recursive: true, force: true });
}

/** Leaves the user's index alone, and doesn't follow a `.git` file that a run may have rewritten. */
async function treeOf(
  workspace: string,
  files: string,
  base: string,
  index: string,
): Promise<string> {
  const GIT_DIR = await git(workspace, ['rev-parse', '--absolute-git-dir']);
  const env = { GIT_DIR, GIT_WORK_TREE: files, GIT_INDEX_FILE: index };
  rmSync(`${index}.lock`, { force: true });
  try {
    await git(files, ['read-tree', base], env);
    await git(files, ['add', '--all'], env);
    return await git(files, ['write-tree'], env);
  } finally {
    rmSync(index, { force: true });
  }
}

async function git(cwd: string, args: readonly string[], env = {}): Promise<string> {
  const options = { cwd, env: { ...process.env, ...env }, timeout: PATIENCE };
  return (await promisify(execFile)('git', [...QUIET, ...args], options)).stdout.trim();
}
