/** Loads the command's chunks as `require` would, but through the cache of compiled code. */

import { readFileSync } from 'node:fs';
import { Module } from 'node:module';
import { join, sep } from 'node:path';
import { CAN_CACHE, CodeCache } from './code-cache.ts';

const CHUNKS = import.meta.dirname;

export function load(entry: string, nodeRequire: NodeJS.Require): void {
  // Small buffers share a slab. One of 64 KB outlives the quick collections, and dead ones pile up.
  Buffer.poolSize = 8192;
  if (!CAN_CACHE) return void nodeRequire(join(CHUNKS, entry));
  const cache = new CodeCache();
  process.on('exit', () => cache.save());

  const requireAny = (id: string): unknown =>
    id.startsWith('./') ? requireChunk(CHUNKS + sep + id.slice(2)) : nodeRequire(id);

  /** Shares Node's list of loaded files, so that no chunk runs twice, whoever loads it. */
  function requireChunk(path: string): unknown {
    const known = nodeRequire.cache[path];
    if (known) return known.exports;
    const source = readFileSync(path, 'utf8');
    // Only Node's own loader can serve an `import` call.
    if (source.includes('import(')) return nodeRequire(path);

    const chunk = Object.assign(new Module(path), { filename: path, loaded: true });
    nodeRequire.cache[path] = chunk;
    const wrapped = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
    try {
      const run = cache.compile(wrapped, path).runInThisContext();
      run(chunk.exports, requireAny, chunk, path, CHUNKS);
    } catch (error) {
      delete nodeRequire.cache[path];
      throw error;
    }
    return chunk.exports;
  }

  requireChunk(join(CHUNKS, entry));
}
