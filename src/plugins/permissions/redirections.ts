import type { Redirection } from 'unbash';
import { UNKNOWN } from './wildcards.ts';
import { isGlob, type Lookup, textOf, valueOf } from './words.ts';

export interface Redirected {
  readonly inputs: string[];
  readonly outputs: string[];
  /** Those of the files that are written as globs. */
  readonly globs: string[];
}

export function filesOf(redirects: readonly Redirection[], lookup: Lookup): Redirected {
  const files: Redirected = { inputs: [], outputs: [], globs: [] };
  for (const redirect of redirects) {
    if (redirect.type !== 'Redirect' || !redirect.target) continue;
    const { operator, target } = redirect;
    const file = valueOf(target, lookup);
    if (operator.endsWith('&') && /^(\d+-?|-)$/.test(file)) continue;
    if (isGlob(target)) files.globs.push(file);
    if (operator.includes('<')) files.inputs.push(file);
    if (operator.includes('>')) files.outputs.push(file);
  }
  return files;
}

/** The text that the redirections put on standard input, if any of them does. */
export function inputOf(redirects: readonly Redirection[], lookup: Lookup): string | undefined {
  const last = redirects.findLast(({ operator }) => operator.startsWith('<'));
  if (!last) return undefined;
  if (last.type === 'HereDoc') {
    return last.body.parts ? textOf(last.body.parts, lookup) : last.body.text;
  }
  return last.type === 'HereString' && last.target ? valueOf(last.target, lookup) : UNKNOWN;
}
