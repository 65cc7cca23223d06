import type { Change, Version } from '../../core/ports.ts';
import { damaged } from './errors.ts';
import { isTired, rest } from './pace.ts';
import type { Store } from './store.ts';

/** One folder: each name with a file's version, or with `dir:` and the id of another node. */
export type Entries = ReadonlyMap<string, string>;

/** A node as stored, in JSON. A wide folder is cut into pages, so an edit stores only one anew. */
export type Node = { entries: [string, string][] } | { pages: string[] };

/** A version for each path, or undefined to remove the file there. */
export type Edits = ReadonlyMap<string, Version | undefined>;

const FOLDER = 'dir:';
const AVERAGE_PAGE = 64;
const NOTHING: Entries = new Map();

export function folderEntry(id: string): string {
  return FOLDER + id;
}

export function folderId(entry: string | undefined): string | undefined {
  return entry?.startsWith(FOLDER) ? entry.slice(FOLDER.length) : undefined;
}

export function fileVersion(entry: string | undefined): Version | undefined {
  return entry?.startsWith(FOLDER) ? undefined : entry;
}

export function readNode(store: Store, id: string): Node {
  const data = store.get(id);
  if (!data) throw damaged(store.database.file, `object ${id} is missing`);
  return JSON.parse(Buffer.from(data).toString()) as Node;
}

function readEntries(store: Store, id: string | undefined): Entries {
  if (id === undefined) return NOTHING;
  const node = readNode(store, id);
  if ('entries' in node) return new Map(node.entries);
  return new Map(node.pages.flatMap((page) => [...readEntries(store, page)]));
}

/** Equal entries give an equal id, in whatever order they come. */
export function writeEntries(store: Store, entries: Iterable<[string, string]>): string {
  const write = (node: Node) => store.put(Buffer.from(JSON.stringify(node)));
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  if (sorted.length <= AVERAGE_PAGE) return write({ entries: sorted });

  const pages: string[] = [];
  let start = 0;
  for (const [index, [name]] of sorted.entries()) {
    if (!endsPage(name) && index < sorted.length - 1) continue;
    pages.push(write({ entries: sorted.slice(start, index + 1) }));
    start = index + 1;
  }
  return write({ pages });
}

/** Decided by the name alone (FNV-1a), so that a new file shifts no other page. */
function endsPage(name: string): boolean {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  // Mixed once more, or numbered names would bunch.
  return (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 16) % AVERAGE_PAGE === 0;
}

/** The id of a tree with the edits made, or undefined where no file is left in it. */
export function edit(store: Store, id: string | undefined, edits: Edits): string | undefined {
  if (edits.size === 0) return id;
  const before = readEntries(store, id);
  const entries = new Map(before);
  const deeper = new Map<string, Map<string, Version | undefined>>();
  for (const [path, version] of edits) {
    const slash = path.indexOf('/');
    if (slash >= 0) {
      const name = path.slice(0, slash);
      deeper.set(name, (deeper.get(name) ?? new Map()).set(path.slice(slash + 1), version));
    } else if (version) entries.set(path, version);
    else if (fileVersion(entries.get(path))) entries.delete(path);
  }
  for (const [name, inner] of deeper) {
    const old = folderId(entries.get(name));
    const edited = edit(store, old, inner);
    if (edited) entries.set(name, folderEntry(edited));
    else if (old) entries.delete(name);
  }
  if (entries.size === 0) return undefined;
  const isSame = (name: string) => entries.get(name) === before.get(name);
  if ([...edits.keys(), ...deeper.keys()].every(isSame)) return id;
  return writeEntries(store, entries);
}

/** Looks up paths in a tree, reading each folder once. */
export function entryFinder(
  store: Store,
  tree: string | undefined,
): (path: string) => string | undefined {
  const read = new Map<string | undefined, Entries>();
  return (path) => {
    let entry = tree && folderEntry(tree);
    for (const name of path.split('/')) {
      const id = folderId(entry);
      const entries = read.get(id) ?? readEntries(store, id);
      read.set(id, entries);
      entry = entries.get(name);
    }
    return entry;
  };
}

/** Sorted by name within each folder. Reads only the folders that differ. */
export async function compare(
  store: Store,
  from: string | undefined,
  to: string | undefined,
  prefix = '',
  changes: Change[] = [],
): Promise<Change[]> {
  if (from === to) return changes;
  if (isTired()) await rest();
  const [old, current] = [readEntries(store, from), readEntries(store, to)];
  const altered = [...old.keys()].filter((name) => old.get(name) !== current.get(name));
  const added = [...current.keys()].filter((name) => !old.has(name));
  for (const name of [...altered, ...added].sort()) {
    const path = prefix + name;
    const [before, after] = [fileVersion(old.get(name)), fileVersion(current.get(name))];
    if (before || after) changes.push({ path, ...(before && { before }), ...(after && { after }) });
    const [left, right] = [folderId(old.get(name)), folderId(current.get(name))];
    if (left || right) await compare(store, left, right, `${path}/`, changes);
  }
  return changes;
}
