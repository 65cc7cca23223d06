import { CACHE_MARKS, type GitFiles, isIgnored, type Rules, SKIPPED_FOLDERS } from './ignores.ts';
import { isTired, rest } from './pace.ts';
import { child, isGitName, type Named } from './paths.ts';
import { isRestoreLeftover } from './restore.ts';

/** The names in one folder, sorted by what a snapshot does with them. */
export interface Listing extends GitFiles {
  /** The key of the rules that sorted them. */
  readonly rules: string;
  readonly files: string[];
  readonly folders: string[];
  readonly ignored: string[];
}

export function gitFilesAmong(entries: readonly Named[]): GitFiles {
  return {
    hasGit: entries.some(({ name }) => name === '.git'),
    hasGitignore: entries.some(({ name }) => name === '.gitignore'),
  };
}

export function isCache(entries: readonly Named[]): boolean {
  return entries.some(({ name }) => CACHE_MARKS.has(name));
}

export async function sortOut(
  folder: string,
  entries: readonly Named[],
  rules: Rules,
): Promise<Listing> {
  const listing: Listing = {
    ...gitFilesAmong(entries),
    rules: rules.key,
    files: [],
    folders: [],
    ignored: [],
  };
  for (const { name, isFolder } of entries) {
    if (isTired()) await rest();
    if (isGitName(name) || isRestoreLeftover(name)) continue;
    if (isFolder && SKIPPED_FOLDERS.has(name)) continue;
    if (isIgnored(rules, child(folder, name), isFolder)) listing.ignored.push(name);
    else if (isFolder) listing.folders.push(name);
    else listing.files.push(name);
  }
  return listing;
}
