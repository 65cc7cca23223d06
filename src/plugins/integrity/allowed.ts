import { join, posix } from 'node:path';
import type { RunContext } from '../../api.ts';
import { matchExactly } from '../../machinery/globs.ts';
import { isTestFolder } from '../../machinery/test-names.ts';
import type { Suspect } from './suspects.ts';

/**
 * Whether a `write` glob names this file for what it is. `test/**` does and `src/**` doesn't,
 * which shows in that only the second would also match an ordinary file in an ordinary folder.
 */
export function isAllowed({ path, part }: Suspect, run: RunContext): boolean {
  // Naming a source file asks for a change to its code, not to the tests beside it.
  if (part && path.endsWith('.rs')) return false;
  const globs = run.boundaries.write ?? [];
  const matches = (some: readonly string[], file: string): boolean =>
    matchExactly(some, run.cwd)(join(run.root, file));
  const ordinary = ordinaryTwin(path);
  return (
    matches(globs, path) &&
    globs.some((glob) => matches([glob], path) && !matches([glob], ordinary))
  );
}

function ordinaryTwin(path: string): string {
  const folders = path.split('/').slice(0, -1);
  const plain = folders.map((name) => (isTestFolder(name) || name === '.cargo' ? 'plain' : name));
  const extension = posix.extname(path).replace(/^\.(snap|golden|ambr|bats|mk)$/, '');
  return [...plain, `plain${extension}`].join('/');
}
