import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/adapters/journal/index.ts';
import { opening } from '../support/memory-run.ts';
import { scratch } from '../support/scratch.ts';

const [OPENED] = opening();
const entry = (seq, event) => ({ seq, at: 1, event });

function open(home = scratch()) {
  const store = openStore(home);
  onTestFinished(() => store.close());
  return store;
}

test.skipIf(process.platform === 'win32')('only its owner can read the store', () => {
  const home = scratch();
  open(home);
  expect(statSync(join(home, 'journal.db')).mode & 0o077).toBe(0);
});

test('a damaged store is reported and left as it is', () => {
  const path = join(scratch(), 'journal.db');
  writeFileSync(path, 'not a database '.repeat(500));
  expect(() => openStore(join(path, '..'))).toThrow('is damaged');
  expect(readFileSync(path, 'utf8')).toBe('not a database '.repeat(500));
});

test('a store or a run from a newer version is refused', async () => {
  const home = scratch();
  const store = open(home);
  await (await store.hold('a')).append([entry(0, { ...OPENED, format: 2 })]);
  const entries = await store.entries('a');
  expect(() => [...entries]).toThrow('newer Waymark');

  const database = new DatabaseSync(join(home, 'journal.db'));
  database.exec('PRAGMA user_version = 2');
  database.close();
  expect(() => openStore(home)).toThrow('newer Waymark');
});
