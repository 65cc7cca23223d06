import { symlinkSync } from 'node:fs';
import { join, matchesGlob } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { atAnyDepth, matchBroadly, matchExactly, splitGlob } from '../../src/machinery/globs.ts';
import { scratch } from '../support/scratch.ts';

const SEEDED = { seed: 3, numRuns: 500 };
const CWD = '/no such/pro[j]ect (1)';

test.for([
  ['test/**', 'test/a/.b', true],
  ['test/**', 'test', true],
  ['test/**', 'tests/a', false],
  ['test/', 'test/a', true],
  ['./test', 'test/a', true],
  ['test/*.js', 'test/a.js', true],
  ['test/*.js', 'test/a/b.js', false],
  ['test/*', 'test', false],
  ['*.md', 'docs/a.md', false],
  ['**/*.md', 'a.md', true],
  ['**/*.md', 'line\nbreak/a\n.md', true],
  ['{src,lib/x}/**', 'lib/x/a', true],
  ['[!a].js', 'b.js', true],
  ['[!a].js', 'a.js', false],
  ['app/[id].tsx', 'app/[id].tsx', true],
  ['app/[id]/**', 'app/[id]/page.tsx', true],
  ['app/(auth)/**', 'app/(auth)/page.tsx', true],
  ['*/(auth)/**', 'app/(auth)/page.tsx', true],
  ['*/(auth)/**', 'app/auth/page.tsx', false],
  ['*/a|b', 'x/a', false],
  ['*/c++/*.h', 'x/c++/a.h', true],
  ['文档/*.md', '文档/说明.md', true],
  ['../other/*', '../other/a', true],
  ['**', '../other', false],
  ['', 'a', false],
] as const)('%j against %j is %s', ([glob, path, expected]) => {
  expect(matchExactly([glob], CWD)(join(CWD, path))).toBe(expected);
});

test('only a glob without a slash is widened to any depth', () => {
  const globs = ['*.pem', '!a.pem', 'a/b', './a', '.', '..', '~'];
  expect(globs.map(atAnyDepth)).toEqual(['**/*.pem', '!**/a.pem', ...globs.slice(2)]);
  expect(matchBroadly(['*.pem', '!a.pem'], CWD)(`${CWD}/x/b.pem`)).toBe(true);
  expect(matchBroadly(['!a.pem', '*.pem'], CWD)(`${CWD}/x/a.pem`)).toBe(false);
});

test('a link means itself and its target, and a loop of links is no error', () => {
  const folder = scratch({ 'real/a.js': '' });
  symlinkSync('real', join(folder, 'link'));
  symlinkSync('loop', join(folder, 'loop'));
  const matches = matchExactly(['link/*.js', 'loop/*'], folder);
  const paths = ['link/a.js', 'real/a.js', 'loop/a', 'a.js'];
  expect(paths.map((path) => matches(join(folder, path)))).toEqual([true, true, true, false]);
  expect(splitGlob('link/**/a/', folder)).toEqual({ base: join(folder, 'real'), rest: '**/a' });
});

const pathOf = (names) => fc.array(names, { minLength: 1, maxLength: 4 });
const PLAIN = pathOf(fc.constantFrom('a', 'b', 'ab', 'a.js', 'b.js'));
const GLOB = pathOf(fc.constantFrom('a', 'b', '*', '**', '?', '*.js', 'a*', '{a,b}', '[ab]'));

test("a glob means what it does to Node's matcher, for a path or a folder above it", async () => {
  const property = fc.property(GLOB, PLAIN, (parts, names) => {
    // The two differ in whether a closing `/**` covers the folder itself.
    fc.pre(parts.at(-1) !== '**');
    const glob = parts.join('/');
    const expected = names.some((_, at) => matchesGlob(names.slice(0, at + 1).join('/'), glob));
    expect(matchExactly([glob], CWD)(join(CWD, ...names))).toBe(expected);
  });
  await fc.assert(property, SEEDED);
});

test('any name matches itself and all below it, until it is taken out', async () => {
  const name = fc
    .string({
      unit: fc.constantFrom(...'ab文 .*?[]{}()|+^$,"\'@#\n'.split('')),
      minLength: 1,
      maxLength: 6,
    })
    .filter((text) => text !== '.' && text !== '..');
  const property = fc.property(pathOf(name), name, (names, inner) => {
    const [glob, path] = [names.join('/'), join(CWD, ...names)];
    expect(matchExactly([glob], CWD)(path)).toBe(true);
    expect(matchBroadly([`./${glob}`], CWD)(join(path, inner))).toBe(true);
    expect(matchExactly(['**/*'], CWD)(path)).toBe(true);
    expect(matchExactly(['**', `!${glob}`], CWD)(path)).toBe(false);
    expect(matchExactly([glob], CWD)(join(`${CWD}2`, ...names))).toBe(false);
  });
  await fc.assert(property, SEEDED);
});
