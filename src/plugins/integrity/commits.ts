/** Putting a file back leaves git alone, so a refused change may live on in a commit. */

import type { RunContext } from '../../api.ts';
import { committedCaveat } from './wording.ts';

const KEY = 'integrity.committed';
const TIMEOUT = 30_000;
const IS_COMMITTED = 'git diff --quiet HEAD -- "$FILE"';
const LAST_CHANGE = 'git log -1 --format= --raw --no-color --no-abbrev -- "$FILE"';

/** Call it before the files are put back. Returns those that HEAD holds as they are now. */
export async function findCommitted(paths: readonly string[], run: RunContext): Promise<string[]> {
  const committed = { ...committedOf(run) };
  for (const path of paths) {
    const change = await askGit(`${IS_COMMITTED} && ${LAST_CHANGE}`, path, run);
    if (change) committed[path] = change;
  }
  await run.record(KEY, committed);
  return noteCommitted(run);
}

/** Makes the receipt name the refused changes that HEAD still holds, and returns their paths. */
export async function noteCommitted(run: RunContext): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, change] of Object.entries(committedOf(run))) {
    if ((await askGit(LAST_CHANGE, path, run)) === change) paths.push(path);
  }
  await run.caveat(KEY, paths.length > 0 ? committedCaveat(paths) : undefined);
  return paths;
}

/** Gives the modes and hashes of a change, which stay the same when its commit is amended. */
async function askGit(script: string, path: string, run: RunContext): Promise<string | undefined> {
  const { root: cwd, signal } = run;
  const env = { FILE: path, GIT_LITERAL_PATHSPECS: '1' };
  const { output } = await run.shell.run({ script, cwd, env, signal, timeout: TIMEOUT });
  return /^:\d[^\t]+/m.exec(output)?.[0];
}

function committedOf(run: RunContext): Record<string, string> {
  return (run.recall(KEY) ?? {}) as Record<string, string>;
}
