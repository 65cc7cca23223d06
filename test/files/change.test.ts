import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { diffOf } from '../../src/plugins/files/diff.ts';
import { scratch } from '../support/scratch.ts';
import { failure, toolsIn } from './tools.ts';

const posix = test.skipIf(process.platform === 'win32');

function withFile(content) {
  const folder = scratch({ file: content });
  const path = join(folder, 'file');
  const tools = toolsIn(folder);
  return {
    folder,
    path,
    bytes: () => fs.readFileSync(path),
    read: () => tools.read({ path: 'file' }),
    write: (text) => tools.write({ path: 'file', content: text }),
    edit: (old_string, new_string, replace_all) =>
      tools.edit({ path: 'file', old_string, new_string, replace_all }),
  };
}

test.each([
  ['CRLF', 'a\r\nb\r\nc\r\n', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc\r\n'],
  ['a leading line end', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['a last line without an end', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['CR', 'a\rb\r', 'a\nb', 'a\nx\nb', 'a\rx\rb\r'],
  ['mixed ends around', 'a\nb\r\nc\n', 'b', 'b\nx', 'a\nb\r\nx\r\nc\n'],
  ['mixed ends within', 'a\nb\r\nc\nd', 'a\nb\nc\n', 'new\na\nB\nc\n', 'new\na\nB\r\nc\nd'],
  ['CRLF in the arguments', 'a\r\nb', 'a\r\nb', 'c\r\nd', 'c\r\nd'],
  ['dollar signs', 'a(.*)b', '(.*)', "$& $1 $$ $' \\n", "a$& $1 $$ $' \\nb"],
])('edit handles %s', async (_, before, from, to, after) => {
  const file = withFile(before);
  await file.edit(from, to);
  expect(file.bytes().toString()).toBe(after);
});

const FORMATS = [
  ['utf-8', '\ufeff', '中文 😀'],
  ['utf-16le', '\ufeff', '中文 😀'],
  ['utf-16be', '\ufeff', '中文 😀'],
  ['utf-16le', '', 'café'],
  ['utf-16be', '', 'café'],
  ['gbk', '', '会议纪要'],
  ['gb18030', '', '会议纪要😀'],
  ['windows-1252', '', '“café” €'],
];

test.each(FORMATS)('edit and write keep %s with mark %j', async (encoding, bom, word) => {
  const file = withFile(iconv.encode(`${bom}one ${word}\r\ntwo\r\n`, encoding));
  await file.edit(`${word}\ntwo`, `2\n${word}`);
  expect(file.bytes()).toEqual(iconv.encode(`${bom}one 2\r\n${word}\r\n`, encoding));
  await file.write(`${word} again\n`);
  expect(file.bytes()).toEqual(iconv.encode(`${bom}${word} again\r\n`, encoding));
});

test('an edit changes no byte outside its span', async () => {
  const file = withFile('');
  const piece = fc.constantFrom('a', ' ', '\n', '\r\n', '中', '\\', '😀');
  const side = fc.array(piece).map((pieces) => pieces.join(''));
  const encodings = fc.constantFrom('utf-8', 'utf-16le', 'utf-16be');
  const property = fc.asyncProperty(side, side, encodings, async (head, tail, encoding) => {
    const around = (middle) =>
      Buffer.concat([iconv.encode(`\ufeff${head}${middle}${tail}`, encoding), Buffer.from([0xff])]);
    fs.writeFileSync(file.path, around('<\r\n>'));
    await file.read();
    await file.edit('<\n>', 'é\né');
    expect(file.bytes()).toEqual(around('é\r\né'));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('half of a GBK character is never matched', async () => {
  const file = withFile(iconv.encode('这是中文乗 \\ 结束\n', 'gbk'));
  await file.edit('\\', '/');
  expect(iconv.decode(file.bytes(), 'gbk')).toBe('这是中文乗 / 结束\n');
});

test.each([
  ['windows-1252', 'café x', '中'],
  ['gbk', '中文 x', '😀'],
  ['utf-8', 'x', '\ud83d'],
])('what %s cannot hold is refused', async (encoding, text, character) => {
  const file = withFile(iconv.encode(text, encoding));
  expect((await failure(file.edit('x', character))).message).toContain(JSON.stringify(character));
  expect((await failure(file.write(character))).type).toBe('unencodable');
  expect(file.bytes()).toEqual(iconv.encode(text, encoding));
});

test('an ambiguous match shows each place, and replace_all takes them all', async () => {
  const file = withFile('one\r\nx = 1\r\ntwo\r\nx = 1\r\naaa');
  const { type, message } = await failure(file.edit('x = 1', 'y'));
  expect(type).toBe('ambiguous_match');
  expect(message).toContain('1\tone\n2\tx = 1\n3\ttwo\n--\n3\ttwo\n4\tx = 1');
  expect((await failure(file.edit('aa', 'b'))).type).toBe('ambiguous_match');
  expect((await file.edit('x = 1', 'y', true)).text).toBe('Edited file in 2 places.');
  await file.edit('aa', 'b', true);
  expect(file.bytes().toString()).toBe('one\r\ny\r\ntwo\r\ny\r\nba');
});

test('a missing match shows the nearest text', async () => {
  const file = withFile('// sums\nfunction add(a, b) {\n\treturn a - b;\n}\n');
  const block = await failure(file.edit('function add(a,b) {\n  return a - b', 'x'));
  expect(block.message).toContain('nearest text:\n2\tfunction add(a, b) {\n3\t\treturn a - b;');
  expect((await failure(file.edit('ad(a, b)', 'x'))).message).toContain('text:\n2\tfunction');
  expect((await failure(file.edit('1\t// sums', 'x'))).suggestion).toContain('line numbers');
  expect((await failure(file.edit('', 'x'))).type).toBe('invalid_arguments');
  expect((await failure(file.edit('add', 'add'))).type).toBe('no_change');
});

test('a file that changed since it was seen is not overwritten, also after a resume', async () => {
  const folder = scratch({ file: 'one' });
  const records = new Map();
  await toolsIn(folder, { records }).read({ path: 'file' });
  fs.writeFileSync(join(folder, 'file'), 'ono');

  const { read, write, edit } = toolsIn(folder, { records });
  const change = { path: './file', content: 'x', old_string: 'n', new_string: 'N' };
  expect((await failure(write(change))).type).toBe('file_changed');
  expect((await failure(edit(change))).type).toBe('file_changed');
  expect(await read({ path: 'file' })).toBe('1\tono');
  fs.utimesSync(join(folder, 'file'), 1, 1);
  await edit(change);
  await write(change);
  fs.writeFileSync(join(folder, 'file'), 'y');
  expect((await failure(write(change))).type).toBe('file_changed');
});

posix.each([false, true])('mode and links are kept (hard link: %s)', async (hard) => {
  const { folder, path } = withFile('a long line');
  fs.chmodSync(path, 0o751);
  fs.symlinkSync('file', join(folder, 'soft'));
  if (hard) fs.linkSync(path, join(folder, 'hard'));
  const { edit, write } = toolsIn(folder);
  await write({ path: 'soft', content: 'a still longer line' });
  await edit({ path: 'soft', old_string: 'still longer ', new_string: '' });

  expect(fs.lstatSync(join(folder, 'soft')).isSymbolicLink()).toBe(true);
  expect(fs.statSync(path).mode & 0o777).toBe(0o751);
  const contents = fs
    .readdirSync(folder)
    .map((name) => fs.readFileSync(join(folder, name), 'utf8'));
  expect(contents).toEqual(Array(hard ? 3 : 2).fill('a line'));
});

posix.each([false, true])('a write that runs out of room loses nothing (hard link: %s)', (hard) => {
  const file = withFile('precious');
  if (hard) fs.linkSync(file.path, join(file.folder, 'hard'));
  const script = `
    const { toolsIn } = await import(${JSON.stringify(new URL('tools.ts', import.meta.url))});
    await toolsIn('.').write({ path: 'file', content: 'x'.repeat(1e5) }).catch((e) => console.log(e.type));`;
  const limited = [
    '-c',
    'ulimit -f 8; exec "$0" --input-type=module -e "$1"',
    process.execPath,
    script,
  ];
  expect(execFileSync('sh', limited, { cwd: file.folder }).toString()).toBe('too_large\n');
  expect(file.bytes().toString()).toBe('precious');
  expect(fs.readdirSync(file.folder)).toHaveLength(hard ? 2 : 1);
});

test('write makes folders, and refuses what is no file', async () => {
  const { write } = toolsIn(scratch());
  expect(await write({ path: 'a/b/c', content: 'x\ny\n' })).toEqual({
    text: 'Created a/b/c (2 lines).',
    display: '--- a/b/c\n+++ a/b/c\n@@ -0,0 +1,2 @@\n+x\n+y',
  });
  expect((await failure(write({ path: 'a', content: '' }))).type).toBe('not_a_file');
  expect((await failure(write({ path: 'new/', content: '' }))).type).toBe('not_a_file');
  expect((await failure(write({ path: 'a/b/c/d', content: '' }))).type).toBe('invalid_path');
});

test('the diff turns the old text into the new', async () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', '\n', 'c'), { maxLength: 20, size: 'max' })
    .map((parts) => parts.join(''));
  const property = fc.asyncProperty(text, text, text, text, async (head, from, to, tail) => {
    const [before, after] = [`${head}${from}${tail}\n`, `${head}${to}${tail}\n`];
    expect(applyPatch(before, `${diffOf('f', before, after)}\n`)).toBe(after);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the diff of a large file is short, and names the right line', async () => {
  const file = withFile(Array.from({ length: 100_000 }, (_, i) => `line ${i + 1};\n`).join(''));
  const { text, display } = await file.edit('line 70000;', 'changed');
  expect(text).toBe('Edited file at line 70000.');
  expect(display).toContain('@@ -69997,7 +69997,7 @@');
  expect((await file.edit('line', 'row', true)).display.split('\n').length).toBeLessThan(205);
});
