import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/adapters/journal/index.ts';
import { pluggedStore } from '../../src/adapters/journal/plugged.ts';
import { opening } from '../support/memory-run.ts';
import { scratch } from '../support/scratch.ts';
import vault from './plugins/vault.js';

const [OPENED, SAID] = opening();
const entry = (seq, event, at = 1) => ({ seq, at, event });
const replied = (cost) => ({ type: 'model.replied', reply: { usage: { cost } } });

function openVault(home) {
  let storage;
  let close;
  const host = { storage: (given) => (storage = given), defer: (given) => (close = given) };
  vault(host, { path: join(home, 'vault.db') });
  return pluggedStore({ ...storage, name: 'vault' }, home, async () => close());
}

describe.for([
  ['SQLite', openStore],
  ['a plugin', openVault],
])('the store in %s', ([, opener]) => {
  function open(home = scratch()) {
    const store = opener(home);
    onTestFinished(() => store.close());
    return store;
  }

  async function record(store, run, events, at = 1) {
    const journal = await store.hold(run);
    const from = [...(await store.entries(run))].length;
    await journal.append(events.map((event, index) => entry(from + index, event, at)));
    await journal.release();
  }

  test('an append is a compare-and-set, of all its entries or none', async () => {
    const store = open();
    const journal = await store.hold('a');
    const first = [entry(0, OPENED), entry(1, { ...SAID, text: '你好\n\0"' })];
    await journal.append(first);
    for (const late of [
      [entry(1, SAID), entry(2, SAID)],
      [entry(2, SAID), entry(1, SAID)],
    ])
      await expect(journal.append(late)).rejects.toThrow('Another process');
    expect([...(await store.entries('a'))]).toEqual(first);
    expect([...(await store.entries('b'))]).toEqual([]);
  });

  test('a run has one writer, and one whose writer is gone is not listed as running', async () => {
    const home = scratch();
    const [first, second] = [open(home), open(home)];
    const journal = await first.hold('a');
    await journal.append([entry(0, OPENED)]);
    await expect(second.hold('a')).rejects.toMatchObject({ name: 'InputError' });
    expect(await second.isHeld('a')).toBe(true);
    expect(await second.list({ limit: 1 })).toMatchObject([{ run: 'a', status: 'running' }]);

    await journal.release();
    expect(await second.isHeld('a')).toBe(false);
    expect(await second.list({ limit: 1 })).toMatchObject([{ status: 'cancelled' }]);
  });

  test('a listing has the newest first, and children only where asked for', async () => {
    const store = open();
    const elsewhere = { ...OPENED, place: { workspace: '/other', cwd: '/other' } };
    await record(store, 'ab', [OPENED], 1);
    await record(store, 'ab-1', [OPENED], 2);
    await record(store, 'ac', [elsewhere], 3);
    await record(store, 'b', [OPENED], 4);
    const ids = async (query) => (await store.list({ limit: 9, ...query })).map(({ run }) => run);
    expect(await ids({})).toEqual(['b', 'ac', 'ab']);
    expect(await ids({ limit: 1 })).toEqual(['b']);
    expect(await ids({ prefix: 'a' })).toEqual(['ac', 'ab']);
    expect(await ids({ prefix: 'ab-' })).toEqual(['ab-1']);
    expect(await ids({ workspace: '/other' })).toEqual(['ac']);
  });

  test('a summary follows a run across writers, and counts its children', async () => {
    const store = open();
    await record(store, 'a', [OPENED, replied(1), { type: 'wait.opened' }]);
    expect(await store.list({ limit: 1 })).toMatchObject([{ status: 'waiting', cost: 1 }]);
    await record(store, 'a-1', [OPENED, replied(2)]);
    await record(store, 'a', [
      { type: 'run.resumed', setup: { model: 'x/y' } },
      { type: 'model.consulted', usage: { cost: 4 } },
      { type: 'run.closed', status: 'answered' },
    ]);
    expect(await store.list({ limit: 1 })).toMatchObject([
      { status: 'answered', model: 'x/y', steps: 2, cost: 7, task: OPENED.contract.result },
    ]);
    await record(store, 'a-1', [replied(null)]);
    expect(await store.list({ limit: 1 })).toMatchObject([{ steps: 3, cost: null }]);
  });

  test('a run from a newer version is refused', async () => {
    const store = open();
    await record(store, 'a', [{ ...OPENED, format: 2 }]);
    await expect(async () => [...(await store.entries('a'))]).rejects.toThrow('newer Waymark');
  });
});
