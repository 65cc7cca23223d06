import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { Capture } from '../../src/adapters/shell/capture.ts';
import { clip } from '../../src/machinery/clip.ts';
import { findSecrets } from '../../src/machinery/secrets.ts';
import { scratch } from '../support/scratch.ts';
import { world } from './support.ts';

const KEY = 'sk-Zq81mVx0Lp27';
const PEM = '-----BEGIN KEY-----\nQk9E\nWQ==\n-----END KEY-----';
const secrets = findSecrets({ API_KEY: KEY, SSH_KEY: PEM });

function captured(bytes, size, path = join(scratch(), 'out')) {
  const capture = new Capture(path, secrets);
  for (let at = 0; at < bytes.length; at += size) capture.write(bytes.subarray(at, at + size));
  return capture.finish();
}

test('large output is head and tail, with all of it in a private file', async () => {
  const { run, outputs } = world();
  const { output, file } = await run('seq 100000');
  const whole = Array.from({ length: 100_000 }, (_, index) => `${index + 1}\n`).join('');
  const gap = `\n[... ${whole.length - 16_000} bytes left out ...]\n`;
  expect(output).toBe(whole.slice(0, 4000) + gap + whole.slice(-12_000));
  expect(readFileSync(file, 'utf8') === whole).toBe(true);
  expect([statSync(outputs).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
});

test('a flood leaves a capped file with the true start and end', async () => {
  const ended = await world().run('echo first; yes 你好😀 | head -n 5000000; echo last');
  const stored = readFileSync(ended.file, 'utf8');
  expect(ended.output).toContain(`[... ${55_000_011 - 16_000} bytes left out ...]`);
  expect(statSync(ended.file).size).toBeLessThan(5e6);
  for (const text of [ended.output, stored]) {
    expect(text.startsWith('first\n你好😀\n') && text.endsWith('你好😀\nlast\n')).toBe(true);
    expect(text.includes('\ufffd')).toBe(false);
  }
});

test('where the file cannot be written, head and tail still arrive', () => {
  const path = join(scratch({ taken: '' }), 'taken', 'out');
  const ended = captured(Buffer.from(`${'line\n'.repeat(9000)}end`), 4096, path);
  expect(ended).toEqual({ output: expect.stringMatching(/^line\n[^]*left out[^]*end$/) });
});

test.each([
  ['colours', '\x1b[1;31mred\x1b[0m \x1b(Bok\n', 'red ok\n'],
  ['titles and links', '\x1b]0;title\x07\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\', 'link'],
  ['progress bars', '10%\r50%\r\x1b[K100%\r\nnext\r', '100%\nnext'],
  ['a counter', '\rstep 1\rstep 2\r      \rdone\n', 'done\n'],
  ['CR line ends', 'name,share\rtea,10%\r\rrice,90%\r', 'name,share\ntea,10%\n\nrice,90%\n'],
  ['CR line ends after dates', '1/2/2020,3\r1/3/2020,4', '1/2/2020,3\n1/3/2020,4'],
  ['CRLF', 'a\r\nb\r\r\n', 'a\nb\n'],
  ['NUL bytes', 'one\0two\0', 'one two '],
  ['GBK', iconv.encode('错误: 找不到文件\n', 'gbk'), '错误: 找不到文件\n'],
  ['Windows-1252', iconv.encode('Größe café “x”\n', 'win1252'), 'Größe café “x”\n'],
  ['UTF-16', iconv.encode('héllo 你好\r\n', 'utf16le', { addBOM: true }), 'héllo 你好\n'],
  ['UTF-8 that was cut', Buffer.from('你好世界').subarray(0, 11), '你好世\ufffd'],
  ['two encodings', Buffer.from('caf\xe9\n\xe4\xbd\xa0\xe5\xa5\xbd\n', 'latin1'), 'café\n你好\n'],
])('reads %s as plain text', (_, printed, expected) => {
  expect(captured(Buffer.from(printed), 1000).output).toBe(expected);
});

test('however output is split, the text is the same and holds no secret', async () => {
  const colouredKey = `${KEY.slice(0, 5)}\x1b[31m${KEY.slice(5)}`;
  const pieces = fc.constantFrom('a', '好', '😀', '\n', '\r\n', '\x1b[0m', KEY, PEM, colouredKey);
  const property = fc.property(fc.array(pieces), fc.integer({ min: 1, max: 30 }), (parts, size) => {
    const expected = parts
      .join('')
      .replaceAll(/\x1b\[\d+m|\r/g, '')
      .replaceAll(KEY, '[secret:API_KEY]')
      .replaceAll(PEM, '[secret:SSH_KEY]');
    expect(captured(Buffer.from(parts.join('')), size, 'unused').output).toBe(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('no cut in one endless line shows part of a secret', () => {
  for (const padding of [0, 4, 9]) {
    const bytes = Buffer.from(`${KEY} `.repeat(330_000) + '.'.repeat(padding));
    const { output, file } = captured(bytes, 65_521);
    expect(/Zq8|p27/.test(output + readFileSync(file, 'utf8'))).toBe(false);
  }
});

test('progress and a live file never show the start of a secret', () => {
  const path = join(scratch(), 'out');
  const capture = new Capture(path, secrets);
  capture.keepInFile();
  capture.write(Buffer.from(`key: ${KEY.slice(0, -1)}`));
  capture.sync();
  expect([capture.latest(100), readFileSync(path, 'utf8')]).toEqual(['key: ', 'key: ']);
  capture.write(Buffer.from(KEY.slice(-1)));
  capture.finish();
  expect(readFileSync(path, 'utf8')).toBe('key: [secret:API_KEY]');
});

test('any bytes give well-formed text without control characters', async () => {
  const property = fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), (bytes) => {
    const { output } = captured(Buffer.from(bytes), 7, 'unused');
    expect(output.isWellFormed()).toBe(true);
    expect(output).not.toMatch(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('clip keeps within its limit and never splits a character', async () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '😀', '好'), maxLength: 200, size: 'max' });
  const property = fc.property(texts, fc.nat(150), (text, limit) => {
    const clipped = clip(text, limit);
    expect(clipped.length).toBeLessThanOrEqual(limit);
    expect(clipped.isWellFormed()).toBe(true);
    if (text.length <= limit) expect(clipped).toBe(text);
    const [head, count, tail] = clipped.split(/\n\[\.{3} (\d+) characters left out \.{3}\]\n/);
    if (count === undefined) return;
    expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
    expect(head.length + Number(count) + tail.length).toBe(text.length);
  });
  await fc.assert(property, { seed: 1 });
});
