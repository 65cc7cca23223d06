import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { changed, open, project, settle, startWriter } from './setup.ts';

const onWindows = process.platform === 'win32';

function alter(store, sql) {
  const database = new DatabaseSync(store);
  database.exec(sql);
  database.close();
}

async function expectWhole(workspace, tree) {
  for (const version of (await workspace.list(tree)).values()) {
    expect(await workspace.read(version)).toBeDefined();
  }
}

test.skipIf(onWindows)('only the owner can read the store', async () => {
  const { workspace, store } = project();
  await workspace.snapshot();
  const modes = [dirname(store), store, `${store}-wal`].map(
    (path) => fs.statSync(path).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test.for([
  ['SNAPSHOT_DAMAGED', (store) => fs.writeFileSync(store, 'not a database', { flag: 'r+' })],
  ['SNAPSHOT_DAMAGED', (store) => fs.truncateSync(store, 10_000)],
  ['SNAPSHOT_FORMAT', (store) => alter(store, 'PRAGMA user_version = 2')],
])('%s is reported, and the store is left as it is', async ([code, harm]) => {
  const { workspace, store } = project({ a: '1' });
  await workspace.snapshot();
  await workspace.close();
  harm(store);
  const bytes = fs.readFileSync(store);
  await expect(workspace.snapshot()).rejects.toMatchObject({
    code,
    message: expect.stringContaining(store),
  });
  await workspace.close();
  expect(fs.readFileSync(store).equals(bytes)).toBe(true);
});

test('content that has rotted is never restored', async () => {
  const { workspace, store } = project({ a: 'A' });
  const version = (await workspace.list(await workspace.snapshot())).get('a');
  alter(store, "UPDATE objects SET data = x'42' WHERE data = x'41'");
  await expect(workspace.restore('a', version)).rejects.toMatchObject({ code: 'SNAPSHOT_DAMAGED' });
});

test('steps in a wide folder share most of its list', async () => {
  const names = Array.from({ length: 3000 }, (_, index) => [`file-${index}`, '']);
  const { workspace, root, store } = project(Object.fromEntries(names));
  let tree = await workspace.snapshot();
  for (let step = 0; step < 50; step++) {
    writeFiles(root, { [`file-${step * 67}`]: `${step}` });
    tree = await workspace.snapshot(tree, [`file-${step * 67}`]);
  }
  expect(await workspace.snapshot()).toBe(tree);
  await workspace.close();
  // Fifty full lists would be 9 MB.
  expect(fs.statSync(store).size).toBeLessThan(2e6);
});

test('pruning drops the oldest, spares what is in use, and keeps to the budget', async () => {
  const { workspace, root, home, store } = project({ same: 'kept' }, { budget: 1e6 });
  const neighbour = open({ root: scratch({ old: randomBytes(1e5) }), home });
  const inUse = await neighbour.snapshot();
  const trees = [];
  for (let step = 0; step < 20; step++) {
    writeFiles(root, { data: randomBytes(1e5) });
    trees.push(await workspace.snapshot(trees.at(-1)));
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  const early = (await workspace.list(trees[0])).get('data');
  await workspace.close();

  expect(fs.statSync(store).size + fs.statSync(`${store}-wal`).size).toBeLessThan(1e6);
  await expectWhole(neighbour, inUse);
  expect(await changed(workspace, trees[18], trees[19])).toEqual(['data']);
  const gone = { code: 'SNAPSHOT_GONE' };
  await expect(workspace.list(trees[0])).rejects.toMatchObject(gone);
  await expect(workspace.diff(trees[0], trees[19])).rejects.toMatchObject(gone);
  await expect(workspace.restore('data', early)).rejects.toMatchObject(gone);
  expect(await workspace.read(early)).toBeUndefined();
  expect(await workspace.snapshot(trees[0])).toBe(trees[19]);
});

test('unchanged files are stored again after their content was pruned', async () => {
  const { workspace, root, home } = project({ 'a/b': randomBytes(1e5) }, { budget: 1 });
  await settle();
  const tree = await workspace.snapshot();
  await workspace.close();
  const later = open({ root, home });
  await expect(later.list(tree)).rejects.toMatchObject({ code: 'SNAPSHOT_GONE' });
  await expectWhole(later, await later.snapshot());
});

test('20 processes share a new home and a root, pruning as they end', async () => {
  const settings = { root: scratch({ shared: 'x' }), home: scratch(), budget: 2e5, size: 2e4 };
  const writers = Array.from({ length: 20 }, (_, index) =>
    startWriter({ ...settings, name: `file-${index}`, steps: 3 + index }),
  );
  for (const { ended } of writers) expect(await ended).toMatchObject({ code: 0, errors: '' });
});

test('every snapshot that was returned survives kill -9, and the dead pin nothing', async () => {
  const { workspace, root, home, store } = project({}, { budget: 1 });
  const trees = [];
  for (const delay of [0, 7, 19, 43]) {
    const writer = startWriter({ root, home, name: 'file', steps: 1e6, size: 2e5 });
    await writer.started;
    setTimeout(() => writer.child.kill('SIGKILL'), delay);
    trees.push(...(await writer.ended).trees);
  }
  for (const tree of trees) await expectWhole(workspace, tree);
  await workspace.close();
  expect(fs.statSync(store).size).toBeLessThan(1e5);
});

test.skipIf(onWindows)('a store that cannot grow says so, and keeps what it has', async () => {
  const { workspace, root, home } = project();
  const writer = startWriter({ root, home, name: 'file', steps: 100, size: 1e5 }, 'ulimit -f 2000');
  const { errors, trees } = await writer.ended;
  expect(errors).toContain('SNAPSHOT_UNAVAILABLE');
  expect(trees.length).toBeGreaterThan(0);
  for (const tree of [...trees, await workspace.snapshot()]) await expectWhole(workspace, tree);
});
