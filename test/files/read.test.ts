import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { encode } from 'gpt-tokenizer';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { pageOf } from '../../src/plugins/files/page.ts';
import { scratch } from '../support/scratch.ts';
import { failure, specs, toolsIn } from './tools.ts';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('the five tools cost at most 450 tokens', () => {
  const listed = specs.map(({ name, description, input }) => ({ name, description, input }));
  expect(encode(JSON.stringify(listed)).length).toBeLessThanOrEqual(450);
});

test('lines are numbered and paged', async () => {
  const { read } = toolsIn(scratch({ file: 'a\r\nb\r\n\r\nd\r\n', empty: '' }));
  expect(await read({ path: 'file', limit: 4 })).toBe('1\ta\n2\tb\n3\t\n4\td');
  expect(await read({ path: 'file', offset: 2, limit: 1 })).toBe(
    '2\tb\n[Lines 2-2 of 4. For more, read with offset=3.]',
  );
  expect((await failure(read({ path: 'file', offset: 5 }))).message).toBe('file ends at line 4.');
  expect((await failure(read({ path: 'file', offset: -1 }))).type).toBe('invalid_range');
  expect(await read({ path: 'empty' })).toBe('[empty is empty.]');
});

test('following the hints gives every line once, in bounded pages', async () => {
  const lines = Array.from({ length: 900 }, (_, i) => `${i}${'中'.repeat(50)}`);
  const { read } = toolsIn(scratch({ file: lines.join('\n') }));
  const seen = [];
  for (let offset = 1; offset; ) {
    const page = await read({ path: 'file', offset });
    expect(Buffer.byteLength(page)).toBeLessThan(30_100);
    seen.push(...page.match(/(?<=\t).*/g));
    offset = Number(/offset=(\d+)/.exec(page)?.[1]);
  }
  expect(seen).toEqual(lines);
});

test('a page is the same wherever its chunks are cut', async () => {
  const pieces = fc.array(fc.constantFrom('a', '\n', '\r\n', 'b'.repeat(1999)));
  const property = fc.asyncProperty(pieces, fc.integer({ min: 1, max: 9 }), async (parts, size) => {
    const text = parts.join('');
    const range = { offset: 2, limit: 3 };
    const chunks = text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
    expect(await pageOf(chunks, range)).toEqual(await pageOf([text], range));
  });
  await fc.assert(property, { seed: 1 });
});

test.each(['utf-8', 'gbk', 'utf-16be'])(
  'a large file in %s is read past a huge line',
  async (encoding) => {
    const { read } = toolsIn(
      scratch({ file: iconv.encode(`${'x'.repeat(2e6)}\n会议纪要\n`, encoding) }),
    );
    expect(await read({ path: 'file' })).toBe(
      `1\t${'x'.repeat(2000)}… [cut: the line has 2000000 characters]\n2\t会议纪要`,
    );
  },
);

test('images are known by their content, and limited', async () => {
  const png = Buffer.from(PIXEL, 'base64');
  const tall = Buffer.from(png).fill(1, 20, 24);
  const huge = Buffer.concat([png, Buffer.alloc(4e6)]);
  const { read } = toolsIn(scratch({ png, tall, huge, 'text.gif': 'GIF89a is a format' }));
  expect((await read({ path: 'png' })).images).toEqual([{ mediaType: 'image/png', data: PIXEL }]);
  expect((await failure(read({ path: 'tall' }))).type).toBe('too_large');
  expect((await failure(read({ path: 'huge' }))).type).toBe('too_large');
  expect(await read({ path: 'text.gif' })).toBe('1\tGIF89a is a format');
});

test.skipIf(process.platform === 'win32')(
  'binaries, pipes and devices return at once',
  async () => {
    const folder = scratch({ binary: Buffer.alloc(99) });
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    const tools = toolsIn(folder);
    expect((await failure(tools.read({ path: 'binary' }))).type).toBe('binary_file');
    expect((await failure(tools.read({ path: '/dev/zero' }))).message).toContain('a device');
    const input = { path: 'pipe', content: '', old_string: 'a', new_string: 'b', pattern: 'a' };
    for (const tool of Object.values(tools)) {
      expect((await failure(tool(input))).message).toBe('pipe is a pipe.');
    }
  },
);

test('listings and near names leave out what may not be read', async () => {
  const folder = scratch({ 'src/login.ts': '', 'src/deep/a': '', 'src/logon.ts': '' });
  const { read } = toolsIn(folder, { mayRead: (path) => !path.endsWith('logon.ts') });
  expect(await read({ path: 'src' })).toBe('1\tdeep/\n2\tlogin.ts');
  for (const path of ['src/logni.ts', 'src/login.python', 'scr/login.ts']) {
    expect((await failure(read({ path }))).suggestion).toBe('Did you mean src/login.ts?');
  }
});
