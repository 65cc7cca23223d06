/** Notices the folders with instructions of their own that a run has come to. */

import { relative, resolve } from 'node:path';
import type { RunContext, Touch } from '../../api.ts';
import { isInside } from '../../machinery/paths.ts';
import { ENTERED, enteredBy, foldersBelow, instructionFileIn } from './sources.ts';

const WORD = /"([^"\n]*)"|'([^'\n]*)'|((?:\\ |[^\s"'`;&|<>()=])+)/g;
/** A command may carry a whole file. */
const MOST_WORDS = 200;
const LONGEST_PATH = 1024;
/** What lies in these was not written for this project. */
const FOREIGN = /(^|[\\/])(node_modules|site-packages|\.git|\.agents[\\/]packs)([\\/]|$)/;

export async function enter(touches: readonly Touch[], run: RunContext): Promise<void> {
  const folders = touches
    .flatMap((touch) => pathsOf(touch, run.cwd))
    .filter((path) => path.length <= LONGEST_PATH && isInside(run.root, path))
    .flatMap((path) => foldersBelow(run.root, path));
  const known = enteredBy(run);
  const added = [...new Set(folders)]
    .filter((folder) => instructionFileIn(folder) && !isInside(folder, run.cwd))
    .map((folder) => relative(run.root, folder))
    .filter((folder) => !known.includes(folder) && !FOREIGN.test(folder));
  if (added.length > 0) await run.record(ENTERED, [...known, ...added]);
}

function pathsOf({ kind, target }: Touch, cwd: string): string[] {
  if (kind === 'send') return [];
  return kind === 'exec' ? pathsNamedBy(target, cwd) : [target];
}

/** Takes every word for a path. A wrong guess costs a look at a folder that isn't there. */
function pathsNamedBy(command: string, cwd: string): string[] {
  const paths: string[] = [];
  let folder = cwd;
  let previous = '';
  for (const [, double, single, bare = ''] of command.matchAll(WORD).take(MOST_WORDS)) {
    const word = double ?? single ?? bare.replaceAll('\\ ', ' ');
    // A `cd` may have ended with its subshell, so both folders count.
    paths.push(resolve(folder, word), resolve(cwd, word));
    if (previous === 'cd') folder = resolve(folder, word);
    previous = word;
  }
  return paths;
}
