import { resolve } from 'node:path';
import { textOf } from './disk.ts';

/** Where a repository's files say that its folders are. They need not exist. */
export interface Repository {
  readonly top: string;
  /** Holds `HEAD` and the index. */
  readonly own: string;
  /** Holds `config`, `hooks` and `info/exclude`, which worktrees share. */
  readonly common: string;
}

/** In a submodule or a worktree, `.git` is a file that points elsewhere. */
export function repositoryAt(top: string): Repository {
  const pointer = /^gitdir: (.+)/.exec(textOf(`${top}/.git`))?.[1]?.trim();
  const own = resolve(top, pointer ?? '.git');
  return { top, own, common: resolve(own, textOf(`${own}/commondir`).trim()) };
}
