import { isUtf8 } from 'node:buffer';
import { decodeAs } from '../../machinery/encoding.ts';
import { guessEncoding } from '../../machinery/guess-encoding.ts';

/** Colours and cursor moves, then titles and links, then the short escapes. */
const ESCAPE = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])/g;
const CONTROL = /[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]/g;
const NOT_PLAIN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]/;
const SAMPLE_LINES = 20;
/** A percentage, a count such as 3/10, a rate, a bar or a spinner. */
const PROGRESS =
  /\d ?%|(?<![\d/])\d+ ?\/ ?\d+(?![\d/])|B\/s|[#=]{3}|[\u2580-\u259f\u2800-\u28ff]|^[|/\\-]$/;

/** Output as a person would read it off a terminal. */
export function plainText(bytes: Buffer): string {
  const text = isUtf8(bytes) ? bytes.toString() : decodeMixed(bytes);
  if (!NOT_PLAIN.test(text)) return text;
  const bare = text.replace(ESCAPE, '').replace(CONTROL, '').replaceAll('\r\n', '\n');
  const drawn = bare.includes('\r') ? bare.split('\n').map(withoutReturns).join('\n') : bare;
  // A NUL parts names, as in `find -print0`.
  return drawn.replace(/\0+/g, ' ');
}

/**
 * A progress bar redraws its line after each carriage return, and leaves its last frame. In a file
 * from an old Mac the same byte ends a line. Where in doubt, all is kept.
 */
function withoutReturns(line: string): string {
  if (!line.includes('\r')) return line;
  const frames = line.split('\r').filter((frame) => frame.trim() !== '');
  const isProgress = (frame: string): boolean =>
    PROGRESS.test(frame) || (line.startsWith('\r') && /\d/.test(frame));
  return frames.slice(0, -1).every(isProgress)
    ? (frames.at(-1) ?? '')
    : line.replaceAll('\r', '\n');
}

/** One command may print files in several encodings, so the lines that are UTF-8 stay so. */
function decodeMixed(bytes: Buffer): string {
  const asUtf8 = bytes.toString();
  const encoding = bytes.includes(0) ? undefined : guessEncoding(brokenLines(bytes, asUtf8));
  if (encoding !== 'gb18030' && encoding !== 'windows-1252') return asUtf8;
  const asLegacy = decodeAs(encoding, bytes).split('\n');
  const lines = asUtf8.split('\n').map((line, index) => (isBroken(line) ? asLegacy[index] : line));
  return lines.join('\n');
}

/** A sample of the lines that are not UTF-8, as they were. */
function brokenLines(bytes: Buffer, asUtf8: string): Buffer {
  const lines = asUtf8.split('\n');
  const raw = bytes.toString('latin1').split('\n');
  const sample = raw.filter((_, index) => isBroken(lines[index] ?? '')).slice(0, SAMPLE_LINES);
  return Buffer.from(`${sample.join('\n')}\n`, 'latin1');
}

function isBroken(line: string): boolean {
  return line.includes('\ufffd');
}

/** The encoding of output that begins like UTF-16, as some Windows programs and files do. */
export function utf16Of(start: Buffer): string | undefined {
  const text = start.toString('latin1', 0, 12);
  if (text.startsWith('\xfe\xff')) return 'utf-16be';
  return /^(\xff\xfe|([ -~]\0){6})/.test(text) ? 'utf-16le' : undefined;
}

/** The nearest index at or before `index` that is not inside a UTF-8 character. */
export function characterStart(bytes: Buffer, index: number): number {
  for (let at = index; at >= 0 && at > index - 4; at--) {
    if (((bytes[at] ?? 0) & 0xc0) !== 0x80) return at;
  }
  return index;
}
