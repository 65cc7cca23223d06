import type { Stats } from 'node:fs';

/**
 * A stamp is what `lstat` says of a file, as four numbers in a row of stamps. While it stays the
 * same, so does the content: unlike mtime, ctime can't be set back. Zeros match no file.
 */
const WIDTH = 4;

/** Milliseconds: more than one tick of any system's file clock. */
export const FINE_TICK = 50;

export function newStamps(count: number): Float64Array {
  return new Float64Array(count * WIDTH);
}

export function matches(stamps: Float64Array, index: number, stats: Stats): boolean {
  const at = index * WIDTH;
  return (
    stamps[at] === stats.ctimeMs &&
    stamps[at + 1] === stats.mtimeMs &&
    stamps[at + 2] === stats.size &&
    stamps[at + 3] === stats.ino
  );
}

export function sizeIn(stamps: Float64Array, index: number): number {
  return stamps[index * WIDTH + 2] ?? 0;
}

/** How coarse the file's clock may be. Whole seconds point to a file system such as FAT. */
function tickOf(stats: Stats): number {
  const isFat = stats.mtimeMs % 1000 === 0 && stats.ctimeMs % 10 === 0;
  return isFat || stats.ctimeMs % 1000 === 0 ? 2100 : FINE_TICK;
}

/** A file changed in the current tick could change again and keep its stamp. */
function isSettled(stats: Stats, now: number): boolean {
  const tick = tickOf(stats);
  return now - stats.ctimeMs > tick && Math.abs(now - stats.mtimeMs) > tick;
}

/** `now` is from before the `lstat`. An unsettled file gets no stamp, and so is read again. */
export function stamp(stamps: Float64Array, index: number, stats: Stats, now: number): void {
  const at = index * WIDTH;
  if (isSettled(stats, now)) stamps.set([stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino], at);
  else stamps.fill(0, at, at + WIDTH);
}
