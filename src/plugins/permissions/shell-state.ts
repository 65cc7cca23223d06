/** The folder and the variables of the shell, as far as they can be followed by reading. */

import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { names, readArguments } from './arguments.ts';
import { isKnown, UNKNOWN } from './wildcards.ts';
import type { Lookup } from './words.ts';

export interface Start {
  readonly cwd: string;
  /** The values of expressions such as `$HOME`. */
  readonly values: Readonly<Record<string, string>>;
}

const THIS_FOLDER = new Set(['$PWD', '$(pwd)', '`pwd`']);
const SETS_VARIABLES = new Set(names('read readarray mapfile getopts unset source . eval declare'));

export function folderAt(cwd: string, path: string): string {
  if (!isKnown(path) || (!isKnown(cwd) && !isAbsolute(path))) return UNKNOWN;
  return isAbsolute(path) ? resolve(path) : resolve(cwd, path);
}

export class ShellState {
  cwd: string;
  readonly #line: string;
  readonly #values: Map<string, string>;
  readonly #earlierFolders: string[] = [];

  constructor(line: string, { cwd, values }: Start) {
    this.cwd = cwd;
    this.#line = line;
    this.#values = new Map(Object.entries(values));
  }

  readonly lookup: Lookup = (expression) =>
    THIS_FOLDER.has(expression) ? this.cwd : (this.#values.get(expression) ?? UNKNOWN);

  /** The value counts only if the line has no other place that could set the variable. */
  learn(name: string, value: string): void {
    const settings = this.#line.match(new RegExp(`(?<![\\w$/.]|\\$\\{)${name}\\b`, 'g'));
    if (settings?.length === 1 && !this.#line.includes('IFS')) this.#values.set(`$${name}`, value);
  }

  forget(name: string): void {
    this.#values.delete(`$${name}`);
  }

  /** Keeps up with a builtin. `isFirst` says that nothing has run before it. */
  follow(words: readonly string[], isFirst: boolean): void {
    const [name = '', ...rest] = /^(builtin|command)$/.test(words[0] ?? '')
      ? words.slice(1)
      : words;
    if (SETS_VARIABLES.has(name)) {
      for (const key of this.#values.keys()) if (key !== '$HOME') this.#values.delete(key);
    }
    if (name !== 'cd' && name !== 'pushd' && name !== 'popd') return;

    const [target = this.lookup('$HOME')] = readArguments(rest).operands;
    if (name === 'popd' || target === '-') {
      this.cwd = this.#earlierFolders.pop() ?? UNKNOWN;
      return;
    }
    const folder = /[*?]/.test(target) ? UNKNOWN : folderAt(this.cwd, target);
    // With nothing before it that could make the folder, this `cd` fails and the line goes on here.
    if (isFirst && isKnown(folder) && !existsSync(folder)) return;
    this.#earlierFolders.push(this.cwd);
    this.cwd = folder;
  }
}
