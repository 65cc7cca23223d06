/**
 * A killed process can't note when it died. So one that tracks a workspace keeps touching a file,
 * and removes it when it ends in good order. What is left tells its changes from later ones.
 */

import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

/** Milliseconds between two touches. */
export const BEAT = 50;

/** Milliseconds for which a command may outlast the last beat of its process. */
export const DYING = 500;

export function pulsesFolder(home: string): string {
  return join(home, 'snapshots', 'pulses');
}

/** Returns how to stop it. */
export function startPulse(home: string, root: string): () => void {
  const file = join(pulsesFolder(home), `${Date.now()}-${Math.random().toString(36).slice(2)}`);
  quietly(() => {
    mkdirSync(pulsesFolder(home), { recursive: true, mode: 0o700 });
    writeFileSync(file, root, { mode: 0o600 });
  });
  const beat = (): void => quietly(() => utimesSync(file, new Date(), new Date()));
  const timer = setInterval(beat, BEAT).unref();
  return () => {
    clearInterval(timer);
    quietly(() => rmSync(file));
  };
}

/** The last beat of the process that tracked `root` at a moment. Of several, the earliest. */
export function lastBeat(home: string, root: string, moment: number): number | undefined {
  const beats: number[] = [];
  for (const name of quietly(() => readdirSync(pulsesFolder(home))) ?? []) {
    const file = join(pulsesFolder(home), name);
    const beat = quietly(() => statSync(file).mtimeMs) ?? 0;
    const wasAlive = Number.parseInt(name, 10) <= moment && moment <= beat + 4 * BEAT;
    if (wasAlive && quietly(() => readFileSync(file, 'utf8')) === root) beats.push(beat);
  }
  return beats.length > 0 ? Math.min(...beats) : undefined;
}

/** Without a pulse an undo is only more careful, so no failure here may stop a run. */
function quietly<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
