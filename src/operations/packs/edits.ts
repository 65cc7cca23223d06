/** What the user has changed in an installed pack, and how that is carried into its next version. */

import { cpSync, readFileSync } from 'node:fs';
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
  const added = pathsIn(root).filter((name) => !isLitter(name) && !isOffer(root, name, hashes));
  const names = new Set([...Object.keys(hashes), ...added]);
  return [...names].filter((name) => !holds(root, name, hashes[name])).sort();
}

/** Writes `files` into the new folder `draft`, with the edits made in `root` since `base` on top. */
export function writeMerged(files: Files, draft: string, root: string, base: Hashes): Merge {
  const next = files.hashes();
  const edits = editsIn(root, base).filter((name) => !holds(root, name, next[name]));
  const own = pathsIn(root).filter((name) => edits.includes(name) || isLitter(name));
  const clashed = new Set(edits.filter((name) => base[name] !== next[name]));
  const beside = (name: string): string =>
    edits.includes(`${name}.new`) ? beside(`${name}.new`) : `${name}.new`;

  for (const [name, file] of Array.from(files)) {
    // One side may have a file where the other has a folder.
    const mine = own.find((one) => one.startsWith(`${name}/`) || name.startsWith(`${one}/`));
    if (mine) clashed.add(mine);
    else if (!edits.includes(name)) continue;
    const place = mine && mine.length < name.length ? mine : name;
    const offer = beside(place) + name.slice(place.length);
    files.delete(name);
    if (mine || clashed.has(name) || inspect(join(root, offer))) files.set(offer, file);
  }
  files.writeTo(draft);
  copyOver(own, root, draft);
  return { kept: edits.filter((name) => !clashed.has(name)), clashed: [...clashed].sort() };
}

/** Gives those that were there to copy. A link is copied as a link. */
export function copyOver(names: readonly string[], from: string, to: string): string[] {
  const there = new Set(pathsIn(from));
  const copied = names.filter((name) => there.has(name));
  for (const name of copied)
    cpSync(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true });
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

/** The pack's side of a clash, as Waymark left it. */
function isOffer(root: string, name: string, hashes: Hashes): boolean {
  return name.endsWith('.new') && holds(root, name, hashes[name.replace(/(\.new)+$/, '')]);
}

/** Line ends that git has converted are no edit. */
function holds(root: string, name: string, hash: string | undefined): boolean {
  const stats = inspect(join(root, name));
  if (!stats || stats.isDirectory()) return typeof hash !== 'string';
  if (!stats.isFile()) return false;
  const bytes = readFileSync(join(root, name));
  const withLf = (): Buffer =>
    Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  return hash === sha256(bytes) || hash === sha256(withLf());
}
