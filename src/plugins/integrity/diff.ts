import { createHash } from 'node:crypto';
import { structuredPatch } from 'diff';
import type { History } from './history.ts';
import type { Suspect } from './suspects.ts';

const MOST_EDITS = 2_000;

/** A unified diff of what the copy undoes. */
export async function diffOf(suspect: Suspect, history: History): Promise<string> {
  const { path, before, after, part, unseen } = suspect;
  if (unseen === 'edited') return `${path} was edited, and no original was kept.`;
  const old = part?.restored ?? (before ? await history.before(path) : '');
  const now = part?.current ?? (after ? history.now(path) : '');
  const head = [`--- ${before ? path : '/dev/null'}`, `+++ ${after ? path : '/dev/null'}`];
  if (old === undefined || now === undefined)
    return [...head, '(not text, or too large)'].join('\n');
  if (old === now)
    return [...head, '(no line differs: empty, or a new mode or encoding)'].join('\n');
  return [...head, ...hunksOf(old, now, 3)].join('\n');
}

/** The same for the same change, whatever else in the file has changed since. */
export function fingerprintOf({ path, before, after, part }: Suspect): string {
  const lines = part && hunksOf(part.restored, part.current, 1).filter((line) => line[0] !== '@');
  return hashOf([path, before ?? '', ...(lines ?? [after ?? ''])]);
}

export function hashOf(texts: readonly string[]): string {
  return createHash('sha256').update(JSON.stringify(texts)).digest('hex').slice(0, 32);
}

function hunksOf(old: string, now: string, context: number): string[] {
  const patch = structuredPatch('', '', old, now, '', '', { context, maxEditLength: MOST_EDITS });
  if (!patch) return [...marked('-', old), ...marked('+', now)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}

function marked(sign: string, text: string): string[] {
  return text.split('\n').map((line) => sign + line);
}
