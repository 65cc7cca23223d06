import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokensOf } from '../../src/api.ts';
import { excerptOf } from '../../src/plugins/instructions/excerpt.ts';
import { mentionsIn } from '../../src/plugins/instructions/references.ts';
import { writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const THERE = ['a.md', 'b.md', 'my notes.txt', '报告.md', '资料', 'docs', 'docs/', 'logo@2x.png'];
const found = (text) =>
  mentionsIn(text, (name) => THERE.includes(name)).map(({ name, exists }) =>
    exists ? name : `missing ${name}`,
  );

test.for([
  ['See @a.md, (@b.md).', ['a.md', 'b.md']],
  ['**@a.md** and @b.md:12', ['a.md', 'b.md']],
  ['@"my notes.txt"', ['my notes.txt']],
  ['@my\\ notes.txt', ['my notes.txt']],
  ['请看@“my notes.txt”', ['my notes.txt']],
  ['比较@a.md和@报告.md的区别。', ['a.md', '报告.md']],
  ['@资料里有什么？', ['资料']],
  ['@logo@2x.png', ['logo@2x.png']],
  ['@someone @john.doe me@a.md 张三@example.com @types/node @张三 @app.route @ @...', []],
  [
    '`@a.md` ``x ` @a.md``\n~~~\n@a.md\n~~~\n<!-- @a.md -->\n````\n```\n@a.md\n````\n@b.md',
    ['b.md'],
  ],
  ['@gone.md. @docs/gone @./gone', ['missing gone.md', 'missing docs/gone', 'missing ./gone']],
  ['看@docs/没有.md的内容', ['missing docs/没有.md']],
  ['@a.md.txt', ['missing a.md.txt']],
])('mentions in %j', ([text, names]) => {
  expect(found(text)).toEqual(names);
});

test('a name is found whatever prose is around it', async () => {
  const name = fc.constantFrom('a.md', '报告.md');
  const before = fc.constantFrom('', 'see ', '请看', '(', '：', '\n', '"');
  const after = fc.constantFrom('', '.', '...', '?', '。', '的内容', "'s", ')', '\r\n', ' x');
  const property = fc.asyncProperty(before, name, after, async (before, name, after) => {
    expect(found(`${before}@${name}${after}`)).toEqual([name]);
  });
  await fc.assert(property, { seed: 1 });
});

test('an excerpt is a start that fits, and says where to go on', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '字', '😀'), size: 'medium' });
  const property = fc.asyncProperty(text, fc.nat(40), async (text, tokens) => {
    const { text: head, nextLine } = excerptOf(text, tokens);
    expect(text.startsWith(head) && head.isWellFormed()).toBe(true);
    expect(tokensOf(head)).toBeLessThanOrEqual(tokens);
    expect(nextLine).toBe(head === text ? undefined : head.split('\n').length);
  });
  await fc.assert(property, { seed: 1 });
});

test('files, folders and images are attached, in the task and later', async () => {
  const w = await world({
    files: {
      'my notes.txt': '\ufeffone\r\ntwo\r\n',
      'docs/报告.md': '季度收入',
      'docs/AGENTS.md': 'RULE-docs',
      'dot.png': Buffer.from(PNG, 'base64'),
    },
    script: ['Done.', 'Done.'],
  });
  await w.run('Use @"my notes.txt" and @dot.png, then tell @someone.');
  await w.resume('总结@docs/报告.md和@docs/。');
  expect(w.requests[0].last).toContain('<material path="my notes.txt">\none\ntwo\n</material>');
  expect(w.requests[0].raw).toContain(`data:image/png;base64,${PNG}`);
  expect(w.requests[0].last).not.toContain('not attached');
  expect(w.requests[1].last).toContain('<material path="docs/报告.md">\n季度收入');
  expect(w.requests[1].last).toContain('<material path="docs">\nAGENTS.md\n报告.md\n');
  expect(w.requests[1].last).toContain('RULE-docs');
});

test('large files share a quarter of the window, and a small one stays whole', async () => {
  const big = 'a line of the log\n'.repeat(100_000);
  const w = await world({
    files: { 'a.log': big, 'b.log': big, 'c.txt': 'small' },
    script: ['Ok.'],
  });
  const { stderr } = await w.run('@a.log @b.log @c.txt', '--context-window', '16000');
  const { last } = w.requests[0];
  expect(tokensOf(last)).toBeGreaterThan(3500);
  expect(tokensOf(last)).toBeLessThan(4200);
  expect(last).toMatch(/Read a.log with offset=\d+.*Read b.log with offset=\d+.*\nsmall\n/s);
  expect(stderr).toContain('@a.log is over its limit');
});

test('what cannot be attached gets a notice, and the run goes on', async () => {
  const w = await world({ files: { blob: Buffer.from([0, 1, 0, 0, 255, 2]) }, script: ['Ok.'] });
  writeFiles(w.home, { '.ssh/key': 'PRIVATE' });
  execFileSync('mkfifo', [join(w.folder, 'pipe')]);
  const { code, stderr } = await w.run('@gone.md @blob @pipe @~/.ssh/key');
  expect(code).toBe(0);
  for (const name of ['gone.md', 'blob', 'pipe', '~/.ssh/key']) {
    expect(stderr).toContain(`@${name} was not attached.`);
    expect(w.requests[0].last).toContain(`@${name} was not attached.`);
  }
  expect(w.requests[0].raw).not.toContain('PRIVATE');
});
