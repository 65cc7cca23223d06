import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { changed, open, project, settle, tracked, undo } from './setup.ts';

const onWindows = process.platform === 'win32';

test('a workspace that is never used writes nothing', async () => {
  const { workspace, home } = project({ a: '1' });
  await workspace.close();
  expect(fs.readdirSync(home)).toEqual([]);
});

test('equal states have equal ids, in any folder and store', async () => {
  const files = { 'a/b.txt': 'one\r\n', empty: '', '说明 "x".md': '\ufeff好' };
  const [first, second] = [project(files), project(files)];
  fs.mkdirSync(second.at('nothing/here'), { recursive: true });
  expect(await first.workspace.snapshot()).toBe(await second.workspace.snapshot());
});

test('the ids of format 1 stay as they are', async () => {
  const { workspace } = project();
  // The SHA-256 of {"entries":[]}.
  expect(await workspace.snapshot()).toBe('d801aa1fb7ddcc330a5e3173372ea6af4a3d08ec');
});

test('a same-size edit is seen at once, and with its mtime set back', async () => {
  const { workspace, at } = project({ a: '000' });
  let tree = await workspace.snapshot();
  for (let count = 100; count < 150; count++) {
    if (count % 25 === 0) await settle().then(() => workspace.snapshot(tree));
    fs.writeFileSync(at('a'), String(count));
    fs.utimesSync(at('a'), 1000.5, 1000.5);
    const next = await workspace.snapshot(tree, count % 2 ? ['a'] : undefined);
    expect(await changed(workspace, tree, next)).toEqual(['a']);
    tree = next;
  }
});

test('a later process sees what changed in between', async () => {
  const { workspace, root, home, at } = project({ 'a/1': 'x', 'a/2': 'y', 'b/3': 'z' });
  await settle();
  const before = await workspace.snapshot();
  await workspace.close();
  writeFiles(root, { 'a/2': 'Y', 'c/4': '' });
  fs.rmSync(at('b/3'));
  const later = open({ root, home });
  expect(await changed(later, before, await later.snapshot(before))).toEqual(['a/2', 'b/3', 'c/4']);
});

test('`only` looks at its paths, ignored or not, and they stay tracked', async () => {
  const { workspace, root, at } = project({ '.gitignore': '.env', '.env': 'a', other: 'a' });
  const start = await workspace.snapshot();
  writeFiles(root, { other: 'b', '.git/config': '' });
  const outside = join(scratch({ file: '' }), 'file');
  const next = await workspace.snapshot(start, [at('.env'), 'missing', '.git/config', outside]);
  expect(await changed(workspace, start, next)).toEqual(['.env']);
  writeFiles(root, { '.env': 'b' });
  expect(await changed(workspace, next, await workspace.snapshot(next))).toEqual(['.env', 'other']);
});

test.skipIf(onWindows)('`only` tracks the file that a write through a link lands in', async () => {
  const { workspace, at } = project({ 'real/a': '1', 'real/b': '1' });
  fs.symlinkSync('real', at('folder'));
  fs.symlinkSync('real/b', at('file'));
  const start = await workspace.snapshot();
  for (const path of ['folder/a', 'file']) fs.writeFileSync(at(path), '2');
  const next = await workspace.snapshot(start, ['folder/a', 'file']);
  expect(await changed(workspace, start, next)).toEqual(['real/a', 'real/b']);
});

test.skipIf(onWindows)('pipes are skipped and links are not followed', async () => {
  const { workspace, at } = project({ 'was/file': '' });
  const start = await workspace.snapshot();
  execFileSync('mkfifo', [at('pipe'), at('.gitignore')]);
  fs.rmSync(at('was'), { recursive: true });
  fs.symlinkSync(scratch({ file: '' }), at('was'));
  expect(await tracked(workspace, await workspace.snapshot(start, ['pipe']))).toEqual(['was']);
});

test.skipIf(onWindows)('unreadable files stay tracked', async () => {
  const { workspace, at, root } = project({ file: '1', 'folder/inner': '1' });
  const start = await workspace.snapshot();
  for (const path of ['file', 'folder']) fs.chmodSync(at(path), 0);
  // Root can read anything, so it looks as nobody.
  const user = process.geteuid();
  fs.chmodSync(root, 0o755);
  if (user === 0) process.seteuid(65534);
  const paths = await tracked(workspace, start).finally(() => process.seteuid(user));
  fs.chmodSync(at('folder'), 0o700);
  expect(paths).toEqual(['file', 'folder/inner']);
});

test.runIf(process.platform === 'linux')('names that are not UTF-8 are put back', async () => {
  const { workspace, root } = project({
    'new\nline': '',
    '...': '',
    'back\\slash': '',
    '.gitignore': 'x',
  });
  const folder = Buffer.concat([Buffer.from(`${root}/`), Buffer.of(0xd6, 0xd0)]);
  const file = Buffer.concat([folder, Buffer.of(0x2f, 0xff)]);
  fs.mkdirSync(folder);
  fs.writeFileSync(file, 'kept');
  const start = await workspace.snapshot();
  expect((await workspace.list(start)).size).toBe(5);
  fs.unlinkSync(file);
  fs.rmdirSync(folder);
  await undo(workspace, start, await workspace.snapshot(start));
  expect(fs.readFileSync(file, 'utf8')).toBe('kept');
});

test('a 100 MB file is tracked but not kept', async () => {
  const { workspace, at } = project({ big: '' });
  fs.truncateSync(at('big'), 100e6);
  const start = await workspace.snapshot();
  expect(await workspace.snapshot(start)).toBe(start);
  fs.writeFileSync(at('big'), 'x', { flag: 'r+' });
  const [{ before }] = await workspace.diff(start, await workspace.snapshot(start));
  expect(await workspace.read(before)).toBeUndefined();
  await expect(workspace.restore('big', before)).rejects.toMatchObject({
    code: 'SNAPSHOT_NOT_KEPT',
  });
});

test.for(['files', 'bytes'])('too many %s are refused once, and `only` works on', async (what) => {
  const notices = [];
  const limit = what === 'files' ? { maxFiles: 4 } : { budget: 1e6 };
  const files = { a: '', b: '', c: '', d: '', e: '' };
  const { workspace, at } = project(files, { ...limit, onNotice: (text) => notices.push(text) });
  if (what === 'bytes') for (const name in files) fs.truncateSync(at(name), 15e6);
  for (const _ of [1, 2]) {
    await expect(workspace.snapshot()).rejects.toMatchObject({ code: 'WORKSPACE_TOO_LARGE' });
  }
  expect(notices).toEqual([expect.stringContaining('.gitignore')]);
  expect([...(await workspace.list(await workspace.snapshot(undefined, ['a']))).keys()]).toEqual([
    'a',
  ]);
});

test.skipIf(onWindows)('restore stays within the root, and loses nothing', async () => {
  const { workspace, at } = project({ a: '1', 'full/file': '2' });
  const outside = scratch({ victim: 'safe' });
  const version = (await workspace.list(await workspace.snapshot())).get('a');
  fs.symlinkSync(outside, at('out'));
  fs.symlinkSync(join(outside, 'victim'), at('link'));
  const refused = { code: 'RESTORE_REFUSED' };
  for (const path of ['../x', join(outside, 'victim'), 'out/victim', '.git/config', '']) {
    await expect(workspace.restore(path, version)).rejects.toMatchObject(refused);
    await expect(workspace.restore(path, undefined)).rejects.toMatchObject(refused);
  }
  for (const path of ['full', 'a/b']) {
    await expect(workspace.restore(path, version)).rejects.toMatchObject(refused);
  }
  await workspace.restore('link', version);
  expect(fs.lstatSync(at('link')).isFile()).toBe(true);
  expect(fs.readFileSync(join(outside, 'victim'), 'utf8')).toBe('safe');
});

test('restore makes parents in another root, and removes the folders it empties', async () => {
  const { workspace } = project({ a: '1' });
  const copy = join(scratch(), 'copy');
  await workspace.restore(
    'x/y/z',
    (await workspace.list(await workspace.snapshot())).get('a'),
    copy,
  );
  expect(fs.readFileSync(join(copy, 'x/y/z'), 'utf8')).toBe('1');
  await workspace.restore('x/y/z', undefined, copy);
  expect(fs.readdirSync(copy)).toEqual([]);
});

function onDisk(root, folder = '') {
  return fs.readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const file = join(root, path);
    if (entry.isDirectory()) return onDisk(root, path);
    if (entry.isSymbolicLink()) return [[path, fs.readlinkSync(file)]];
    return [[path, fs.statSync(file).mode, fs.readFileSync(file, 'hex')]];
  });
}

function perform(root, { parts, kind, content }) {
  const path = join(root, ...parts);
  for (let depth = 1; depth < parts.length; depth++) {
    const parent = join(root, ...parts.slice(0, depth));
    if (fs.lstatSync(parent, { throwIfNoEntry: false })?.isDirectory() === false)
      fs.unlinkSync(parent);
  }
  fs.mkdirSync(dirname(path), { recursive: true });
  if (fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) fs.unlinkSync(path);
  fs.rmSync(path, { recursive: true, force: true });
  if (kind === 'link') fs.symlinkSync('a', path);
  else if (kind !== 'remove') fs.writeFileSync(path, content, { mode: kind });
}

test.skipIf(onWindows)(
  'any edits can be undone, and the id depends on the state alone',
  async () => {
    const step = fc.record({
      parts: fc.array(fc.constantFrom('a', 'b', '文 件', '__proto__'), {
        minLength: 1,
        maxLength: 3,
      }),
      kind: fc.constantFrom(0o644, 0o755, 0o400, 'link', 'remove'),
      content: fc.uint8Array({ maxLength: 8 }),
    });
    const steps = fc.array(step, { maxLength: 10 });
    const home = scratch();
    const property = fc.asyncProperty(steps, steps, async (setUp, edits) => {
      const root = scratch();
      const workspace = open({ root, home });
      for (const edit of setUp) perform(root, edit);
      const [start, original] = [await workspace.snapshot(), onDisk(root)];
      let tree = start;
      for (const edit of edits) {
        perform(root, edit);
        const next = await workspace.snapshot(tree);
        if (edit.kind !== 'remove')
          expect(await workspace.snapshot(tree, [edit.parts.join('/')])).toBe(next);
        tree = next;
      }
      expect(await tracked(workspace)).toEqual(
        onDisk(root)
          .map(([path]) => path)
          .sort(),
      );
      await undo(workspace, start, tree);
      expect(onDisk(root)).toEqual(original);
      expect(await workspace.snapshot(tree)).toBe(start);
      await workspace.close();
    });
    await fc.assert(property, { seed: 3, numRuns: 80 });
  },
);
