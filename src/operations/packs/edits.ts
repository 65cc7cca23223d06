/** What the user has changed in an installed pack, and how that is carried into its next version. */

import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, inspect } from '../../machinery/disk.ts';
import { LITTER, RECEIPT, sha256 } from '../../machinery/packs/consent.ts';
import type { Files } from './files.ts';

type Hashes = Readonly<Record<string, string>>;

export interface Merge {
  /** Edits to files that the update leaves as they were. */
  readonly kept: string[];
  /** Both changed these. The user's stays, and the pack's is put beside it with `.new` added. */
  readonly clashed: string[];
}

/** The paths that were changed, added or deleted since the pack had these hashes. */
export function editsIn(root: string, hashes: Hashes): string[] {
  if (!inspect(root)) return [];
  const names = new Set([...Object.keys(hashes), ...pathsIn(root).filter((one) => !isLitter(one))]);
  return [...names].filter((name) => !holds(root, name, hashes)).sort();
}

/** Writes `files` into the new folder `draft`, with the edits made in `root` since `base` on top. */
export function writeMerged(files: Files, draft: string, root: string, base: Hashes): Merge {
  const next = files.hashes();
  const edits = editsIn(root, base).filter((name) => !holds(root, name, next));
  const clashed = edits.filter((name) => base[name] !== next[name]);
  for (const name of edits) {
    const theirs = files.get(name);
    if (theirs && clashed.includes(name)) files.set(`${name}.new`, theirs);
    files.delete(name);
  }
  files.writeTo(draft);
  const own = edits.filter((name) => !files.has(name));
  copyOver([...own, ...pathsIn(root).filter(isLitter)], root, draft);
  return { kept: own.filter((name) => !clashed.includes(name)), clashed };
}

/** Gives those that were there to copy. A link is copied as a link. */
export function copyOver(names: readonly string[], from: string, to: string): string[] {
  const there = new Set(pathsIn(from));
  const copied = names.filter((name) => there.has(name));
  for (const name of copied) {
    rmSync(join(to, name), { recursive: true, force: true });
    cpSync(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true });
  }
  return copied;
}

/** All that is not a folder. Litter, such as `node_modules`, counts as one. */
export function pathsIn(root: string, prefix = ''): string[] {
  return entriesOf(join(root, prefix)).flatMap((entry) => {
    const name = prefix + entry.name;
    if (entry.isDirectory() && !isLitter(name)) return pathsIn(root, `${name}/`);
    return name === RECEIPT ? [] : name;
  });
}

function isLitter(name: string): boolean {
  return LITTER.test(name.split('/').at(-1) ?? '');
}

/** Line ends that git has converted are no edit. */
function holds(root: string, name: string, hashes: Hashes): boolean {
  const stats = inspect(join(root, name));
  if (!stats || stats.isDirectory()) return !Object.hasOwn(hashes, name);
  if (!stats.isFile()) return false;
  const bytes = readFileSync(join(root, name));
  const withLf = (): Buffer =>
    Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  return hashes[name] === sha256(bytes) || hashes[name] === sha256(withLf());
}
