/** The one gate that every instruction file, import and mapped document passes. */

import { realpathSync } from 'node:fs';
import type { Layout, RunContext } from '../../api.ts';
import { displayPath, isInside, resolvePath } from '../../machinery/paths.ts';
import { looksSecret } from '../../machinery/sensitive-paths.ts';
import type { Source } from './sources.ts';

/** Returns the real path, or throws with the reason for refusing it. */
export function admit({ kind, path, root }: Source, run: RunContext, { home }: Layout): string {
  const real = realpathSync.native(path);
  if (kind === 'user') {
    // The model may not read Waymark's home, but the user's instructions may lie there.
    if (/\.md$/i.test(real) && isInside(resolvePath(run.root, home), real)) return real;
  } else if (!isInside(root ? resolvePath('/', root) : run.root, real)) {
    throw new Error(`It leads outside ${root ?? 'the workspace'}.`);
  }
  if (looksSecret(displayPath(run.root, real))) throw new Error('It may hold credentials.');
  if (!run.mayRead(real)) throw new Error('The run may not read it.');
  return real;
}
