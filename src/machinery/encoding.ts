import { closeSync, constants, openSync, readFileSync, type Stats, statSync } from 'node:fs';
import { type Encoding, guessEncoding } from './guess-encoding.ts';

export type { Encoding };

export interface TextFormat {
  readonly encoding: Encoding;
  /** The length of the byte order mark in bytes, or 0. */
  readonly bom: number;
}

export interface DecodedText extends TextFormat {
  /** Without the byte order mark, and with the line ends as they were. */
  readonly text: string;
}

const MEGABYTE = 1024 * 1024;

/** Gives `undefined` for bytes that are not text. */
export function detectFormat(bytes: Uint8Array): TextFormat | undefined {
  const [first, second, third, fourth] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return { encoding: 'utf-8', bom: 3 };
  if (first === 0xfe && second === 0xff) return { encoding: 'utf-16be', bom: 2 };
  if (first === 0xff && second === 0xfe) {
    const isUtf32 = third === 0 && fourth === 0;
    return isUtf32 ? undefined : { encoding: 'utf-16le', bom: 2 };
  }
  const encoding = guessEncoding(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  return encoding && { encoding, bom: 0 };
}

/** Invalid bytes become U+FFFD. */
export function decodeAs(encoding: Encoding, bytes: Uint8Array): string {
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  if (encoding !== 'windows-1252') return decoder.decode(bytes);
  // Unless it streams, some versions of Node read this as Latin-1 and lose the euro and the quotes.
  return decoder.decode(bytes, { stream: true });
}

/** Gives `undefined` for bytes that are not text. */
export function decodeText(bytes: Uint8Array): DecodedText | undefined {
  const format = detectFormat(bytes);
  return format && { ...format, text: decodeAs(format.encoding, bytes.subarray(format.bom)) };
}

export function withLf(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** What stands at a path in place of a file, in words. */
export function kindOf(stats: Stats): string {
  if (stats.isDirectory()) return 'a folder';
  if (stats.isFIFO()) return 'a pipe';
  return stats.isSocket() ? 'a socket' : 'a device';
}

/** Never waits, even if a pipe has just taken the file's place. */
export function openToRead(path: string): number {
  return openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
}

/** The one reader of files that users write: any common encoding, with LF for every line end. */
export function readUserText(path: string, maxBytes = 16 * MEGABYTE): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${path} is ${kindOf(stats)}, not a text file.`);
  if (stats.size > maxBytes) {
    throw new Error(`${path} is larger than the limit of ${sizeInWords(maxBytes)}.`);
  }
  const file = openToRead(path);
  try {
    const decoded = decodeText(readFileSync(file));
    if (!decoded) throw new Error(`${path} is binary, not a text file. Save it as UTF-8.`);
    return withLf(decoded.text);
  } finally {
    closeSync(file);
  }
}

export function sizeInWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  if (bytes < MEGABYTE) return `${Math.round(bytes / 1024)} KB`;
  return `${Number((bytes / MEGABYTE).toFixed(1))} MB`;
}

/** At most `length` UTF-16 units, never ending in half a character. */
export function headOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}
