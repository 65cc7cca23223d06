import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decodeText, readUserText } from '../../src/machinery/encoding.ts';
import { scratch } from '../support/scratch.ts';

const CHINESE = [
  '你好',
  '中',
  '联通',
  '你好世界\n',
  'name=张三',
  '用Python写',
  '# API的说明\n',
  '繁體中文測試',
  'a😀b',
];
const WESTERN = [
  'café',
  'Größe',
  'Müller',
  'informação',
  'AÇÃO',
  '“quoted” — 5 €',
  'été\n',
  '«\xa0Ça\xa0»',
  'it’s',
  '¿Qué?',
  '±5°C',
  'hyvää päivää',
  'créée',
];
const WIDE = [
  'a',
  'hi\r\n',
  '你好世界',
  '会议纪要\n',
  'Привет, мир',
  'café 😀',
  'こんにちは',
  '안녕 하세요',
];

test.each([
  ...CHINESE.map((text) => ['gb18030', text]),
  ...WESTERN.map((text) => ['windows-1252', text]),
  ...WIDE.flatMap((text) => [
    ['utf-16le', text],
    ['utf-16be', text],
  ]),
  ...[...CHINESE, ...WESTERN, '', 'Bush hid the facts', '\x1b[31mred\x1b[0m', 'a\x01b\x01'].map(
    (text) => ['utf-8', text],
  ),
])('recognises %s in %j without a mark', (encoding, text) => {
  expect(decodeText(iconv.encode(text, encoding))).toEqual({ text, encoding, bom: 0 });
});

test('any text with a byte order mark is read back without it', async () => {
  const encodings = fc.constantFrom('utf-8', 'utf-16le', 'utf-16be');
  const property = fc.asyncProperty(
    fc.string({ unit: 'grapheme' }),
    encodings,
    async (text, encoding) => {
      expect(decodeText(iconv.encode(`\ufeff${text}`, encoding))).toMatchObject({ text, encoding });
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('a stray byte does not turn UTF-8 into another encoding', () => {
  for (const text of ['café ', '中文 ', 'Привет ']) {
    const bytes = Buffer.concat([Buffer.from(text), Buffer.from([0xff])]);
    expect(decodeText(bytes)?.text).toBe(`${text}\ufffd`);
  }
});

test('binary data is not text', () => {
  expect(decodeText(Buffer.from([0, 1, 2, 3]))).toBeUndefined();
  expect(decodeText(Buffer.alloc(64))).toBeUndefined();
  expect(decodeText(Buffer.from('abc\0def\0'))).toBeUndefined();
  for (let seed = 0; seed < 100; seed++) {
    const noise = createHash('shake256', { outputLength: 512 }).update(`${seed}`).digest();
    expect(decodeText(noise)).toBeUndefined();
  }
});

test('readUserText gives LF, and says what it cannot read', () => {
  const folder = scratch({
    text: iconv.encode('\ufeffa\r\nb\rc', 'utf-16le'),
    zeros: Buffer.alloc(9),
  });
  expect(readUserText(join(folder, 'text'))).toBe('a\nb\nc');
  expect(() => readUserText(folder)).toThrow('is a folder');
  expect(() => readUserText(join(folder, 'zeros'))).toThrow('is binary');
  expect(() => readUserText(join(folder, 'text'), 4)).toThrow('limit of 4 bytes');
  expect(() => readUserText(join(folder, 'no'))).toThrow(
    expect.objectContaining({ code: 'ENOENT' }),
  );
});

test.skipIf(process.platform === 'win32')('readUserText does not wait for a pipe', () => {
  const pipe = join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  expect(() => readUserText(pipe)).toThrow('is a pipe');
});
