import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const BUSY = 5;

/**
 * Takes the operating system's lock on a file, through SQLite, so that it ends with the process
 * however that ends. Returns how to release it, or undefined if another holds it.
 */
export function lock(path: string, patience: number): (() => void) | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = tryLock(path, patience);
  if (!database) return undefined;
  return () => {
    if (!database.isOpen) return;
    // Removed while still held, where the system allows it, so that nobody locks a doomed file.
    if (process.platform !== 'win32') rmSync(path, { force: true });
    database.close();
  };
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const database = tryLock(path, 0);
  database?.close();
  return database === undefined;
}

function tryLock(path: string, timeout: number): DatabaseSync | undefined {
  const database = new DatabaseSync(path, { timeout });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return database;
  } catch (error) {
    database.close();
    const { errcode = 0 } = error as { errcode?: number };
    if ((errcode & 0xff) === BUSY) return undefined;
    throw error;
  }
}
