/** Reads a program's arguments by the usual conventions. */

import { basename } from 'node:path';

export interface Arguments {
  readonly operands: readonly string[];
  /** Each option by itself, so `-rf` gives `-r` and `-f`. */
  readonly options: readonly (readonly [name: string, value?: string])[];
}

/** A table's row: names with spaces between them. */
export function names(text = ''): string[] {
  return text.split(/\s+/).filter(Boolean);
}

export function table<Row>(rows: Record<string, Row>): ReadonlyMap<string, Row> {
  return new Map(
    Object.entries(rows).flatMap(([keys, row]) => names(keys).map((key) => [key, row] as const)),
  );
}

/** `/usr/bin/Git.exe` is `git`, and `python3.12` is `python`. */
export function programOf(word = ''): string {
  return basename(word)
    .toLowerCase()
    .replace(/\.(exe|cmd)$/, '')
    .replace(/^(python|pip)[\d.]+$/, '$1');
}

/**
 * `valued` names the options that take a value. With `'leading'`, options end at the first operand,
 * as they do for a program that runs another or has subcommands.
 */
export function readArguments(
  words: readonly string[],
  valued = '',
  where: 'anywhere' | 'leading' = 'anywhere',
): Arguments {
  const takesValue = names(valued);
  const operands: string[] = [];
  const options: [string, string?][] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    if (word === '--') return { options, operands: operands.concat(words.slice(index + 1)) };
    if (!/^-./s.test(word)) {
      if (where === 'leading') return { options, operands: words.slice(index) };
      operands.push(word);
      continue;
    }
    for (const [name, attached] of optionsIn(word, takesValue)) {
      options.push([name, attached ?? (takesValue.includes(name) ? words[++index] : undefined)]);
    }
  }
  return { operands, options };
}

function optionsIn(word: string, takesValue: readonly string[]): [string, string?][] {
  if (word.startsWith('--')) {
    const equals = word.indexOf('=');
    return [equals < 0 ? [word] : [word.slice(0, equals), word.slice(equals + 1)]];
  }
  const options: [string, string?][] = [];
  for (let index = 1; index < word.length; index++) {
    const name = `-${word[index]}`;
    if (takesValue.includes(name)) return [...options, [name, word.slice(index + 1) || undefined]];
    options.push([name]);
  }
  return options;
}

export function has({ options }: Arguments, wanted?: string): boolean {
  const list = names(wanted);
  return options.some(([name]) => list.some((one) => isSpelling(name, one)));
}

export function valuesOf({ options }: Arguments, wanted?: string): string[] {
  const list = names(wanted);
  return options.flatMap(([name, value]) => (list.includes(name) && value ? [value] : []));
}

/** Git and GNU programs take a long option by its first letters. */
function isSpelling(given: string, option: string): boolean {
  return given === option || (given.length > 3 && option.startsWith(given));
}
