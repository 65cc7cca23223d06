/** Where git finds the programs that it runs. Read from its files, so it needs no git. */

import { basename, dirname, join, resolve } from 'node:path';
import { bothNames, entriesOf, inspect, textOf } from '../../machinery/disk.ts';
import { GENERATED } from '../../machinery/folders.ts';
import { isInside } from '../../machinery/paths.ts';
import { repositoryAt } from '../../machinery/repository.ts';
import { GIT_CONTROL_PATHS } from '../../machinery/sensitive-paths.ts';

/** Nested repositories are looked for in this many folders, the shallowest first. */
const MOST_FOLDERS = 5000;

const CONTROL_NAME =
  /(^|\/)\.git[. ]*($|\/(.+\/)?(hooks(\/|$)|(config|config\.worktree|commondir)$))/i;

/** What `git init`, `git clone` and a first commit set. None of these names a program. */
const PLAIN_SETTING =
  /^\s*(\[[^\]]+\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|url|fetch|remote|merge|name|email) = .*)?\s*$/i;

export function isPlainConfig(file: string): boolean {
  const lines = textOf(file).split('\n');
  return inspect(file)?.isFile() === true && lines.every((line) => PLAIN_SETTING.test(line));
}

/** Judges by the name alone, so it also holds in a repository that was never looked for. */
export function namesGitControl(path: string): boolean {
  return CONTROL_NAME.test(path);
}

/** The root, which may yet become a repository, and the top folders of those within it. */
export function findRepositories(root: string): string[] {
  const tops = new Set([root]);
  const folders = [root];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (name === '.git') tops.add(folder);
      else if (entry.isDirectory() && !GENERATED.has(name)) {
        if (folders.length < MOST_FOLDERS) folders.push(join(folder, name));
      }
    }
  }
  return [...tops];
}

/** Files and folders, which need not exist. */
export function gitControls(top: string, userHome: string): string[] {
  const dotGit = join(top, '.git');
  const { own, common } = repositoryAt(top);
  const inGit = [...new Set([own, common])].flatMap((folder) =>
    [...GIT_CONTROL_PATHS, 'commondir'].map((name) => join(folder, name)),
  );
  if (!inspect(dotGit)) return inGit;

  const configs = [
    join(userHome, '.gitconfig'),
    join(userHome, '.config', 'git', 'config'),
    join(common, 'config'),
    join(own, 'config.worktree'),
  ];
  const hookFolders = configs
    .flatMap((file) => hooksPathsIn(textOf(file)))
    .map((path) =>
      resolve(
        top,
        path.replace(/^~(?=\/)/, () => userHome),
      ),
    )
    // Husky's folder `_` only calls the scripts beside it.
    .map((folder) => (basename(folder) === '_' ? dirname(folder) : folder))
    .filter((folder) => !isInside(folder, top));
  return [...(own === dotGit ? [] : [dotGit]), ...inGit, ...hookFolders].flatMap(bothNames);
}

/** A value runs to a comment or the line's end, and may have quotes and escapes in it. */
function hooksPathsIn(config: string): string[] {
  const settings = config.matchAll(
    /^\s*(?:\[core\]\s*)?hookspath\s*=((?:"(?:\\.|[^"\\\n])*"|\\.|[^"\\#;\n])*)/gim,
  );
  return [...settings].map(([, value = '']) => value.trim().replace(/\\(.)|"/g, '$1'));
}
