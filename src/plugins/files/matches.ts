import type { Codec } from './codec.ts';
import { separatorOf } from './page.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
  /** Counted from 1. */
  readonly line: number;
}

/** The text with LF for each of its line ends. */
export function levelled(text: string): string {
  return text.replaceAll(separatorOf(text) === '\r' ? '\r' : '\r\n', '\n');
}

/** Every place where `wanted` stands, overlapping ones too. Its line ends match any of the file's. */
export function* matchesOf(units: string, wanted: string, codec: Codec): Generator<Span> {
  const needle = codec.encode(wanted.replaceAll('\r\n', '\n'));
  if (needle === undefined) return;
  const haystack = levelled(units);
  const startOf = positionsIn(units);
  const endOf = positionsIn(units);
  let boundary = 0;
  let line = 1;
  let lineEnd = haystack.indexOf('\n');
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    boundary = codec.align(haystack, boundary, at);
    if (boundary !== at) continue;
    for (; lineEnd >= 0 && lineEnd < at; lineEnd = haystack.indexOf('\n', lineEnd + 1)) line++;
    yield { start: startOf(at), end: endOf(at + needle.length), line };
  }
}

/** Maps rising positions in the levelled text back to the original, in one pass. */
function positionsIn(original: string): (position: number) => number {
  let dropped = 0;
  let next = original.indexOf('\r\n');
  return (position) => {
    for (; next >= 0 && next < position + dropped; next = original.indexOf('\r\n', next + 2)) {
      dropped++;
    }
    return position + dropped;
  };
}
