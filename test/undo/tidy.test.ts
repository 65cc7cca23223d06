import { chmodSync, existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStore } from '../../src/compose.ts';
import { tidyHome } from '../../src/operations/tidy.ts';
import { sweepHome } from '../../src/operations/tidy-sweep.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

function age(home, path, days) {
  const time = new Date(Date.now() - days * 86_400_000);
  utimesSync(join(home, path), time, time);
}

test("the oldest outputs and dead locks go, but never a running run's", async () => {
  const runs = ['new', 'mid', 'old', 'running'];
  const home = scratch({ 'locks/dead': '' });
  for (const [index, run] of runs.entries()) {
    writeFiles(home, { [`outputs/${run}/1.txt`]: 'x'.repeat(100_000) });
    age(home, `outputs/${run}`, index + 1);
  }
  const store = openStore(home);
  const journal = await store.hold('running');
  for (const name of ['dead', 'running']) age(home, `locks/${name}`, 1);

  await sweepHome(home, join(home, 'tidied'), 250_000);
  expect(readdirSync(join(home, 'outputs')).sort()).toEqual(['mid', 'new', 'running']);
  expect(readdirSync(join(home, 'locks'))).toEqual(['running']);
  await journal.release();
  await store.close();
});

test('stale compiled code goes, and a home that was just tidied is left alone', async () => {
  const [stale, fresh] = ['cache/compiled/v1/stale', 'cache/compiled/v2/fresh'];
  const home = scratch({ [stale]: '', [fresh]: '' });
  const left = () => [stale, fresh].filter((path) => existsSync(join(home, path)));
  age(home, stale, 40);
  await tidyHome(home);
  expect(left()).toEqual([fresh]);

  age(home, fresh, 40);
  await tidyHome(home);
  expect(left()).toEqual([fresh]);
  age(home, 'tidied', 1);
  await tidyHome(home);
  expect(left()).toEqual([]);
});

test('a build cache goes whole when unused, read-only or not, and only while nothing runs', async () => {
  const home = scratch({ 'cache/builds/old/go/file': '', 'cache/builds/used/go/file': '' });
  chmodSync(join(home, 'cache/builds/old/go'), 0o555);
  for (const path of ['old', 'old/go', 'used']) age(home, `cache/builds/${path}`, 40);
  const sweep = async () => {
    await sweepHome(home, join(home, 'tidied'));
    return readdirSync(join(home, 'cache/builds')).sort();
  };
  const store = openStore(home);
  const journal = await store.hold('running');
  expect(await sweep()).toEqual(['old', 'used']);
  await journal.release();
  await store.close();
  expect(await sweep()).toEqual(['used']);
});
