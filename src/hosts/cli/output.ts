/** Writes straight to the descriptors: nothing is lost at exit, and no stream has to load. */

import { fstatSync, writeSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';

export const STDOUT = 1;
export const STDERR = 2;

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

export type Colour = keyof typeof CODES;
export type Paint = (colour: Colour, text: string) => string;

export function print(text: string): void {
  write(STDOUT, `${text}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves these raw, and a terminal or a reader of lines would act on them.
  print(JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029]/g, escaped));
}

/** For what is said beside the result: progress, notices and errors. */
export function tell(text: string): void {
  write(STDERR, `${text}\n`);
}

export function printError(message: string): void {
  tell(`${paintFor(STDERR)('red', 'error')}: ${harmless(message)}`);
}

/** Shows control characters instead of letting the terminal act on them. */
export function harmless(text: string): string {
  return text
    .replace(/\r\n/g, '\n')
    .replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped);
}

export function isTerminal(descriptor: number): boolean {
  try {
    return (
      fstatSync(descriptor).isCharacterDevice() &&
      process.getBuiltinModule('node:tty').isatty(descriptor)
    );
  } catch {
    return false;
  }
}

export function paintFor(descriptor: number): Paint {
  const { NO_COLOR, TERM } = process.env;
  if (NO_COLOR || TERM === 'dumb' || !isTerminal(descriptor)) return (_colour, text) => text;
  return (colour, text) => `\x1b[${CODES[colour]}m${text}\x1b[0m`;
}

export function write(descriptor: number, text: string): void {
  // A Windows console takes UTF-16, which only Node's own stream sends.
  if (process.platform === 'win32' && isTerminal(descriptor)) {
    (descriptor === STDOUT ? process.stdout : process.stderr).write(text);
    return;
  }
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // A reader that has gone, as after `| head`, is no reason to abandon the run.
      if (codeOf(error) !== 'EAGAIN') return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
