import { headOf } from '../../machinery/encoding.ts';

const PAGE_BYTES = 30_000;
const LINE_LENGTH = 2000;

export interface Range {
  /** The first line, counted from 1. */
  readonly offset: number;
  readonly limit: number;
}

export interface Page {
  /** Numbered and cut. */
  readonly lines: readonly string[];
  /** How many lines there are in all. Unknown where the page ends before the text does. */
  readonly total: number | undefined;
}

export function numbered(number: number, start: string, length = start.length): string {
  if (length <= LINE_LENGTH) return `${number}\t${start}`;
  return `${number}\t${headOf(start, LINE_LENGTH)}… [cut: the line has ${length} characters]`;
}

/** A lone CR ends lines only in a text without LF. Elsewhere it is a progress bar's. */
export function separatorOf(text: string): '\n' | '\r' {
  return !text.includes('\n') && /\r(?!$)/.test(text) ? '\r' : '\n';
}

/** Holds no more than the page and one chunk, however long the text or a line of it is. */
export async function pageOf(
  chunks: Iterable<string> | AsyncIterable<string>,
  { offset, limit }: Range,
): Promise<Page> {
  const lines: string[] = [];
  let separator: string | undefined;
  let number = 1;
  let bytes = 0;
  let start = '';
  let length = 0;
  let endsInCr = false;

  /** Whether the line was taken, or lies before the page. */
  function finishLine(): boolean {
    if (number >= offset) {
      if (endsInCr) length--;
      const line = numbered(number, start.slice(0, length), length);
      bytes += Buffer.byteLength(line) + 1;
      if (bytes > PAGE_BYTES) return false;
      lines.push(line);
    }
    number++;
    start = '';
    length = 0;
    endsInCr = false;
    return true;
  }

  for await (const chunk of chunks) {
    separator ??= separatorOf(chunk);
    for (let from = 0; from < chunk.length; ) {
      if (lines.length === limit) return { lines, total: undefined };
      const found = chunk.indexOf(separator, from);
      const to = found < 0 ? chunk.length : found;
      if (number >= offset && start.length < LINE_LENGTH) start += chunk.slice(from, to);
      if (to > from) endsInCr = chunk[to - 1] === '\r';
      length += to - from;
      from = to + 1;
      if (found >= 0 && !finishLine()) return { lines, total: undefined };
    }
  }
  const isWhole = length === 0 || finishLine();
  return { lines, total: isWhole ? number - 1 : undefined };
}

export function countLines(text: string): number {
  const separator = separatorOf(text);
  let count = text === '' || text.endsWith(separator) ? 0 : 1;
  for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + 1)) count++;
  return count;
}
