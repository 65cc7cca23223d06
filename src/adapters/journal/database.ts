import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { messageOf, StoreError } from '../../core/errors.ts';

/** The version of the tables below, kept in `user_version`. */
const STORE_FORMAT = 1;

const TABLES = `
  CREATE TABLE IF NOT EXISTS events (
    run TEXT NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL,
    PRIMARY KEY (run, seq)
  );
  -- Only for listing: all of it follows from the events.
  CREATE TABLE IF NOT EXISTS runs (
    run TEXT PRIMARY KEY, workspace TEXT NOT NULL, task TEXT NOT NULL, status TEXT NOT NULL,
    model TEXT NOT NULL, steps INTEGER NOT NULL, cost REAL, started INTEGER NOT NULL
  );
  CREATE INDEX IF NOT EXISTS runs_by_workspace ON runs (workspace);
  PRAGMA user_version = ${STORE_FORMAT};`;

export const SQLITE = {
  busy: 5,
  readOnly: 8,
  io: 10,
  corrupt: 11,
  full: 13,
  constraint: 19,
  notADatabase: 26,
};

const BUSY_TIMEOUT = 15_000;

export function openDatabase(path: string): DatabaseSync {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  createPrivately(path);
  const database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT });
  try {
    const format = Number(database.prepare('PRAGMA user_version').get()?.user_version);
    if (format > STORE_FORMAT) {
      throw new StoreError(`${path} was written by a newer Waymark. Upgrade Waymark to open it.`);
    }
    database.exec('PRAGMA synchronous = NORMAL');
    if (format === 0) createTables(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Journals hold the user's code and words. SQLite gives its side files the same mode. */
function createPrivately(path: string): void {
  try {
    // Exclusive, since closing a file that exists would drop this process's locks on it.
    closeSync(openSync(path, 'wx', 0o600));
  } catch {
    // It exists, or SQLite is about to say what is wrong.
  }
}

/** The switch to WAL doesn't wait for a lock as other statements do, so it is tried again. */
function createTables(database: DatabaseSync): void {
  const deadline = Date.now() + BUSY_TIMEOUT;
  for (;;) {
    try {
      database.exec('PRAGMA journal_mode = WAL');
      break;
    } catch (error) {
      if (sqliteCode(error) !== SQLITE.busy || Date.now() > deadline) throw error;
    }
  }
  database.exec(`BEGIN IMMEDIATE; ${TABLES} COMMIT`);
}

export function sqliteCode(error: unknown): number | undefined {
  const code = (error as { errcode?: number }).errcode;
  return code === undefined ? undefined : code & 0xff;
}

export function storeError(error: unknown, path: string): StoreError {
  if (error instanceof StoreError) return error;
  const cause = messageOf(error);
  const code = error instanceof SyntaxError ? SQLITE.corrupt : sqliteCode(error);
  if (code === SQLITE.corrupt || code === SQLITE.notADatabase) {
    return new StoreError(
      `The store of runs, ${path}, is damaged (${cause}). It was left as it is. ` +
        'Restore it from a backup, try `sqlite3 FILE .recover`, or move it aside to start afresh.',
    );
  }
  if (code === SQLITE.full || code === SQLITE.io || cause.includes('ENOSPC')) {
    return new StoreError(
      `Could not write to ${path} (${cause}). The disk may be full: free some space, then resume.`,
    );
  }
  return new StoreError(
    `Could not use ${path} (${cause}). Check its permissions, or set WAYMARK_HOME to another folder.`,
  );
}
