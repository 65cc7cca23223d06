/** A goal on a git worktree of its own, which stays until the user removes it. */

import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import type { Place } from '../../core/events.ts';
import type { Result } from '../../core/result.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import { addWorktree, placeIn, removeWorktree } from '../../machinery/worktree.ts';
import { waymarkHome } from '../../settings/places.ts';
import { trustIn } from '../../settings/trust.ts';
import { type Caller, notice } from '../caller.ts';
import { folderOf, worktreeOf } from './task-folder.ts';

/** `work` is told whether the project that the worktree copies is trusted. */
export async function inWorktree(
  name: string,
  origin: Place,
  caller: Caller,
  work: (place: Place, isTrusted: boolean) => Promise<Result>,
): Promise<Result> {
  const folder = worktreeOf(name, origin);
  if (resolvePath(folder, '.') !== folder) {
    throw new InputError(`${folder} is behind a link. A worktree needs a real folder.`);
  }
  const isNew = !existsSync(folder);
  if (isNew) await create(name, folder, origin);
  notice(caller, `The goal works in the worktree ${displayPath(origin.cwd, folder)}.`);

  const isTrusted = isNew && trustIn(waymarkHome(caller.env), origin.workspace).is === 'given';
  try {
    return await work(placeIn(folder, origin), isTrusted);
  } catch (error) {
    if (isNew && error instanceof InputError) await removeWorktree(origin.workspace, folder);
    throw error;
  }
}

async function create(name: string, folder: string, origin: Place): Promise<void> {
  const ignore = join(dirname(folder), '.gitignore');
  mkdirSync(dirname(folder), { recursive: true });
  if (!existsSync(ignore)) writeFileSync(ignore, '*\n', { flag: 'wx' });
  await addWorktree(origin.workspace, folder);
  // Git leaves the task's folder out where it is ignored.
  const notes = folderOf(name, origin);
  const copy = folderOf(name, placeIn(folder, origin));
  if (existsSync(notes)) cpSync(notes, copy, { recursive: true, force: false });
}
