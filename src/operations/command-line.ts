/** Writes the parts of a command that a person is to paste. */

import { singleQuoted } from '../machinery/shell-word.ts';

export function flags(name: string, values: readonly (string | undefined)[]): string[] {
  return values.flatMap((value) => (value === undefined ? [] : `--${name} ${quoted(value)}`));
}

/** For a POSIX shell, or on Windows for PowerShell. */
export function quoted(word: string): string {
  if (/^[\w./:-]+$/.test(word)) return word;
  // PowerShell ends a string at a curly quote too.
  if (process.platform === 'win32') return `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  return singleQuoted(word);
}
