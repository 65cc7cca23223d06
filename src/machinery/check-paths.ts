/** The files that a check's command line names by a path. */

import { resolve } from 'node:path';

const WORD = /"[^"\n]*"|'[^'\n]*'|[^\s"'`;|&<>()=]+|>/g;
const BEFORE_OUTPUT =
  /^(>|tee|touch|rm|mkdir|-o|--?[\w-]*(out|output|outfile|xml|profile|report))$/;

export interface CheckPaths {
  /** Such as its script, or what it compares with. */
  readonly inputs: readonly string[];
  /** What it visibly writes. */
  readonly outputs: readonly string[];
}

export function pathsOfCheck(script: string, cwd: string, userHome: string): CheckPaths {
  const words = (script.match(WORD) ?? []).flatMap((word) =>
    // What is quoted may be one name, or a script for `sh -c`.
    /^["']/.test(word) ? [word.slice(1, -1), ...(word.slice(1, -1).match(WORD) ?? [])] : word,
  );
  const pathsIn = (some: readonly string[]): string[] =>
    some
      .filter((word) => word.includes('/'))
      .map((word) =>
        resolve(
          cwd,
          word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => userHome),
        ),
      );
  const operands = words.filter((word) => !/^-(a|p|f|rf)$/.test(word));
  const outputs = pathsIn(operands.filter((_, at) => BEFORE_OUTPUT.test(operands[at - 1] ?? '')));
  return { inputs: pathsIn(words).filter((path) => !outputs.includes(path)), outputs };
}
