import type { Ended } from '../../core/ports.ts';
import { firstChars, lastChars } from '../../machinery/clip.ts';
import type { Secrets } from '../../machinery/secrets.ts';
import { Backlog } from './backlog.ts';
import { OutputFile } from './output-file.ts';
import { characterStart, plainText, utf16Of } from './plain-text.ts';

const SHOWN_HEAD = 4_000;
const SHOWN_TAIL = 12_000;
const SHOWN = SHOWN_HEAD + SHOWN_TAIL;
const FILE_HEAD = 4_000_000;
const FILE_TAIL = 250_000;
/** A longer line is settled in pieces. */
const LONGEST_LINE = 64 * 1024;
/** Text is made in small pieces, which die young and so don't grow the heap. */
const PIECE = 8 * 1024;
const NEWLINE = 0x0a;

/**
 * Turns a command's bytes into clean, masked text, in bounded memory. Whole lines are settled as
 * they come, until the file's head is full. From then on bytes only pass through the backlog,
 * so a flood costs a copy and no more.
 */
export class Capture {
  readonly #path: string;
  readonly #secrets: Secrets;
  readonly #backlog = new Backlog(FILE_TAIL);
  #file: OutputFile | undefined;
  #utf16: InstanceType<typeof TextDecoder> | undefined;
  #received = 0;
  /** Clean text that may be the start of a secret. */
  #held = '';
  /** Of the settled text: its size in bytes, its start and its end. */
  #size = 0;
  #head = '';
  #tail = '';

  constructor(path: string, secrets: Secrets) {
    this.#path = path;
    this.#secrets = secrets;
  }

  /** Makes the file now, rather than when the output grows large. */
  keepInFile(): void {
    this.#file = new OutputFile(this.#path);
  }

  /** Keeps no reference to the chunk. */
  write(chunk: Buffer): void {
    const encoding = this.#received === 0 ? utf16Of(chunk) : undefined;
    if (encoding) this.#utf16 = new TextDecoder(encoding);
    this.#received += chunk.length;
    const utf16 = this.#utf16?.decode(chunk, { stream: true });
    const bytes = utf16 === undefined ? chunk : Buffer.from(utf16);
    let at = 0;
    for (; at < bytes.length && Math.max(this.#received, this.#size) < FILE_HEAD; at += PIECE) {
      this.#backlog.push(bytes.subarray(at, at + PIECE));
      this.#settleLines();
    }
    this.#backlog.push(bytes.subarray(at));
  }

  /** The end of the output so far. */
  latest(count: number): string {
    const rest = this.#rest(SHOWN);
    return lastChars(this.#tail + this.#maskUnfinished(rest), count);
  }

  /** Brings the file up to date, for a reader who looks while the command runs. */
  sync(): void {
    this.#file?.endWith(this.#maskUnfinished(this.#rest(FILE_TAIL)));
  }

  /** The footnote goes at the end of the file. */
  finish(footnote = ''): Pick<Ended, 'output' | 'file'> {
    const { bytes, dropped } = this.#backlog;
    const sizeOfFlood = this.#size + dropped + bytes.length;
    this.#settle(this.#secrets.mask(this.#rest(FILE_TAIL)));
    const lineBreak = footnote && /[^\n]$/.test(this.#tail) ? '\n' : '';
    this.#file?.append(lineBreak + footnote);
    this.#file?.close();
    if (this.#size <= SHOWN) return { output: this.#head };

    const gap = leftOut((dropped > 0 ? sizeOfFlood : this.#size) - SHOWN);
    const output = firstBytes(this.#head, SHOWN_HEAD) + gap + lastBytes(this.#tail, SHOWN_TAIL);
    return this.#file && !this.#file.broken ? { output, file: this.#path } : { output };
  }

  #settleLines(): void {
    const { bytes } = this.#backlog;
    let end = bytes.lastIndexOf(NEWLINE) + 1;
    if (bytes.length - end > LONGEST_LINE) end = characterStart(bytes, bytes.length - 1);
    if (end === 0) return;
    const text = this.#held + plainText(this.#backlog.take(end));
    const safe = this.#secrets.safeLength(text);
    this.#held = text.slice(safe);
    this.#settle(this.#secrets.mask(text.slice(0, safe)));
  }

  #settle(text: string): void {
    const wasSmall = this.#size <= SHOWN;
    this.#size += Buffer.byteLength(text);
    if (wasSmall && this.#size > SHOWN && !this.#file) this.#spill();
    this.#file?.append(text);
    if (wasSmall) this.#head = firstChars(this.#head + text, SHOWN);
    this.#tail = lastChars(this.#tail + text, SHOWN);
  }

  #spill(): void {
    try {
      this.keepInFile();
      this.#file?.append(this.#head);
    } catch {
      // The model still gets the head and the tail.
    }
  }

  /** What is not settled yet, from at most `limit` bytes. It has still to be masked. */
  #rest(limit: number): string {
    const { bytes, dropped } = this.#backlog;
    const start = Math.max(0, bytes.length - limit);
    const text = plainText(bytes.subarray(start));
    if (dropped + start === 0) return this.#held + text;
    // The cut may have gone through a character or a secret, whose remains would not be known.
    const masked = this.#secrets.mask(text);
    const kept = lastChars(masked, masked.length - this.#secrets.longest() - 3);
    return leftOut(dropped + start + Buffer.byteLength(masked) - Buffer.byteLength(kept)) + kept;
  }

  #maskUnfinished(text: string): string {
    return this.#secrets.mask(text.slice(0, this.#secrets.safeLength(text)));
  }
}

function leftOut(bytes: number): string {
  return `\n[... ${bytes} bytes left out ...]\n`;
}

function firstBytes(text: string, count: number): string {
  const bytes = Buffer.from(text);
  return bytes.toString('utf8', 0, characterStart(bytes, count));
}

function lastBytes(text: string, count: number): string {
  const bytes = Buffer.from(text);
  return bytes.toString('utf8', characterStart(bytes, Math.max(0, bytes.length - count)));
}
