/** Reads the start of a file of any size and kind, and fits it to a number of tokens. */

import { closeSync, readSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Layout, tokensOf } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { decodeText, kindOf, openToRead, withLf } from '../../machinery/encoding.ts';

export interface Excerpt {
  readonly text: string;
  /** The first line that is not there in full. Absent where nothing was left out. */
  readonly nextLine?: number;
}

/** More than any excerpt can hold in any encoding, so a file that is longer is always marked. */
const MOST_BYTES = 512 * 1024;

export function locate(name: string, folder: string, { userHome }: Layout): string {
  if (/^~[\\/]/.test(name)) return join(userHome, name.slice(1));
  // On Windows, a mere look at //host/share would reach out to that host.
  return resolve(folder, name.replace(/^[\\/]{2,}/, '/'));
}

/** Throws for a pipe or a device, without opening it. */
export function startOf(path: string, most = MOST_BYTES): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`It is ${kindOf(stats)}, not a file.`);
  const bytes = Buffer.alloc(Math.min(stats.size, most));
  const file = openToRead(path);
  try {
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

export function asText(bytes: Buffer): string {
  const decoded = decodeText(bytes);
  if (!decoded) throw new Error('It is binary, not text.');
  return withLf(decoded.text);
}

/** Ends at a line's end, unless that would waste half of the room. */
export function excerptOf(text: string, tokens: number): Excerpt {
  if (tokensOf(text) <= tokens) return { text };
  let head = firstChars(text, tokens * 4);
  while (head && tokensOf(head) > tokens) head = firstChars(head, Math.floor(head.length * 0.95));
  const lineEnd = head.lastIndexOf('\n') + 1;
  if (lineEnd > head.length / 2) head = head.slice(0, lineEnd);
  return { text: head, nextLine: head.split('\n').length };
}
