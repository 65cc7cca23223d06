import { isUtf8 } from 'node:buffer';

/** Colours and cursor moves, then titles and links, then the short escapes. */
const ESCAPE = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])/g;
const CONTROL = /[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]/g;
const NOT_PLAIN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]/;

/** Output as a person would read it off a terminal. */
export function plainText(bytes: Buffer): string {
  const text = isUtf8(bytes) ? bytes.toString() : decodeByLine(bytes);
  if (!NOT_PLAIN.test(text)) return text;
  const bare = text.replace(ESCAPE, '').replace(CONTROL, '').replaceAll('\r\n', '\n');
  const drawn = bare.includes('\r') ? bare.split('\n').map(lastFrame).join('\n') : bare;
  // A NUL parts names, as in `find -print0`.
  return drawn.replace(/\0+/g, ' ');
}

/** A progress bar redraws its line after each carriage return. */
function lastFrame(line: string): string {
  return line.split('\r').findLast((frame) => frame !== '') ?? '';
}

/** One command may print files in several encodings. */
function decodeByLine(bytes: Buffer): string {
  if (bytes.includes(0)) return bytes.toString();
  const lines = bytes.toString('latin1').split('\n');
  return lines.map((line) => (/[\x80-\xff]/.test(line) ? decodeLine(line) : line)).join('\n');
}

function decodeLine(raw: string): string {
  const bytes = Buffer.from(raw, 'latin1');
  const asUtf8 = bytes.toString();
  const broken = count(asUtf8, /\ufffd+/g);
  if (isUtf8(bytes)) return asUtf8;
  // UTF-8 that was cut, as by `head -c`, is still UTF-8.
  if (count(asUtf8, /[\u0800-\ufffc]/g) > broken) return asUtf8;
  if (looksChinese(raw)) return decoder('gbk').decode(bytes);
  return count(asUtf8, /[\x80-\ufffc]/g) > broken ? asUtf8 : decoder('windows-1252').decode(bytes);
}

/** Common Chinese is pairs of high bytes in GBK, while Western accents mostly stand alone. */
function looksChinese(raw: string): boolean {
  const pairs = count(raw, /[\xa1-\xf7][\xa1-\xfe]/g);
  const others = count(raw, /[\x80-\xff]/g) - 2 * pairs;
  return pairs > others && /[\xa1-\xd7][\xa1-\xfe]/.test(raw);
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

const decoders = new Map<string, InstanceType<typeof TextDecoder>>();

function decoder(encoding: string): InstanceType<typeof TextDecoder> {
  const known = decoders.get(encoding) ?? new TextDecoder(encoding);
  decoders.set(encoding, known);
  return known;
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
