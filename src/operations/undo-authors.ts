/** Tells by file times whether a killed run made a change, or someone else did afterwards. */

import { basename, dirname, join } from 'node:path';
import type { BlindSpell } from '../core/file-history.ts';
import type { Change } from '../core/ports.ts';
import { inspect } from '../machinery/disk.ts';
import { BEAT, DYING, lastBeat } from '../machinery/pulse.ts';

export type Maker = 'run' | 'other' | 'unknown';

/** Milliseconds by which a file's time may lag behind the clock. */
const TICK = 10;

/** The change's `after` must be what is on the disk now. */
export function makerFinder(
  home: string,
  root: string,
  { began, lastEntry, calls }: BlindSpell,
): (change: Change) => Maker {
  const beat = lastBeat(home, root, began);
  const alive = Math.max(lastEntry, beat ?? 0) + BEAT;
  const dead = beat === undefined ? Number.POSITIVE_INFINITY : alive + DYING;
  const isDuring = (time: number): boolean => time >= began - TICK && time <= alive;

  return ({ path, before, after }) => {
    const stats = after === undefined ? undefined : inspect(join(root, path));
    // A folder's time tells only of the last thing that happened in it.
    if (!stats) return isDuring(folderTime(join(root, path))) ? 'run' : 'unknown';
    if (isDuring(stats.ctimeMs)) return 'run';
    // A file keeps its time when its folder is moved.
    if (stats.ctimeMs < began) return before === undefined ? 'unknown' : 'other';

    const mayBeBoth = isDuring(stats.birthtimeMs) || calls.includes(basename(path));
    return stats.ctimeMs <= dead || mayBeBoth ? 'unknown' : 'other';
  };
}

function folderTime(path: string): number {
  const folder = dirname(path);
  return inspect(folder)?.ctimeMs ?? (folder === path ? 0 : folderTime(folder));
}
