import { codeOf } from '../../core/errors.ts';
import type { Database } from './database.ts';
import { rest } from './pace.ts';
import type { Store } from './store.ts';
import { folderId, readNode } from './trees.ts';
import { splitVersion } from './versions.ts';

/** Shares of the budget to keep, tried in turn. Well under all of it, so that pruning is rare. */
const SHARES = [0.7, 0.35, 0];

/** Roughly what SQLite adds to each object, in bytes. */
const OVERHEAD = 150;

/** Removes the trees used longest ago until the store fits, but none that a live process pins. */
export async function prune(store: Store, budget: number): Promise<void> {
  const { database } = store;
  for (const share of SHARES) {
    const hasMore = await database.write(
      () => bytesInUse(database) > budget && sweep(store, budget * share),
    );
    if (!hasMore) break;
  }
  while (Number(database.value('PRAGMA freelist_count')) > 0) {
    await database.write(() => database.exec('PRAGMA incremental_vacuum(2000)'));
    await rest();
  }
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
}

export function bytesOnDisk(database: Database): number {
  return Number(database.value('PRAGMA page_count')) * Number(database.value('PRAGMA page_size'));
}

function bytesInUse(database: Database): number {
  const free = Number(database.value('PRAGMA freelist_count'));
  return bytesOnDisk(database) - free * Number(database.value('PRAGMA page_size'));
}

/** Keeps the pinned trees, and the newest that fit. True where a smaller room would free more. */
function sweep(store: Store, room: number): boolean {
  const { database } = store;
  for (const { pid } of database.sql('SELECT DISTINCT pid FROM pins').all()) {
    if (!isAlive(Number(pid))) database.sql('DELETE FROM pins WHERE pid = ?').run(Number(pid));
  }
  const trees = database
    .sql('SELECT id, id IN (SELECT tree FROM pins) AS pinned FROM trees ORDER BY 2 DESC, used DESC')
    .all() as { id: string; pinned: number }[];

  const marks = new Marks(store);
  let keptObjects = 0;
  let keptUnpinned = false;
  for (const { id, pinned } of trees) {
    if (pinned || marks.bytes <= room) marks.addNode(id);
    if (pinned || marks.bytes <= room) {
      keptObjects = marks.ids.size;
      keptUnpinned ||= !pinned;
    } else database.sql('DELETE FROM trees WHERE id = ?').run(id);
  }

  const kept = new Set(marks.ids.values().take(keptObjects));
  const doomed: string[] = [];
  for (const { id } of database.sql('SELECT id FROM objects').iterate()) {
    if (!kept.has(String(id))) doomed.push(String(id));
  }
  for (const id of doomed) database.sql('DELETE FROM objects WHERE id = ?').run(id);
  database.exec('DELETE FROM folders WHERE node NOT IN (SELECT id FROM objects)');
  if (doomed.length > 0) database.exec('UPDATE prunings SET count = count + 1');
  return keptUnpinned;
}

/** The objects that some trees need, in the order found. */
class Marks {
  readonly ids = new Set<string>();
  bytes = 0;
  readonly #store: Store;
  /** Apart from `ids`, since a file may have the very content of a node. */
  readonly #visited = new Set<string>();

  constructor(store: Store) {
    this.#store = store;
  }

  addNode(id: string): void {
    if (this.#visited.has(id)) return;
    this.#visited.add(id);
    this.#add(id);
    const node = readNode(this.#store, id);
    if ('pages' in node) {
      for (const page of node.pages) this.addNode(page);
      return;
    }
    for (const [, entry] of node.entries) {
      const folder = folderId(entry);
      if (folder) this.addNode(folder);
      else this.#add(splitVersion(entry).id);
    }
  }

  #add(id: string): void {
    if (this.ids.has(id)) return;
    this.ids.add(id);
    const size = this.#store.database.value('SELECT length(data) FROM objects WHERE id = ?', id);
    this.bytes += Number(size ?? 0) + OVERHEAD;
  }
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
