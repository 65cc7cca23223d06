import { diffArrays } from 'diff';
import { separatorOf } from './page.ts';

const BARE_LF = /(?<!\r)\n/g;
const MAX_ALIGNED_CHANGES = 1000;

/** The end of the line that `index` is on, or of the line before where that has none. */
export function lineEndAt(text: string, index: number): string {
  let at = text.indexOf('\n', index);
  if (at < 0) at = text.lastIndexOf('\n');
  if (at < 0) return separatorOf(text);
  return text[at - 1] === '\r' ? '\r\n' : '\n';
}

/**
 * Gives each bare LF of `after` the line end of `before`, or `usual` where that has none. Where
 * they are mixed, a line that stays keeps its own, and a new one follows the line that it replaces.
 */
export function keepLineEnds(before: string, after: string, usual: string): string {
  if (!before.includes('\r\n')) return after.replace(BARE_LF, usual);
  if (before.search(BARE_LF) < 0) return after.replace(BARE_LF, '\r\n');

  const oldEnds = before.match(/\r?\n/g) ?? [];
  const origins = originsOf(before.split(/\r?\n/), after.split(/\r?\n/));
  let line = 0;
  return after.replace(/\r?\n/g, (given) => {
    const kept = oldEnds[origins?.[line] ?? line] ?? oldEnds.at(-1) ?? usual;
    line++;
    return given === '\n' ? kept : given;
  });
}

/** For each new line, the index of the old one that it continues, replaces or comes before. */
function originsOf(oldLines: string[], newLines: string[]): number[] | undefined {
  const changes = diffArrays(oldLines, newLines, { maxEditLength: MAX_ALIGNED_CHANGES });
  if (!changes) return undefined;
  const origins: number[] = [];
  let position = 0;
  let replaced = 0;
  for (const { added, removed, count } of changes) {
    for (let i = 0; i < count && !removed; i++) {
      const offset = added ? Math.min(i, Math.max(0, replaced - 1)) - replaced : i;
      origins.push(position + offset);
    }
    if (!added) position += count;
    replaced = removed ? count : 0;
  }
  return origins;
}
