import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { bash, call, world, write } from '../support/world.ts';

const read = (path) => call('read', { path });
const times = (text, part) => text.split(part).length - 1;
const rulesIn = (text) => text.match(/RULE-\w+/g) ?? [];
const runIn = (w, folder) =>
  w.start(['run', 'Hi', ...w.modelFlags], { cwd: join(w.folder, folder) }).done;

test('without any such file, nothing is added', async () => {
  const w = await world({ files: { 'a/b.txt': 'b' }, script: [read('a/b.txt'), 'Done.'] });
  await w.run('Hi');
  expect(w.requests[1].raw).not.toMatch(/standing|<instructions/);
});

test('files load from the home, then from the root down, each once', async () => {
  const w = await world({
    files: {
      '.git/HEAD': 'ref: refs/heads/main\n',
      'AGENTS.md': 'RULE-root',
      'CLAUDE.md': 'RULE-shadowed',
      'a/AGENTS.md': '',
      'a/CLAUDE.md': 'RULE-a',
      'a/b/agents.md': 'RULE-b',
      'other/AGENTS.md': 'RULE-other',
    },
    script: ['Hi.'],
  });
  writeFiles(w.home, {
    '.claude/CLAUDE.md': 'RULE-claude @~/notes/me.md',
    'notes/me.md': 'RULE-me',
    'AGENTS.md': 'RULE-home',
    '.agents/.keep': '',
    '.waymark/AGENTS.md': 'RULE-waymark @config.txt',
    '.waymark/config.txt': 'RULE-state',
  });
  symlinkSync('../AGENTS.md', join(w.home, '.agents/AGENTS.md'));
  await runIn(w, 'a/b');
  const order = ['claude', 'me', 'home', 'waymark', 'root', 'a', 'b'];
  expect(rulesIn(w.requests[0].system)).toEqual(order.map((name) => `RULE-${name}`));
  expect(w.requests[0].last).toContain(`start at ${w.folder}`);
});

test('runs in any folder of any clone share their head', async () => {
  const files = Object.entries({
    '.git/HEAD': 'ref: refs/heads/main\n',
    'AGENTS.md': 'See docs/a.md.',
    'docs/a.md': '# A',
    '.agents/prompts/domain/b.md': 'b',
    '.agents/prompts/domain/a.md': 'a',
  });
  const one = await world({ files: Object.fromEntries(files), script: ['Hi.'] });
  const two = await world({ files: Object.fromEntries(files.toReversed()), script: ['Hi.'] });
  await Promise.all([runIn(one, '.'), runIn(two, 'docs')]);
  expect(two.requests[0].system).toBe(one.requests[0].system);
});

test('imports are relative to their file, go four hops and survive cycles', async () => {
  const w = await world({
    files: {
      'AGENTS.md': 'RULE-0 @d/1.md, @gone.md `@no.md` me@no.md @types/node\n```\n@no.md\n```',
      'd/1.md': 'RULE-1 @2.md @../AGENTS.md',
      'd/2.md': 'RULE-2 @3.md',
      'd/3.md': 'RULE-3 @4.md',
      'd/4.md': 'RULE-4 @5.md',
      'd/5.md': '# Five\nRULE-5',
      'no.md': '# No\nRULE-no',
    },
    script: ['Hi.'],
  });
  const { stderr } = await w.run('Hi');
  expect(rulesIn(w.requests[0].system)).toEqual([0, 1, 2, 3, 4].map((hop) => `RULE-${hop}`));
  expect(w.requests[0].system).toContain('- d/5.md: Five');
  expect(stderr).not.toContain('gone.md');
});

test('a project pulls in nothing from outside, no credentials and nothing denied', async () => {
  const w = await world({
    files: {
      'AGENTS.md': '@../out/a.md @link.md @~/b.md @.env @.npmrc @private/c.md [x](../out/a.md)',
      '.env': 'RULE-env',
      '.npmrc': 'RULE-npm',
      'private/c.md': 'RULE-denied',
      '.agents/waymark.yaml': 'permissions:\n  deny: ["read(private/**)"]\n',
      '.agents/prompts/.keep': '',
      'sub/x.txt': 'x',
    },
    script: [read('sub/x.txt'), 'Hi.'],
  });
  writeFiles(w.base, { 'out/a.md': 'RULE-outside', 'home/b.md': 'RULE-home' });
  symlinkSync('../out/a.md', join(w.folder, 'link.md'));
  symlinkSync('../../out/a.md', join(w.folder, 'sub/AGENTS.md'));
  symlinkSync(join(w.base, 'out'), join(w.folder, '.agents/prompts/domain'));
  const { stderr } = await w.run('Hi');
  expect(rulesIn(w.requests[1].raw)).toEqual([]);
  expect(times(stderr, 'link.md was not loaded. It leads outside the workspace.')).toBe(1);
  expect(stderr).toContain('.env was not loaded');
});

test.for([
  ['read', read('pkg/my api/x.txt')],
  ['write', write('pkg/my api/new/y.txt', 'y')],
  ['grep', call('grep', { pattern: 'x', path: 'pkg/my api', glob: '*.txt' })],
  ['bash', bash('cd pkg && cat "my api/x.txt"')],
])('%s brings in nested files once, also across resume', async ([, touch]) => {
  const again = read('pkg/my api/x.txt');
  const w = await world({
    files: {
      'pkg/AGENTS.md': 'RULE-pkg',
      'pkg/my api/CLAUDE.md': 'RULE-api',
      'pkg/my api/x.txt': 'x',
      'other/AGENTS.md': 'RULE-other',
    },
    script: [touch, 'Done.', again, 'Done.'],
  });
  await w.run('Go');
  await w.resume('Again');
  expect(rulesIn(w.requests[0].raw)).toEqual([]);
  expect(rulesIn(w.requests[1].last)).toEqual(['RULE-pkg', 'RULE-api']);
  expect(rulesIn(w.requests[3].raw)).toEqual(['RULE-pkg', 'RULE-api']);
});

test('edits and removals are notes at the tail, and the head stays', async () => {
  const w = await world({
    files: { 'AGENTS.md': 'RULE-one @more.md', 'more.md': 'RULE-more' },
    script: [
      () => {
        w.put({ 'more.md': 'RULE-most' });
        return call('glob', { pattern: '*.txt' });
      },
      'Done.',
      'Done.',
      'Done.',
    ],
  });
  await w.run('Go');
  w.put({ 'AGENTS.md': 'RULE-two' });
  await w.resume('Again');
  rmSync(join(w.folder, 'AGENTS.md'));
  await w.resume('Once more');

  expect(new Set(w.requests.map(({ system }) => system)).size).toBe(1);
  expect(w.requests.map(({ last }) => rulesIn(last))).toEqual([
    [],
    ['RULE-most'],
    ['RULE-two'],
    [],
  ]);
  expect(w.requests[2].last).toContain('What more.md said no longer applies.');
  expect(w.requests[3].last).toContain('What AGENTS.md said no longer applies.');
});

test('small prompts load, and the rest is a bounded map', async () => {
  const many = Array.from({ length: 60 }, (_, index) => [
    `.agents/prompts/tasks/z${index}.md`,
    'Z',
  ]);
  const w = await world({
    files: {
      'AGENTS.md': '[Style](docs/my%20style.md#top), `docs/db.md`, 详见docs/部署.md。Not gone.md.',
      'docs/my style.md': '---\nkey: 1\n---\n# House style\nRULE-style',
      'docs/db.md': 'Tables and keys\nRULE-db',
      'docs/部署.md': `# 部署\n${'先备份数据，再发布。'.repeat(500)}RULE-deploy`,
      '.agents/prompts/system.md': 'RULE-system',
      '.agents/prompts/domain/terms.md': 'RULE-terms',
      '.agents/prompts/domain/big.md': `# Big\n${'RULE-big\n'.repeat(2000)}`,
      '.agents/prompts/tasks/report.md': '# Weekly report\nRULE-report',
      ...Object.fromEntries(many),
    },
    script: ['Hi.'],
  });
  await w.run('Hi');
  const { system } = w.requests[0];
  expect(rulesIn(system)).toEqual(['RULE-system', 'RULE-terms']);
  expect(system).toContain(
    '- docs/my style.md: House style\n- docs/db.md: Tables and keys\n- docs/部署.md: 部署\n',
  );
  expect(system).toContain('/domain/big.md: Big\n- .agents/prompts/tasks/report.md: Weekly report');
  expect(system).toContain('(and 22 more)');
});

test('of an oversized file, the model gets the start and a pointer, and the user is told', async () => {
  const lines = Array.from({ length: 90_000 }, (_, index) => `RULE-${index + 1}`);
  const w = await world({ files: { 'AGENTS.md': lines.join('\n') }, script: ['Hi.'] });
  const { stderr } = await w.run('Hi', '--context-window', '16000');
  const given = rulesIn(w.requests[0].system);
  expect(given).toEqual(lines.slice(0, given.length));
  expect(given.join('\n').length).toBeLessThanOrEqual(7000);
  expect(w.requests[0].system).toContain(`Read AGENTS.md with offset=${given.length + 1} `);
  expect(stderr).toMatch(/AGENTS.md is too long.*16000 tokens.*2000 tokens a file/);
});

test('any encoding reads alike, and a pipe, a binary or a loop stops nothing', async () => {
  const text = '# 规则\r\n酒店每晚不超过五百元，请使用中文回答所有的问题。\r\n';
  const w = await world({
    files: {
      'AGENTS.md': iconv.encode(`${text}@gbk.md\r\n@pipe @blob @loop`, 'utf16-le', {
        addBOM: true,
      }),
      'gbk.md': iconv.encode(text, 'gbk'),
      blob: Buffer.from([0, 1, 2, 0, 0, 0, 255, 0, 3]),
    },
    script: ['Hi.'],
  });
  execFileSync('mkfifo', [join(w.folder, 'pipe'), join(w.home, 'AGENTS.md')]);
  symlinkSync('loop', join(w.folder, 'loop'));
  const { code, stderr } = await w.run('Hi');
  expect(code).toBe(0);
  expect(times(w.requests[0].system, text.replaceAll('\r', ''))).toBe(2);
  expect(stderr).toContain('~/AGENTS.md was not loaded. It is a pipe');
  expect(stderr).toContain('blob was not loaded. It is binary');
});

test('nested and edited instructions outlast compaction', async () => {
  const logs = Array.from({ length: 10 }, (_, index) => [
    `${index}.log`,
    `line ${index} of a log\n`.repeat(300),
  ]);
  const steps = [
    read('pkg/x.txt'),
    bash('printf RULE-%s new > AGENTS.md'),
    ...logs.map(([path]) => read(path)),
  ];
  const w = await world({
    files: {
      'AGENTS.md': 'RULE-old',
      'pkg/AGENTS.md': 'RULE-pkg',
      'pkg/x.txt': 'x',
      ...Object.fromEntries(logs),
    },
    script: ({ last }) =>
      last.includes('Call no tool') ? 'A summary.' : (steps.shift() ?? 'Done.'),
  });
  await w.run('Go', '--context-window', '12000');
  const { system, raw } = w.requests.at(-1);
  expect(raw).toContain('A summary.');
  expect(system).toBe(w.requests[0].system);
  expect(rulesIn(raw)).toEqual(['RULE-old', 'RULE-pkg', 'RULE-new']);
});
