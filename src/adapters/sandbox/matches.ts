import { resolve } from 'node:path';
import { entriesOf, existing, statOf } from '../../machinery/disk.ts';
import { CACHES } from '../../machinery/folders.ts';
import { atAnyDepth, matchBroadly, splitGlob } from '../../machinery/globs.ts';

/** A search ends here, having seen the shallowest files. */
const MOST_ENTRIES = 200_000;
/** Wildcards don't lead into these. They do into such as `.terraform`, which can hold secrets. */
const UNSEARCHED = new Set([...CACHES, '.git', 'node_modules', '.venv']);

export interface Matches {
  readonly files: readonly string[];
  /** The topmost folders in which everything matches. */
  readonly folders: readonly string[];
}

/** What exists now of the paths that restricting globs name. */
export function findMatches(globs: readonly string[], cwd: string): Matches {
  const matches = matchBroadly(globs, cwd);
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const hasExceptions = wanted.length < globs.length;
  const starts = existing(
    wanted.flatMap((glob) => [splitGlob(atAnyDepth(glob), cwd).base, resolve(cwd, glob)]),
  );

  const files = new Set(starts.filter((path) => !statOf(path)?.isDirectory() && matches(path)));
  const folders: string[] = [];
  const queue = new Set(starts.filter((path) => statOf(path)?.isDirectory()));
  let seen = 0;
  for (const folder of queue) {
    const isWhole = !hasExceptions && matches(folder) && matches(`${folder}/\u0001`);
    if (isWhole && !folders.some((top) => folder.startsWith(`${top}/`))) folders.push(folder);
    for (const entry of entriesOf(folder)) {
      const path = `${folder}/${entry.name}`;
      if (!entry.isDirectory()) {
        if (isWhole || matches(path)) files.add(path);
      } else if (!UNSEARCHED.has(entry.name)) queue.add(path);
      seen++;
    }
    if (seen > MOST_ENTRIES) break;
  }
  return { files: [...files], folders };
}

/** The same files in the fewest paths. */
export function condensed({ files, folders }: Matches): string[] {
  const isLoose = (file: string): boolean => !folders.some((top) => file.startsWith(`${top}/`));
  return [...folders, ...files.filter(isLoose)];
}
