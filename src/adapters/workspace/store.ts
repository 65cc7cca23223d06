import type { Tree } from '../../core/ports.ts';
import type { Database } from './database.ts';
import { damaged } from './errors.ts';
import { MB } from './options.ts';

/** Small enough that other processes never wait long for the write lock. */
const BATCH = 4 * MB;

/** The first 160 bits of SHA-256, in hex. */
export function digest(data: Uint8Array | string): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', data).slice(0, 40);
}

/** Another process pruned during a snapshot, which may have counted on what was removed. */
export class PrunedMeanwhile extends Error {}

/**
 * Content by its hash. An object is written no earlier than all that it refers to, so whatever
 * is stored is whole, wherever a process is killed.
 */
export class Store {
  readonly database: Database;
  readonly #holder = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  readonly #pinned = new Set<Tree>();
  readonly #pending = new Map<string, Uint8Array>();
  #pendingBytes = 0;
  #prunings: unknown;

  constructor(database: Database) {
    this.database = database;
  }

  /** Starts a snapshot. False where what earlier ones stored may since have been pruned. */
  begin(): boolean {
    const before = this.#prunings;
    this.#prunings = this.#countPrunings();
    this.#dropPending();
    return before === this.#prunings;
  }

  put(data: Uint8Array): string {
    const id = digest(data);
    this.#pending.set(id, data);
    this.#pendingBytes += data.length + 200;
    return id;
  }

  get(id: string): Uint8Array | undefined {
    const pending = this.#pending.get(id);
    if (pending) return pending;
    const data = this.database.value('SELECT data FROM objects WHERE id = ?', id);
    if (data === undefined) return undefined;
    if (data instanceof Uint8Array && digest(data) === id) return data;
    throw damaged(this.database.file, `object ${id} does not match its hash`);
  }

  get isBatchFull(): boolean {
    return this.#pendingBytes > BATCH;
  }

  /** Writes what was put. With a tree, this ends the snapshot and pins it. */
  async flush(tree?: Tree): Promise<void> {
    if (this.#pending.size === 0 && tree && this.#pinned.has(tree)) return;
    await this.database.write(() => {
      if (this.#countPrunings() !== this.#prunings) throw new PrunedMeanwhile();
      const insert = this.database.sql('INSERT OR IGNORE INTO objects VALUES (?, ?)');
      for (const [id, data] of this.#pending) insert.run(id, data.length > 0 ? data : NO_BYTES);
      if (tree && !this.#pinned.has(tree)) this.#writePin(tree);
    });
    this.#dropPending();
    if (tree) this.#pinned.add(tree);
  }

  has(tree: Tree): boolean {
    return this.database.value('SELECT 1 FROM trees WHERE id = ?', tree) !== undefined;
  }

  /** Keeps a tree from being pruned until `release`. False where it is already gone. */
  async pin(tree: Tree): Promise<boolean> {
    if (this.#pinned.has(tree)) return true;
    const found = await this.database.write(() => {
      if (!this.has(tree)) return false;
      this.#writePin(tree);
      return true;
    });
    if (found) this.#pinned.add(tree);
    return found;
  }

  async release(): Promise<void> {
    if (this.#pinned.size === 0) return;
    const remove = this.database.sql('DELETE FROM pins WHERE holder = ?');
    await this.database.write(() => remove.run(this.#holder));
    this.#pinned.clear();
  }

  #writePin(tree: Tree): void {
    this.database.sql('INSERT OR REPLACE INTO trees VALUES (?, ?)').run(tree, Date.now());
    this.database.sql('INSERT INTO pins VALUES (?, ?, ?)').run(this.#holder, tree, process.pid);
  }

  #countPrunings(): unknown {
    return this.database.value('SELECT count FROM prunings');
  }

  #dropPending(): void {
    this.#pending.clear();
    this.#pendingBytes = 0;
  }
}

/** An empty array with no memory behind it would be bound as NULL. */
const NO_BYTES = new Uint8Array(new ArrayBuffer(1), 0, 0);
