import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sheetOf } from '../../src/plugins/pipelines/sheet.ts';
import { world } from '../support/world.ts';
import { fileOf, withPipeline } from './support.ts';

const answer = (action, owner, quote) =>
  JSON.stringify({ actions: [{ action, owner, due: 'unknown', quote }] });

test('/actions makes one sheet of forty notes, however they were saved', async () => {
  const plain = Array.from({ length: 37 }, (_, n) => [
    `my notes/${n}.md`,
    `Ops will fix bug ${n}.`,
  ]);
  const replies = {
    'my notes/周会 [1].txt': answer('更新文档', '运维', '运维负责更新文档'),
    'my notes/sub/sum.md': answer('=1+1', 'unknown', 'Add it up'),
    'my notes/none.md': '{"actions":[]}',
    ...Object.fromEntries(plain.map(([file, text]) => [file, answer('Fix', 'Ops', text)])),
  };
  const w = await world({
    files: {
      ...Object.fromEntries(plain),
      'my notes/周会 [1].txt': Buffer.from('\ufeff周会\r\n运维负责更新文档。', 'utf16le'),
      'my notes/sub/sum.md': '\ufeffAdd it up.\r\n',
      'my notes/none.md': 'We talked.',
      'my notes/.DS_Store': '\0',
    },
    script: (request) => replies[fileOf(request)],
  });
  const { result } = await w.run('/actions my notes');

  expect(result).toMatchObject({ status: 'verified', steps: 40 });
  expect(result.evidence.at(-1).subject).toMatch(/and 39 more/);
  const sheet = w.read('actions.csv');
  expect(sheet).toMatch(/^\ufeff"file","action","owner","due","quote"\r\n/);
  expect(sheet).toContain('"更新文档","运维"');
  expect(sheet).toContain(`"'=1+1"`);
  expect(sheet.trim().split('\r\n')).toHaveLength(40);
}, 90_000);

test('every file that failed is named, and only those are done again', async () => {
  let isHonest = false;
  const w = await world({
    files: { 'n/a.md': 'Ship it.', 'n/b.md': 'Test it.', 'n/c.docx': 'PK\0\0\0\x01' },
    script: (request) =>
      answer('Do', 'unknown', isHonest && fileOf(request) !== 'n/a.md' ? 'Test it' : 'Ship it'),
  });
  const first = await w.run('/actions n');
  expect(first.result.status).toBe('stopped');
  expect(first.result.reason).toMatch(
    /1 of 3 files[^]*n\/b\.md.*does not occur[^]*n\/c\.docx.*binary/,
  );
  expect(w.read('actions.csv')).toContain('"failed"');
  expect((await w.waymark('verify', 'last')).code).toBe(4);

  isHonest = true;
  w.put({ 'n/c.docx': 'Test it.' });
  const asked = w.requests.length;
  expect((await w.run('/actions n')).result.status).toBe('verified');
  expect(w.requests.slice(asked).map(fileOf)).toEqual(
    expect.toBeOneOf([
      ['n/b.md', 'n/c.docx'],
      ['n/c.docx', 'n/b.md'],
    ]),
  );
  expect(w.read('actions.csv')).not.toContain('failed');

  expect((await w.waymark('verify', 'last')).code).toBe(0);
  w.put({ 'n/a.md': 'Other words.' });
  expect((await w.waymark('verify', 'last')).code).toBe(4);
});

test('a limit stops it between files, and resume does the rest', async () => {
  const files = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`${n}.txt`, `${n}`]));
  const stage = { name: 's', for_each: '*.txt', tools: [], result: 'Read', save: 'all.json' };
  const w = await withPipeline([stage], { files, script: (request) => fileOf(request) });
  expect((await w.run('/p', '--max-steps', '5')).result.reason).toContain('5 of 9');
  expect((await w.resume()).result.status).toBe('answered');
  expect(w.requests).toHaveLength(9);
  expect(JSON.parse(w.read('all.json'))).toEqual(
    Object.keys(files).map((file) => ({ file, status: 'answered', answer: file })),
  );
});

test('no match is an error', async () => {
  const { code, stderr } = await (await world()).run('/actions nowhere');
  expect([code, stderr]).toEqual([2, expect.stringContaining('No file matches "nowhere"')]);
});

test('no text gives a formula, or spills into another cell', () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@ \t\r\n",a文'.split('')) });
  const property = fc.property(text, text, text, (file, key, value) => {
    const sheet = sheetOf([{ file, status: 'answered', answer: { [key]: value } }], 'file');
    const cell = '"((?:[^"]|"")*)"';
    const cells = new RegExp(`^\ufeff${cell},${cell}\r\n${cell},${cell}\r\n$`).exec(sheet).slice(1);
    for (const one of cells) expect(one).not.toMatch(/^\s*[=+\-@]/);
    expect(cells[3].replace(/^'/, '').replaceAll('""', '"')).toBe(value);
  });
  void fc.assert(property, { seed: 1 });
});

test('a program that failed for one file is not run again for the others', async () => {
  const run = 'echo "$WAYMARK_ITEM" >> log; grep -q ok "$WAYMARK_ITEM"';
  const w = await withPipeline([{ name: 's', for_each: '*.txt', run }], {
    files: { 'a.txt': 'ok', 'b.txt': 'no' },
  });
  expect((await w.run('/p', '--trust')).result.reason).toContain('- b.txt');
  w.put({ 'b.txt': 'ok' });
  expect((await w.resume()).code).toBe(0);
  expect(w.read('log')).toBe('a.txt\nb.txt\nb.txt\n');
});

test('a file that one call could see only a part of fails, and is not half read', async () => {
  const w = await world({ files: { 'n/long.md': 'We talked and talked. '.repeat(3000) } });
  const { result } = await w.run('/actions n', '--context-window', '8000');
  expect(result.reason).toMatch(/long\.md.*too long/);
});
