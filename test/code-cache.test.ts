import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CodeCache } from '../src/hosts/launcher/code-cache.ts';
import { scratch } from './support/scratch.ts';
import { call, world } from './support/world.ts';

const WINDOWS = process.platform === 'win32';

/** A home in which the code for `1 + 1` is kept. Gives the file that holds it. */
function keepCode() {
  const home = scratch();
  vi.stubEnv('WAYMARK_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cache = new CodeCache();
  cache.compile('1 + 1', 'sum.cjs');
  cache.save();
  const folder = join(home, 'cache', 'compiled');
  return join(folder, readdirSync(folder)[0], 'sum');
}

function compile(source) {
  const script = new CodeCache().compile(source, 'sum.cjs');
  return { value: script.runInThisContext(), fromCache: script.cachedDataRejected === false };
}

test('kept code is used for the same source, and for no other of its length', () => {
  keepCode();
  expect(compile('1 + 1')).toEqual({ value: 2, fromCache: true });
  expect(compile('1 + 2')).toEqual({ value: 3, fromCache: false });
});

test('damaged code is not used', () => {
  const path = keepCode();
  const bytes = readFileSync(path);
  for (const damaged of [Buffer.alloc(0), bytes.subarray(0, 40), bytes.with(-9, ~bytes.at(-9))]) {
    writeFileSync(path, damaged);
    expect(compile('1 + 1')).toEqual({ value: 2, fromCache: false });
  }
});

test.skipIf(WINDOWS)('code that others can write is not used', () => {
  chmodSync(keepCode(), 0o666);
  expect(compile('1 + 1').fromCache).toBe(false);
});

test.skipIf(WINDOWS)('all that the cache creates is private, the home included', async () => {
  const w = await world();
  await w.waymark('--version');
  const paths = readdirSync(w.home, { recursive: true });
  expect(paths.some((path) => path.includes('main-'))).toBe(true);
  expect(paths.filter((path) => statSync(join(w.home, path)).mode & 0o077)).toEqual([]);
});

test('a home that cannot be written does not stop the command', async () => {
  const w = await world({ files: { file: '' } });
  const env = { WAYMARK_HOME: join(w.folder, 'file', 'home') };
  expect(await w.start(['--version'], { env }).done).toMatchObject({ code: 0, stderr: '' });
});

test('a run does the same from the cache, and with none', async () => {
  const grep = call('grep', { pattern: 'needle' });
  const script = (_, index) => (index % 2 === 0 ? grep : 'Found.');
  const w = await world({ script, files: { 'a.txt': 'needle\n' } });
  for (const env of [{}, {}, { NODE_DISABLE_COMPILE_CACHE: '1' }]) {
    const { code } = await w.start(['run', 'Find it', ...w.modelFlags], { env }).done;
    expect(code).toBe(0);
    expect(w.requests.at(-1).last).toContain('a.txt:1:needle');
  }
});
