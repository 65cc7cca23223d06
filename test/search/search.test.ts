import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ripgrep } from '../../src/machinery/ripgrep.ts';
import { failure, specs, toolsIn } from '../files/tools.ts';
import { scratch } from '../support/scratch.ts';

const posix = test.skipIf(process.platform === 'win32');

const PROJECT = {
  '.gitignore': 'dist/\n*.gen.ts\n',
  '.github/ci.yml': 'needle\n',
  'dist/out.ts': 'needle\n',
  'src/a.gen.ts': 'needle\n',
  'src/a.ts': 'hay\r\nneedle\r\n',
  'src/deep/b.ts': 'Needle --flag\n',
  'binary.bin': 'needle\0\0\0\x01',
};

test.each([{}, { '.git/HEAD': 'needle' }])(
  'ignore rules hold and dotfiles count: %j',
  async (git) => {
    const { grep, glob } = toolsIn(scratch({ ...PROJECT, ...git }));
    expect(await grep({ pattern: 'needle' })).toBe('.github/ci.yml:1:needle\nsrc/a.ts:2:needle');
    expect(await grep({ pattern: 'needle$', glob: '*.ts' })).toBe('src/a.ts:2:needle');
    expect(await grep({ pattern: 'needle', path: 'dist' })).toBe('dist/out.ts:1:needle');
    expect(await glob({ pattern: '**/*' })).toBe(
      '.github/ci.yml\n.gitignore\nbinary.bin\nsrc/a.ts\nsrc/deep/b.ts',
    );
  },
);

test('a .gitignore above the repository does not apply', async () => {
  const home = scratch({ '.gitignore': '*', 'work/.git/HEAD': '', 'work/a': '' });
  expect(await toolsIn(join(home, 'work')).glob({ pattern: '*' })).toBe('a');
});

test.each([
  [{ pattern: '*.ts' }, 'src/a.ts\nsrc/deep/b.ts'],
  [{ pattern: 'src/*.ts' }, 'src/a.ts'],
  [{ pattern: './src/**/b.{ts,js}' }, 'src/deep/b.ts'],
  [{ pattern: 'src/deep/' }, 'src/deep/b.ts'],
  [{ pattern: '../*.ts', path: 'src/deep' }, 'src/a.ts'],
  [{ pattern: '[!a].ts' }, 'src/deep/b.ts'],
  [{ pattern: 'nowhere/*' }, expect.stringContaining('No files match')],
])('glob %j', async (input, expected) => {
  expect(await toolsIn(scratch(PROJECT)).glob(input)).toEqual(expected);
});

test.each([
  [{ pattern: '--flag' }, 'src/deep/b.ts:1:Needle --flag'],
  [{ pattern: 'NEEDLE(?= )', ignore_case: true }, 'src/deep/b.ts:1:Needle --flag'],
  [{ pattern: 'hay', path: 'src/a.ts' }, 'src/a.ts:1:hay'],
  [{ pattern: 'eedle', path: 'src', glob: 'src/*.ts' }, 'src/a.ts:2:needle'],
  [{ pattern: 'needle', glob: '!*.ts' }, '.github/ci.yml:1:needle'],
  [{ pattern: 'needle', path: 'binary.bin' }, 'binary.bin:1:[binary]'],
  [{ pattern: 'h[^\\n]y|\\\\n' }, 'src/a.ts:1:hay'],
  [{ pattern: 'absent' }, expect.stringContaining('No matches')],
])('grep %j', async (input, expected) => {
  expect(await toolsIn(scratch(PROJECT)).grep(input)).toEqual(expected);
});

test('a glob touches the folder that its pattern leads to', () => {
  const root = scratch({ 'work/a': '' });
  const glob = specs.find(({ name }) => name === 'glob');
  expect(glob.touches({ pattern: '../other/*' }, { cwd: join(root, 'work') })).toEqual([
    { kind: 'read', target: join(root, 'other') },
  ]);
});

test('words are found in every encoding', async () => {
  const { grep } = toolsIn(
    scratch({
      a: iconv.encode('id 会议纪要\n', 'gbk'),
      b: iconv.encode('\ufeff会议\r\n', 'utf-16le'),
      c: '会议 café',
      d: iconv.encode('id café', 'windows-1252'),
    }),
  );
  expect(await grep({ pattern: '会议' })).toBe('a:1:id 会议纪要\nb:1:会议\nc:1:会议 café');
  expect(await grep({ pattern: 'café' })).toBe('c:1:会议 café\nd:1:id café');
  expect(await grep({ pattern: 'id' })).toBe('a:1:id 会议纪要\nd:1:id café');
});

test('output is sorted and bounded, and counts only what may be read', async () => {
  const names = Array.from({ length: 250 }, (_, i) => `f${1000 + i}`);
  const files = Object.fromEntries(names.map((name) => [name, 'x\nx\n']));
  const folder = scratch({ ...files, 'a-secret': 'x', long: 'y'.repeat(1e6) });
  const { grep, glob } = toolsIn(folder, { mayRead: (path) => path !== join(folder, 'a-secret') });
  expect((await grep({ pattern: 'x' })).split('\n')).toEqual([
    ...names.slice(0, 50).flatMap((name) => [`${name}:1:x`, `${name}:2:x`]),
    '[100 of 500 matches in 250 files shown. Narrow the search.]',
  ]);
  expect((await glob({ pattern: '*' })).split('\n')).toEqual([
    ...names.slice(0, 200),
    '[200 of 251 files shown. Narrow the pattern or path.]',
  ]);
  expect((await grep({ pattern: 'y' })).length).toBeLessThan(500);
});

posix('odd names stay names', async () => {
  const { grep } = toolsIn(scratch({ '-': 'x', 'a\nb': 'x', '中 文': 'x' }));
  expect(await grep({ pattern: 'x' })).toBe('-:1:x\n"a\\nb":1:x\n中 文:1:x');
});

test("the user's ripgrep config has no say", async () => {
  const folder = scratch({ config: '--invert-match', file: 'x\ny' });
  vi.stubEnv('RIPGREP_CONFIG_PATH', join(folder, 'config'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await toolsIn(folder).grep({ pattern: 'x' })).toBe('file:1:x');
});

test('bad input is named', async () => {
  const { grep, glob } = toolsIn(scratch(PROJECT));
  for (const pattern of ['a(', 'a\0', 'a\nb', 'a\\nb']) {
    expect((await failure(grep({ pattern }))).type).toBe('invalid_pattern');
  }
  expect((await failure(glob({ pattern: '' }))).type).toBe('invalid_pattern');
  expect((await failure(grep({ pattern: 'a', path: 'nowhere' }))).type).toBe('not_found');
});

test('an empty folder has no matches', async () => {
  const { grep, glob } = toolsIn(scratch());
  expect(await grep({ pattern: 'a' })).toMatch(/^No matches[^\n]*$/);
  expect(await glob({ pattern: '*' })).toMatch(/^No files[^\n]*$/);
});

posix('a search that never ends times out, or ends with the run', async () => {
  const folder = scratch();
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  const run = new AbortController();
  expect((await failure(ripgrep(['x', 'pipe'], folder, run.signal, 0.05))).type).toBe('timeout');
  const search = ripgrep(['x', 'pipe'], folder, run.signal);
  run.abort(new Error('cancelled'));
  await expect(search).rejects.toThrow('cancelled');
});
