import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/adapters/journal/index.ts';
import { opening } from '../support/memory-run.ts';
import { scratch } from '../support/scratch.ts';

const [OPENED, SAID] = opening();
const entry = (seq, event) => ({ seq, at: 1, event });

function open(home = scratch()) {
  const store = openStore(home);
  onTestFinished(() => store.close());
  return store;
}

test('an append is a compare-and-set, of all its entries or none', async () => {
  const store = open();
  const journal = await store.hold('a');
  await journal.append([entry(0, OPENED), entry(1, SAID)]);

  await expect(journal.append([entry(2, SAID), entry(1, SAID)])).rejects.toThrow('Another process');

  expect([...(await store.entries('a'))]).toEqual([entry(0, OPENED), entry(1, SAID)]);
});

test('a run has one writer, and one whose writer is gone is not listed as running', async () => {
  const home = scratch();
  const [first, second] = [open(home), open(home)];
  const journal = await first.hold('a');
  await journal.append([entry(0, OPENED)]);

  await expect(second.hold('a')).rejects.toThrow('already running');
  expect(await second.list({ limit: 1 })).toMatchObject([{ run: 'a', status: 'running' }]);

  await journal.release();
  expect(await second.list({ limit: 1 })).toMatchObject([{ status: 'cancelled' }]);
});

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
