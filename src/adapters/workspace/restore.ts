import {
  chmodSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { WorkspaceError } from './errors.ts';
import { child, inspect, isGitName, native, readFolder, slashed } from './paths.ts';
import { digest } from './store.ts';
import { LINK } from './versions.ts';

export interface Kept {
  readonly kind: string;
  readonly content: Uint8Array;
}

/** What a process that is killed halfway through a restore leaves behind. */
export function isRestoreLeftover(name: string): boolean {
  return name.startsWith('.waymark-restore-');
}

/** A reader sees the old file or the new one, never part of one. */
export function putFile(root: string, path: string, { kind, content }: Kept): void {
  const parents = parentsOf(root, path);
  const target = child(root, slashed(path));
  mkdirSync(native(root), { recursive: true });
  for (const parent of parents) {
    const stats = inspect(parent);
    if (!stats) mkdirSync(native(parent), { recursive: true });
    else if (!stats.isDirectory()) throw refusal(path, `${parent} is a file. Remove it first`);
  }
  const isFolder = inspect(target)?.isDirectory();
  if (isFolder && holdsFiles(target)) {
    throw refusal(path, 'a folder with files in it is in its place. Move that away first');
  }

  // Always the same name, so that a second attempt clears away what a killed one left.
  const name = `.waymark-restore-${digest(path).slice(0, 16)}`;
  const draft = native(child(dirname(target), name));
  try {
    rmSync(draft, { force: true });
    if (kind === LINK) symlinkSync(Buffer.from(content), draft);
    else {
      writeFileSync(draft, content, { flag: 'wx', mode: 0o600 });
      chmodSync(draft, Number.parseInt(kind, 8));
    }
    if (isFolder) removeEmptyFolders(target);
    renameSync(draft, native(target));
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Also removes the folders that this empties. */
export function removeFile(root: string, path: string): void {
  const parents = parentsOf(root, path);
  const target = child(root, slashed(path));
  const stats = inspect(target);
  if (stats === undefined || stats?.isDirectory()) return;
  unlinkSync(native(target));
  try {
    for (const parent of parents.reverse()) rmdirSync(native(parent));
  } catch {
    // The first folder that still holds something ends it.
  }
}

/** The folders between the root and a path, outermost first. Refuses a path that could escape. */
function parentsOf(root: string, path: string): string[] {
  const names = slashed(path).split('/');
  if (isAbsolute(path) || names.some((name) => ['', '.', '..'].includes(name))) {
    throw refusal(path, `it is not a plain path within ${root}`);
  }
  if (names.some(isGitName)) throw refusal(path, "it is one of git's own files");
  const parents: string[] = [];
  for (const name of names.slice(0, -1)) {
    const parent = child(parents.at(-1) ?? root, name);
    if (inspect(parent)?.isSymbolicLink()) {
      throw refusal(path, `${parent} is a link. Remove it first`);
    }
    parents.push(parent);
  }
  return parents;
}

function holdsFiles(folder: string): boolean {
  return readFolder(folder).some(
    ({ name, isFolder }) => !isFolder || holdsFiles(child(folder, name)),
  );
}

function removeEmptyFolders(folder: string): void {
  for (const { name } of readFolder(folder)) removeEmptyFolders(child(folder, name));
  rmdirSync(native(folder));
}

function refusal(path: string, reason: string): WorkspaceError {
  return new WorkspaceError('RESTORE_REFUSED', `Can't restore ${path}: ${reason}.`);
}
