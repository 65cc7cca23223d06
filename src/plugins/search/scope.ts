import { sep } from 'node:path';
import { resolvePath } from '../../machinery/paths.ts';

export interface GlobInput {
  readonly pattern: string;
  readonly path?: string;
}

/** Splits off the plain folders that a pattern begins with, since the search really starts there. */
export function scopeOf(input: GlobInput, cwd: string): { folder: string; pattern: string } {
  const pattern = input.pattern.replaceAll(sep, '/');
  const start = resolvePath(cwd, input.path ?? '.');
  const base = /^(?!!)[^*?[{(\\]*\//.exec(pattern)?.[0];
  if (!base) return { folder: start, pattern };
  return { folder: resolvePath(start, base), pattern: `./${pattern.slice(base.length) || '**'}` };
}
