/** What a release stored must open in every later one. The fixtures are never written anew. */

import { mkdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { recordPath } from '../src/settings/project-record.ts';
import { goalWorld } from './goal/support.ts';
import { world, write } from './support/world.ts';

const fixture = (name) =>
  readFileSync(join(import.meta.dirname, 'fixtures', 'format-1', name), 'utf8');

function restoreJournal(name, w) {
  mkdirSync(join(w.home, '.waymark'));
  const database = new DatabaseSync(join(w.home, '.waymark', 'journal.db'));
  database.exec(fixture(name).replaceAll('{BASE}', w.base).replaceAll('{URL}', w.server.url));
  database.close();
}

test('a waiting run of format 1 can be shown, x-rayed, answered and continued', async () => {
  const w = await world({ files: { 'total.txt': '980 CNY' }, script: ['Still 980.'] });
  restoreJournal('journal.sql', w);

  expect((await w.waymark('show', 'last', '--json')).result).toMatchObject({
    status: 'waiting',
    answer: 'The total is in total.txt.',
    constraints: ['酒店每晚 500 元以内', 'Be brief.'],
    files: [{ path: 'total.txt', change: 'added' }],
    proposed: ['test -s total.txt'],
    steps: 7,
  });
  expect((await w.waymark('context', 'last', '--json')).result.requests).toHaveLength(7);
  expect((await w.resume('--approve')).result.status).toBe('verified');

  expect((await w.resume('And now?')).result.answer).toBe('Still 980.');
  expect(w.requests[0].raw).toContain('酒店每晚 500 元以内');
});

test('trust and remembered approvals of format 1 still hold', async () => {
  const files = { '.agents/waymark.yaml': 'checks: ["true"]\n' };
  const w = await world({ files, script: [write('a.txt', 'x'), 'Done.'] });
  const path = recordPath(join(w.home, '.waymark'), w.folder);
  w.put({ [relative(w.folder, path)]: fixture('project.json').replace('{BASE}', w.base) });

  expect((await w.run('Work', '--autonomy', 'step')).result.status).toBe('verified');
  expect(recordPath('/home', '/projects/shop')).toBe(
    join('/home', 'projects', 'shop-e85813bdb65b5fd7.json'),
  );
});

test('a waiting pipeline of format 1 goes on from its gate, with its children', async () => {
  const files = { '.agents/commands/outline.yaml': fixture('outline.yaml'), 'outline.md': 'a b c' };
  const w = await world({ files });
  restoreJournal('long-work.sql', w);
  const { result } = await w.resume('--approve');
  expect(result).toMatchObject({ status: 'verified', answer: '3 outline.md', steps: 2 });
  expect(w.requests).toEqual([]);
});

test.each(['with', 'without'])('a goal of format 1 goes on %s its journal', async (how) => {
  const names = ['task.yaml', 'plan.md', 'progress.md', 'decision-log.md', 'handoff.md'];
  const files = names.map((name) => [`.agents/tasks/job/${name}`, fixture(`goal/${name}`)]);
  const w = await goalWorld({
    files: Object.fromEntries(files),
    steps: [write('done', 'x'), 'Done.'],
  });
  if (how === 'with') restoreJournal('long-work.sql', w);

  const { result } = await w.goal();
  expect(result).toMatchObject({ status: 'verified', steps: how === 'with' ? 4 : 2 });
  expect(w.requests[0].raw).toContain('不要改配置');
  expect(w.requests[0].raw).toContain('the old parser');
});

test('a stored key of format 1 is still sent', async () => {
  const w = await world({ script: ['Hello.'], env: { WAYMARK_API_KEY: undefined } });
  w.put({ '../home/.waymark/keys.json': fixture('keys.json').replace('{URL}', w.server.url) });
  await w.run('Hello');
  expect(w.requests[0].headers.authorization).toBe('Bearer a-stored-key');
});

test('a lock file of format 1 lists each kind of source, and installs what it pins', async () => {
  const lock = fixture('packs.lock.json');
  const files = { '.agents/packs.lock.json': lock, 'vendor/kit/commands/say.md': 'Say hello.' };
  const w = await world({ files });
  const { packs } = (await w.waymark('packs', '--json')).result;
  expect(packs.map(({ source }) => source)).toEqual([
    'vendor/kit',
    'vendor/ledger.tgz',
    'review@vendor/market.git#main',
    'npm:@team/style@^1',
  ]);

  // The first is the only one whose source is here.
  const { stdout, stderr } = await w.waymark('packs', 'add', '--yes');
  expect(stdout).toContain('kit: added');
  expect(stderr).toContain('There is no file');
  expect(w.read('.agents/packs/kit/commands/say.md')).toBe('Say hello.');
  expect(JSON.parse(w.read('.agents/packs.lock.json'))).toEqual(JSON.parse(lock));
});
