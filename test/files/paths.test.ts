import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { displayPath, isInside, resolvePath } from '../../src/machinery/paths.ts';
import { scratch } from '../support/scratch.ts';

test.skipIf(process.platform === 'win32').each([
  ['link/file', 'out/deep/file'],
  ['link/new/file', 'out/deep/new/file'],
  ['link/../new', 'out/new'],
  ['missing/../link/new', 'out/deep/new'],
  ['dangling', 'out/nothing'],
  ['dangling/a/', 'out/nothing/a'],
  ['./a//b/..', 'work/a'],
  ['~a', 'work/~a'],
  ['', 'work'],
])('%j resolves to %s', (path, expected) => {
  const root = scratch({ 'out/deep/file': '', 'work/file': '' });
  symlinkSync('../out/deep', join(root, 'work/link'));
  symlinkSync('link/../nothing', join(root, 'work/dangling'));
  expect(resolvePath(join(root, 'work'), path)).toBe(join(root, expected));
});

test('a loop of links is an error', () => {
  const root = scratch();
  symlinkSync('loop', join(root, 'loop'));
  expect(() => resolvePath(root, 'loop')).toThrow('too many links');
});

test('~ is the home folder, and a file of that name is shown so that it is not', () => {
  const root = scratch();
  expect(resolvePath(root, '~')).toBe(resolvePath(root, homedir()));
  expect(displayPath(root, join(root, '~'))).toBe('./~');
});

test('inside means below, not beside', () => {
  const root = scratch();
  expect(isInside(root, root)).toBe(true);
  expect(isInside(root, join(root, '..dots'))).toBe(true);
  expect(isInside(root, `${root}-other`)).toBe(false);
  expect(displayPath(root, join(root, 'a', 'b'))).toBe('a/b');
  expect(displayPath(root, `${root}-other`)).toBe(`${root}-other`);
});
