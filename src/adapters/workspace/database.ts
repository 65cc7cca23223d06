import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { codeOf, messageOf } from '../../core/errors.ts';
import { damaged, WorkspaceError } from './errors.ts';
import { sleep } from './pace.ts';

const FORMAT = 1;

const SCHEMA = `
  CREATE TABLE objects (id TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
  CREATE TABLE trees (id TEXT PRIMARY KEY, used INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE pins (holder TEXT, tree TEXT, pid INTEGER, PRIMARY KEY (holder, tree)) WITHOUT ROWID;
  CREATE TABLE folders (key TEXT NOT NULL UNIQUE, node TEXT NOT NULL, facts TEXT, stamps BLOB);
  CREATE TABLE prunings (count INTEGER NOT NULL);
  INSERT INTO prunings VALUES (0);
  PRAGMA user_version = ${FORMAT};
`;

/** Milliseconds to wait for another process to finish writing. */
const PATIENCE = 120_000;

const SQLITE = { busy: 5, corrupt: 11, protocol: 15, notADatabase: 26 };

/** The store's SQLite file, shared by every process with the same home. */
export class Database {
  readonly file: string;
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  private constructor(file: string) {
    const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
    this.file = file;
    this.#connection = new DatabaseSync(file, { timeout: 20 });
  }

  static async open(file: string): Promise<Database> {
    createPrivately(file);
    const database = new Database(file);
    try {
      await patiently(() => database.#setUp());
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  sql(text: string): StatementSync {
    let statement = this.#statements.get(text);
    if (!statement) {
      statement = this.#connection.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement;
  }

  /** The first column of the first row. */
  value(text: string, ...parameters: string[]): unknown {
    return Object.values(this.sql(text).get(...parameters) ?? {})[0];
  }

  exec(text: string): void {
    this.#connection.exec(text);
  }

  /** All or nothing. Waits for other writers without holding up the event loop. */
  write<T>(work: () => T): Promise<T> {
    return patiently(() => this.#transact(work));
  }

  close(): void {
    this.#connection.close();
  }

  #transact<T>(work: () => T): T {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      if (this.#connection.isTransaction) this.exec('ROLLBACK');
    }
  }

  #setUp(): void {
    if (this.#isBlank()) {
      // There is nothing to lose yet, so the first snapshot need not wait for the disk.
      this.exec('PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL');
      this.exec('PRAGMA journal_mode = WAL');
      this.#transact(() => this.#isBlank() && this.exec(SCHEMA));
    }
    const format = Number(this.value('PRAGMA user_version'));
    if (format === 0) throw damaged(this.file, 'it is some other database');
    if (format !== FORMAT) {
      throw new WorkspaceError(
        'SNAPSHOT_FORMAT',
        `The snapshot store ${this.file} has format ${format}, and this Waymark reads format ` +
          `${FORMAT}. Update Waymark, or move the store's folder aside.`,
      );
    }
    this.exec('PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304');
  }

  #isBlank(): boolean {
    return this.value('SELECT count(*) FROM sqlite_schema') === 0;
  }
}

/** Turns an error of SQLite's into one that names the store and the fix. */
export function explain(error: unknown, file: string): unknown {
  const code = sqliteCode(error);
  if (code === undefined) return error;
  if (code === SQLITE.corrupt || code === SQLITE.notADatabase) {
    return damaged(file, messageOf(error));
  }
  return unavailable(error, file);
}

function unavailable(error: unknown, file: string): WorkspaceError {
  return new WorkspaceError(
    'SNAPSHOT_UNAVAILABLE',
    `Can't use the snapshot store ${file} (${messageOf(error)}). ` +
      'Check that its disk has room and that you may write there, then try again.',
  );
}

function sqliteCode(error: unknown): number | undefined {
  if (codeOf(error) !== 'ERR_SQLITE_ERROR') return undefined;
  return (error as { errcode: number }).errcode & 0xff;
}

function createPrivately(file: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    chmodSync(dirname(file), 0o700);
    // Only ever a new file: closing an existing one would drop this process's locks on it.
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw unavailable(error, file);
  }
}

async function patiently<T>(work: () => T): Promise<T> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return work();
    } catch (error) {
      const code = sqliteCode(error);
      const isBusy = code === SQLITE.busy || code === SQLITE.protocol;
      if (!isBusy || Date.now() > deadline) throw error;
      await sleep(Math.random() * 20);
    }
  }
}
