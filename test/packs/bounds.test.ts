import { mkdirSync, readdirSync, symlinkSync, truncateSync, unlinkSync } from 'node:fs';
import { join, posix, win32 } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { Header } from 'tar';
import { expect, test } from 'vitest';
import { InputError } from '../../src/core/errors.ts';
import { requireSafe } from '../../src/operations/packs/files.ts';
import { world } from '../support/world.ts';
import { add, commit, folderWith, KIT, LOCK, MANIFEST, packs } from './support.ts';

function tar(entry) {
  const header = new Header({ type: 'File', size: 0, mode: 0o644, ...entry });
  header.encode();
  return gzipSync(Buffer.concat([header.block, Buffer.alloc(1024)]));
}

const file = (content) => (w) => join(folderWith(w, 'in', { archive: content }), 'archive');
const manifest = (fields) => (w) =>
  folderWith(w, 'in', { ...KIT, [MANIFEST]: JSON.stringify(fields) });
const market = (source) => (w) =>
  `a@${folderWith(w, 'in', { '.claude-plugin/marketplace.json': JSON.stringify({ plugins: [{ name: 'a', source }] }) })}`;
const linked = (target) => (w) => {
  folderWith(w, 'outside', { 'secret.md': 'Secret.' });
  symlinkSync(target, join(folderWith(w, 'in', KIT), 'commands/link'));
  return join(w.base, 'in');
};
const large = (w) => {
  truncateSync(join(folderWith(w, 'in', { ...KIT, big: '' }), 'big'), 101 * 2 ** 20);
  return join(w.base, 'in');
};

test.each([
  ['a tar entry above', file(tar({ path: 'package/../../x' })), 'lead out'],
  ['an absolute tar entry', file(tar({ path: '/x' })), 'lead out'],
  ['a tar link', file(tar({ path: 'a', type: 'SymbolicLink', linkpath: '..' })), 'is a link'],
  [
    'an absolute tar link',
    file(tar({ path: 'a', type: 'SymbolicLink', linkpath: '/a' })),
    'is a link',
  ],
  ['a cut tar', file(tar({ path: 'a', size: 5000 })), 'not a whole'],
  ['a zip entry above', file(zipSync({ '..\\x': Buffer.from('x') })), 'lead out'],
  ['no archive', file('plain text'), 'not a whole'],
  ['a name above', manifest({ name: '../x' }), '--name'],
  ['a manifest path above', manifest({ commands: './../..' }), 'lead out'],
  ['a link out', linked('../../outside/secret.md'), 'leads out'],
  ['a circle of links', linked('..'), 'circle'],
  ['a link out of a repository', (w) => linked('/')(w) && commit(w, 'in', {}).url, 'leads out'],
  [
    'a subfolder above',
    (w) => `${commit(w, 'in', KIT).url}#main:../x`,
    'a folder in the repository',
  ],
  ['a ref that is an option', (w) => `${commit(w, 'in', KIT).url}#--upload-pack=x`, 'a branch'],
  [
    'a URL that is an option',
    market({ source: 'url', url: '--upload-pack=touch x' }),
    'an address',
  ],
  ["a URL that is git's helper", market({ source: 'url', url: 'ext::touch x' }), 'an address'],
  ['a password', () => 'https://me:secret@127.0.0.1:1/x.git', 'no password'],
  [
    'a package that is a path',
    market({ source: 'npm', package: 'a', version: 'file:..' }),
    'a version',
  ],
  ['a source above the marketplace', market('../outside'), 'lead out'],
  ['too many bytes', large, '100 MB'],
])('refuses %s', async (_name, source, complaint) => {
  const w = await world();
  const error = await add(w, source(w)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(complaint);
  expect(readdirSync(w.folder)).toEqual([]);
});

test("a checkout's links and lock file lead nowhere else", async () => {
  const w = await world();
  const outside = folderWith(w, 'outside', { 'mine.txt': '' });
  mkdirSync(join(w.folder, '.agents'));
  symlinkSync(outside, join(w.folder, '.agents/packs'));
  expect((await packs(w, 'add', folderWith(w, 'kit', KIT), '--yes')).stderr).toContain(
    'behind a link',
  );
  expect(readdirSync(outside)).toEqual(['mine.txt']);

  unlinkSync(join(w.folder, '.agents/packs'));
  const origin = { kind: 'folder', url: outside };
  w.put({
    [LOCK]: JSON.stringify({
      version: 1,
      packs: { '../..': { source: origin, pin: origin, files: {} } },
    }),
  });
  expect((await packs(w, 'remove', '../..')).stderr).toContain('a name must be');
});

test('a path that is let in stays in the folder, on any system', async () => {
  const piece = fc.constantFrom('..', '.', '/', '\\', 'a', 'C:', ' ', '文');
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const name = pieces.join('');
      try {
        requireSafe(name);
      } catch {
        return;
      }
      expect(posix.resolve('/p', name)).toMatch(/^\/p\/./);
      expect(win32.resolve('D:\\p', name)).toMatch(/^D:\\p\\./);
    }),
    { seed: 7, numRuns: 2000 },
  );
});
