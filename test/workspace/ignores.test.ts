import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseIndex } from '../../src/adapters/workspace/git.ts';
import { lacksProgram } from '../support/needs.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { changed, git, open, project, settle, tracked } from './setup.ts';

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

test('dependencies, caches and the home are skipped with no ignore file', async () => {
  const root = scratch(
    empty(
      'src/target/a',
      'node_modules/a',
      'x/__pycache__/a',
      'env/pyvenv.cfg',
      'target/CACHEDIR.TAG',
      'home/config.yaml',
    ),
  );
  const workspace = open({ root, home: `${root}/home` });
  const named = await workspace.snapshot(undefined, ['home/config.yaml']);
  expect(await tracked(workspace, named)).toEqual(['src/target/a']);
});

test('a changed ignore file applies to unchanged folders, but drops no tracked file', async () => {
  const { workspace, root } = project({
    '.gitignore': '\ufeff*.a\r\n',
    ...empty('x/1.a', 'x/1.b'),
  });
  await settle();
  const start = await workspace.snapshot();
  expect(await tracked(workspace)).toEqual(['.gitignore', 'x/1.b']);
  writeFiles(root, { '.gitignore': '*.b' });
  expect(await tracked(workspace)).toEqual(['.gitignore', 'x/1.a']);
  expect(await tracked(workspace, start)).toEqual(['.gitignore', 'x/1.a', 'x/1.b']);
});

test('files that a changed ignore file reveals do not count as created', async () => {
  const { workspace, root } = project({
    '.gitignore': '.env\ndata/\n*.log',
    ...empty('.env', 'data/x/a'),
  });
  const start = await workspace.snapshot();
  writeFiles(root, { '.gitignore': '*.log', ...empty('new', 'named.log') });
  const next = await workspace.snapshot(await workspace.snapshot(start), ['named.log']);
  expect(await changed(workspace, start, next)).toEqual(['.gitignore', 'named.log', 'new']);
  writeFiles(root, { '.env': 'edited' });
  expect(await changed(workspace, next, await workspace.snapshot(next))).toEqual(['.env']);
});

test("a nested repository's files are tracked by its own rules, and no .git is", async () => {
  const { workspace } = project({
    '.gitignore': '*.log',
    '.git/modules/sub/info/exclude': 'local',
    'sub/.git': 'gitdir: ../.git/modules/sub\n',
    ...empty('a.log', 'sub/a.log', 'sub/local', 'nested/.git/HEAD', 'nested/a'),
  });
  expect(await tracked(workspace)).toEqual(['.gitignore', 'nested/a', 'sub/a.log']);
});

test('a repository above the root passes its rules down, unless they hide the root', async () => {
  const top = scratch({
    '.gitignore': 'dist\n/notes/**\n/notes',
    ...empty('.git/HEAD', 'p/app/a', 'p/app/dist/a', 'notes/a'),
  });
  expect(await tracked(open({ root: `${top}/p/app`, home: scratch() }))).toEqual(['a']);
  expect(await tracked(open({ root: `${top}/notes`, home: scratch() }))).toEqual(['a']);
});

test('a mangled index gives paths or none, and never throws', async () => {
  const version = fc.constantFrom(2, 3, 4);
  const property = fc.property(
    version,
    fc.uint8Array({ maxLength: 400, size: 'max' }),
    (number, rest) => {
      const header = Buffer.from([...Buffer.from('DIRC'), 0, 0, 0, number, 255, 255, 255, 255]);
      expect(parseIndex(Buffer.concat([header, rest]), 20).length).toBeLessThan(8);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

describe.skipIf(lacksProgram('git'))('beside git', () => {
  test.for([
    ['2', 'sha1'],
    ['3', 'sha1'],
    ['4', 'sha1'],
    ['4', 'sha256'],
  ])('ignored files in an index of version %s with %s are tracked', async ([version, hash]) => {
    const forced = ['a.log', `dist/${'long'.repeat(50)}`, 'dist/中文'];
    const { workspace, root, at } = project({
      '.gitignore': '*.log\ndist',
      ...empty(...forced, 'b.log', 'dist/b'),
    });
    git(root, 'init', `--object-format=${hash}`);
    git(root, 'add', '--force', ...forced);
    if (version !== '2') git(root, 'update-index', '--skip-worktree', 'a.log');
    git(root, 'update-index', '--index-version', version);
    const index = fs.readFileSync(at('.git/index'));
    expect(await tracked(workspace)).toEqual(['.gitignore', ...forced]);
    expect(fs.readFileSync(at('.git/index'))).toEqual(index);
  });

  test('nested ignore files hide what git hides', async () => {
    const { workspace, root } = project(
      empty(
        'a.log',
        'keep.log',
        'out/x',
        'src/a.log',
        'src/keep.log',
        'src/out/x',
        'src/out/b.log',
        'src/out/[id]/x',
        'src/[id]/out',
      ),
    );
    git(root, 'init');
    const pattern = fc.constantFrom(
      '*.log',
      'keep.log',
      'out',
      'out/',
      '/out',
      'out/*',
      '*',
      '*/',
      '**/x',
      'src/**',
      '\\[id\\]',
    );
    const line = fc.tuple(fc.constantFrom('', '!'), pattern).map((parts) => parts.join(''));
    const file = fc.array(line, { maxLength: 3 }).map((lines) => lines.join('\n'));
    const property = fc.asyncProperty(file, file, file, async (exclude, top, inner) => {
      writeFiles(root, {
        '.git/info/exclude': exclude,
        '.gitignore': top,
        'src/.gitignore': inner,
      });
      const listed = git(root, 'ls-files', '-z', '--others', '--exclude-standard');
      expect(await tracked(workspace)).toEqual(listed.split('\0').slice(0, -1).sort());
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });
});
