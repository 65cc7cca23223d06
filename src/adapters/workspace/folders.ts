import type { Version } from '../../core/ports.ts';
import type { Database } from './database.ts';
import type { Listing } from './listing.ts';
import { isTired, rest } from './pace.ts';
import { digest } from './store.ts';

/** What a scan learnt of one folder, which spares the next from reading what has not changed. */
export interface Folder {
  readonly listing: Listing;
  /** One for each of the listing's files, then the folder's own. */
  readonly stamps: Float64Array;
  /** One for each of the listing's files: null where it is not trackable. */
  readonly versions: (Version | null)[];
  /** The node of each of the listing's folders: null where it holds no tracked file. */
  readonly children: (string | null)[];
  readonly node: string;
  readonly isEmpty: boolean;
}

const ROWS_PER_WRITE = 500;

/** The folders of one root by absolute path, kept in the store for later processes. */
export class FolderCache {
  readonly #database: Database;
  readonly #prefix: string;
  readonly #folders = new Map<string, Folder>();
  readonly #unsaved = new Set<string>();

  constructor(database: Database, root: string) {
    this.#database = database;
    this.#prefix = digest(root).slice(0, 16);
  }

  /** A row counts only while its node is stored, since then so is each version in it. */
  async load(): Promise<void> {
    const query = this.#database.sql(
      `SELECT key, facts, stamps FROM folders JOIN objects ON objects.id = node
       WHERE key > ? AND key < ? ORDER BY key LIMIT ${ROWS_PER_WRITE}`,
    );
    for (let after = this.#prefix; ; ) {
      const rows = query.all(after, `${this.#prefix}~`) as unknown as Row[];
      for (const row of rows) {
        this.#adopt(row);
        after = row.key;
      }
      if (rows.length < ROWS_PER_WRITE) return;
      if (isTired()) await rest();
    }
  }

  get all(): ReadonlyMap<string, Folder> {
    return this.#folders;
  }

  get(path: string): Folder | undefined {
    return this.#folders.get(path);
  }

  /** Takes all the folders of a finished scan, and forgets the others. */
  replace(folders: ReadonlyMap<string, Folder>): void {
    for (const path of this.#folders.keys()) {
      if (folders.has(path)) continue;
      this.#folders.delete(path);
      this.#unsaved.add(path);
    }
    for (const [path, folder] of folders) {
      if (this.#folders.get(path) === folder) continue;
      this.#folders.set(path, folder);
      this.#unsaved.add(path);
    }
  }

  async save(): Promise<void> {
    const paths = [...this.#unsaved];
    for (let at = 0; at < paths.length; at += ROWS_PER_WRITE) {
      await this.#database.write(() => {
        for (const path of paths.slice(at, at + ROWS_PER_WRITE)) this.#writeRow(path);
      });
      if (isTired()) await rest();
    }
    this.#unsaved.clear();
  }

  #writeRow(path: string): void {
    const key = this.#prefix + JSON.stringify(path);
    const folder = this.#folders.get(path);
    if (!folder) {
      this.#database.sql('DELETE FROM folders WHERE key = ?').run(key);
      return;
    }
    const { stamps, ...facts } = folder;
    this.#database
      .sql('INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)')
      .run(key, folder.node, JSON.stringify(facts), new Uint8Array(stamps.buffer));
  }

  #adopt({ key, facts, stamps }: Row): void {
    try {
      const folder = { ...JSON.parse(facts), stamps: new Float64Array(stamps.slice().buffer) };
      this.#folders.set(JSON.parse(key.slice(this.#prefix.length)), folder);
    } catch {
      // An unreadable row only costs reading that folder again.
    }
  }
}

interface Row {
  readonly key: string;
  readonly facts: string;
  readonly stamps: Uint8Array;
}
