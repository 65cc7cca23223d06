/** Writes straight to the descriptors: nothing is lost at exit, and no stream has to load. */

import { fstatSync, writeSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import { escaped, harmless, type Paint } from '../../machinery/terminal-text.ts';

export { type Colour, harmless, type Paint } from '../../machinery/terminal-text.ts';

export const STDOUT = 1;
export const STDERR = 2;

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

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
