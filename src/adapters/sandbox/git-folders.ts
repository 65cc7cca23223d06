import { dirname, join, resolve } from 'node:path';
import { entriesOf, realPathOf, statOf, textOf } from '../../machinery/disk.ts';
import { repositoryAt } from '../../machinery/repository.ts';
import { GIT_CONTROL_PATHS } from '../../machinery/sensitive-paths.ts';

/** Files that tell git where its other folders, and so its hooks, are. */
const POINTERS = ['commondir', 'gitdir'];

export interface GitFolders {
  /** What `git commit` writes to. */
  readonly folders: readonly string[];
  /** What in them makes git run a program. These paths need not exist. */
  readonly controls: readonly string[];
}

export function gitFoldersOf(workspace: string): GitFolders {
  const dotGit = nearestDotGit(workspace);
  if (!dotGit) return { folders: [], controls: [] };
  const isLinked = statOf(dotGit)?.isFile();
  const folders = isLinked ? linkedFolders(dotGit) : [dotGit];
  return { folders, controls: [...(isLinked ? [dotGit] : []), ...folders.flatMap(controlsIn)] };
}

function nearestDotGit(folder: string): string | undefined {
  const path = `${folder}/.git`;
  if (statOf(path)) return path;
  return folder === dirname(folder) ? undefined : nearestDotGit(dirname(folder));
}

/** A run can write a `.git` file, so the folder that it names counts only if that points back. */
function linkedFolders(dotGit: string): string[] {
  const tree = dirname(dotGit);
  const repository = repositoryAt(tree);
  const folder = realPathOf(repository.own);
  if (!folder) return [];
  const submodule = /^\s*worktree = (.+)/m.exec(textOf(`${folder}/config`))?.[1];
  if (follow(folder, submodule) === tree) return [folder];

  const common = dirname(dirname(folder));
  const isWorktree =
    follow(folder, textOf(`${folder}/gitdir`)) === dotGit &&
    realPathOf(repository.common) === common &&
    dirname(folder) === `${common}/worktrees` &&
    !folder.startsWith(`${tree}/`);
  return isWorktree ? [common] : [];
}

function follow(from: string, pointer = ''): string | undefined {
  return pointer.trim() ? realPathOf(resolve(from, pointer.trim())) : undefined;
}

function controlsIn(folder: string): string[] {
  const inner = ['modules', 'worktrees'].flatMap((name) => gitFoldersBelow(`${folder}/${name}`));
  const own = [...GIT_CONTROL_PATHS, ...POINTERS].map((name) => `${folder}/${name}`);
  return [...own, ...inner.flatMap(controlsIn)];
}

/** A submodule's name may hold slashes. */
function gitFoldersBelow(parent: string): string[] {
  if (!statOf(parent)) return [];
  return entriesOf(parent)
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(parent, entry.name))
    .flatMap((folder) => (statOf(`${folder}/HEAD`) ? [folder] : gitFoldersBelow(folder)));
}
