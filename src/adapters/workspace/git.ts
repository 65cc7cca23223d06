import type { Repository } from '../../machinery/repository.ts';
import { MB } from './options.ts';
import { below, child, decodeName, inspect } from './paths.ts';
import { matches, newStamps, stamp } from './stamps.ts';
import { readPlainFile } from './versions.ts';

/** Git's files are only ever read, and one that can't be read counts as absent. */
function readBytes(path: string): Buffer | undefined {
  try {
    return readPlainFile(path, 256 * MB)?.content;
  } catch {
    return undefined;
  }
}

export function readText(path: string): string {
  return readBytes(path)?.toString() ?? '';
}

/** Tells which files git tracks, reading each index again only when it has changed. */
export class GitIndexes {
  readonly #read = new Map<string, { stamps: Float64Array; paths: string[] }>();

  /** The tracked files at or under the given absolute paths. */
  trackedAmong(repository: Repository, paths: readonly string[]): string[] {
    const tracked = this.#pathsOf(repository);
    return paths.flatMap((absolute) => {
      const path = below(repository.top, absolute) ?? '';
      // '0' is the character after '/'.
      const found = tracked.slice(firstFrom(tracked, `${path}/`), firstFrom(tracked, `${path}0`));
      if (tracked[firstFrom(tracked, path)] === path) found.push(path);
      return found.map((file) => child(repository.top, file));
    });
  }

  #pathsOf({ own, common }: Repository): string[] {
    const index = `${own}/index`;
    const now = Date.now();
    const stats = inspect(index);
    if (!stats) return [];
    const known = this.#read.get(index);
    if (known && matches(known.stamps, 0, stats)) return known.paths;

    const hashSize = /objectformat\s*=\s*sha256/i.test(readText(`${common}/config`)) ? 32 : 20;
    const paths = parseIndex(readBytes(index) ?? Buffer.alloc(0), hashSize).sort();
    const stamps = newStamps(1);
    stamp(stamps, 0, stats, now);
    this.#read.set(index, { stamps, paths });
    return paths;
  }
}

function firstFrom(sorted: readonly string[], text: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? '') < text) low = middle + 1;
    else high = middle;
  }
  return low;
}

const HEADER = 12;
const STAT_FIELDS = 40;
const EXTENDED_FLAG = 0x4000;

/** The paths in an index of version 2 to 4 (see gitformat-index), as far as it is readable. */
export function parseIndex(data: Buffer, hashSize: number): string[] {
  if (data.length < HEADER || data.toString('latin1', 0, 4) !== 'DIRC') return [];
  const [version, count] = [data.readUInt32BE(4), data.readUInt32BE(8)];
  if (version < 2 || version > 4) return [];

  const paths: string[] = [];
  let name: Buffer = Buffer.alloc(0);
  let start = HEADER;
  while (paths.length < count && start + STAT_FIELDS + hashSize + 2 < data.length) {
    const flagsAt = start + STAT_FIELDS + hashSize;
    let at = flagsAt + (data.readUInt16BE(flagsAt) & EXTENDED_FLAG ? 4 : 2);
    // Version 4 gives the number of bytes to drop from the name before, then the new ending.
    let dropped = -1;
    for (let more = version === 4; more; at++) {
      const byte = data[at] ?? 0;
      dropped = (dropped + 1) * 128 + (byte & 0x7f);
      more = byte >= 0x80;
    }
    const end = data.indexOf(0, at);
    if (end < 0 || dropped > name.length) break;
    if (version === 4) {
      name = Buffer.concat([name.subarray(0, name.length - dropped), data.subarray(at, end)]);
      paths.push(decodeName(name));
      start = end + 1;
    } else {
      paths.push(data.toString('utf8', at, end));
      start += (end - start + 8) & ~7;
    }
  }
  return paths;
}
