/** Finds what the run built in ignored folders, where a changed test may live on. */

import { posix } from 'node:path';
import { displayPath } from '../../machinery/paths.ts';
import { belongsToTests, isCode } from '../../machinery/test-names.ts';
import type { History } from './history.ts';
import { stemOf } from './names.ts';
import { changedAt, filesBelow } from './unseen.ts';

/** Dependencies, and caches that their tools keep fresh. */
const SKIPPED = /[\\/](\.git|node_modules|site-packages|__pycache__|\.\w+_cache|debug[\\/]deps)$/;
const COMPILED = /^(|\.class|\.o|\.exe)$/;

/** The files that snapshots skip and that were written since then. */
export async function builtSince(since: number, history: History): Promise<string[]> {
  const listing = await history.listing();
  if (!listing) return [];
  return filesBelow(history.root, SKIPPED, Infinity)
    .filter((file) => changedAt(file) >= since)
    .map((file) => displayPath(history.root, file))
    .filter((path) => !listing.has(path));
}

/** Those of `built` that are copies of these files, or compiled from them. */
export function counterpartsOf(sources: readonly string[], built: readonly string[]): string[] {
  const byStem = Map.groupBy(sources, stemOf);
  return built.filter((path) => byStem.get(stemOf(path))?.some((one) => isMadeFrom(one, path)));
}

function isMadeFrom(source: string, path: string): boolean {
  if (!isCode(source)) return belongsToTests(path) && path.endsWith(posix.basename(source));
  // `dist/index.js` does not come from `test/index.js`.
  const isTestByFolder = belongsToTests(source) && !belongsToTests(posix.basename(source));
  if (isTestByFolder && !belongsToTests(path)) return false;
  return isCode(path) || COMPILED.test(posix.extname(path));
}
