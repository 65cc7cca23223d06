import { structuredPatch } from 'diff';
import { headOf } from '../../machinery/encoding.ts';
import { levelled } from './matches.ts';
import { countLines } from './page.ts';

const CONTEXT = 3;
const BOUNDED = { lines: 200, length: 300 };
export const WHOLE = { lines: Infinity, length: Infinity };
const COMPARED_LENGTH = 2_000_000;
const COMPARED_CHANGES = 400;
const STRIDE = 4096;

/** A unified diff for people, bounded in length and in the time that it takes. */
export function diffOf(name: string, oldText: string, newText: string, most = BOUNDED): string {
  const { before, after, skipped } = changedPart(levelled(oldText), levelled(newText));
  const lines =
    compared(before, after, skipped) ?? replacedWhole(before, after, skipped, most.lines);
  const shown = lines
    .slice(0, most.lines)
    .map((line) => (line.length > most.length ? `${headOf(line, most.length)}…` : line));
  if (lines.length > most.lines) shown.push(`… ${lines.length - most.lines} more lines`);
  return [`--- ${name}`, `+++ ${name}`, ...shown].join('\n');
}

/** Drops the lines that both texts begin and end with, except for some context. */
function changedPart(a: string, b: string): { before: string; after: string; skipped: number } {
  const shorter = Math.min(a.length, b.length);
  const prefix = sharedLength(shorter, (from, to) => a.slice(from, to) === b.slice(from, to));
  const tail = (text: string, from: number, to: number) =>
    text.slice(text.length - to, text.length - from);
  const suffix = sharedLength(
    shorter - prefix,
    (from, to) => tail(a, from, to) === tail(b, from, to),
  );

  let start = prefix;
  let end = a.length - suffix;
  for (let line = 0; line <= CONTEXT; line++) {
    start = start > 0 ? a.lastIndexOf('\n', start - 1) : -1;
    end = a.indexOf('\n', end) + 1 || a.length;
  }
  const head = a.slice(0, start + 1);
  return {
    before: a.slice(head.length, end),
    after: b.slice(head.length, end + b.length - a.length),
    skipped: countLines(head),
  };
}

function sharedLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const step of [STRIDE, 1]) {
    while (length + step <= most && isSame(length, length + step)) length += step;
  }
  return length;
}

function compared(before: string, after: string, skipped: number): string[] | undefined {
  if (before === '' || before.length + after.length > COMPARED_LENGTH) return undefined;
  const options = { context: CONTEXT, maxEditLength: COMPARED_CHANGES };
  return structuredPatch('', '', before, after, '', '', options)?.hunks.flatMap((hunk) => [
    header(hunk.oldStart + skipped, hunk.oldLines, hunk.newStart + skipped, hunk.newLines),
    ...hunk.lines,
  ]);
}

function replacedWhole(before: string, after: string, skipped: number, room: number): string[] {
  return [
    header(skipped + 1, countLines(before), skipped + 1, countLines(after)),
    ...marked('-', before, room),
    ...marked('+', after, room),
  ];
}

function marked(sign: string, text: string, room: number): string[] {
  const total = countLines(text);
  const lines = text.split('\n', Math.min(total, room / 2 - 2)).map((line) => sign + line);
  if (total > lines.length) lines.push(`… ${total - lines.length} more lines`);
  return lines;
}

/** An empty range is named by the line before it. */
function header(oldStart: number, oldLines: number, newStart: number, newLines: number): string {
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
}
