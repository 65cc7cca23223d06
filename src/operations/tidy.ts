import { statSync } from 'node:fs';
import { join } from 'node:path';

/** Milliseconds between two sweeps. */
const INTERVAL = 6 * 60 * 60_000;

/** Keeps Waymark's home within its size. Mostly this is one `stat`, and it never fails. */
export async function tidyHome(home: string): Promise<void> {
  try {
    const mark = join(home, 'tidied');
    const last = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - last) < INTERVAL) return;
    await (await import('./tidy-sweep.ts')).sweepHome(home, mark);
  } catch {
    // What is left is met again by the next sweep.
  }
}
