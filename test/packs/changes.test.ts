import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { world } from '../support/world.ts';
import { add, folderWith, KIT, listed, MANIFEST, packs, remove, update } from './support.ts';

const at = (path) => `.agents/packs/kit/${path}`;

test('an update shows new code again, and keeps edits; so does a removal', async () => {
  const w = await world();
  const notes = Object.fromEntries(
    ['mine', 'both', 'theirs', 'dropped', 'deleted'].map((name) => [`${name}.md`, 'old']),
  );
  const source = folderWith(w, 'kit', { ...KIT, ...notes });
  await add(w, source);
  w.put({ [at('mine.md')]: 'mine', [at('both.md')]: 'mine', [at('added.md')]: 'mine' });
  rmSync(join(w.folder, at('deleted.md')));
  folderWith(w, 'kit', { 'both.md': 'new', 'theirs.md': 'new', 'commands/b.md': '!`date`' });
  rmSync(join(source, 'dropped.md'));

  const refused = await packs(w, 'update');
  expect(refused.code).toBe(2);
  expect(refused.stderr).toContain('command commands/b.md (new or changed): date');
  expect(w.read(at('theirs.md'))).toBe('old');

  const { result } = await packs(w, 'update', 'kit', '--yes', '--json');
  expect(result.changes).toMatchObject([
    { did: 'updated', kept: ['added.md', 'deleted.md', 'mine.md'], clashed: ['both.md'] },
  ]);
  const texts = ['mine.md', 'both.md', 'both.md.new', 'theirs.md', 'added.md'].map((name) =>
    w.read(at(name)),
  );
  expect(texts).toEqual(['mine', 'mine', 'new', 'new', 'mine']);
  expect([w.has(at('dropped.md')), w.has(at('deleted.md'))]).toEqual([false, false]);
  expect((await packs(w, 'update')).stdout).toBe('kit 1.0.0: unchanged.\n');

  expect((await packs(w, 'remove', 'kit')).stdout).toContain('packs-kit.kept: added.md, both.md');
  expect(readdirSync(join(w.folder, '.agents'))).toEqual(['packs-kit.kept']);
  expect(w.read('.agents/packs-kit.kept/mine.md')).toBe('mine');
});

test('removing an unedited pack leaves nothing, and a name is not taken over from another source', async () => {
  const w = await world();
  await add(w, folderWith(w, 'kit', KIT));
  expect((await packs(w, 'add', folderWith(w, 'other', KIT), '--yes')).stderr).toContain(
    'here already',
  );
  await packs(w, 'remove', 'kit');
  expect(readdirSync(w.folder)).toEqual([]);
});

test("a second clash brings the pack's newest version, and spares a merge that was begun", async () => {
  const w = await world();
  const publish = (text) => folderWith(w, 'kit', { 'commands/a.md': text });
  await add(w, publish('1'));
  w.put({ [at('commands/a.md')]: 'mine' });
  for (const text of ['2', '3']) {
    publish(text);
    await update(w);
    expect(w.read(at('commands/a.md.new'))).toBe(text);
  }
  folderWith(w, 'kit', { 'other.md': '' });
  await update(w);
  expect([w.read(at('commands/a.md.new')), listed(w)[0].edited]).toEqual(['3', ['commands/a.md']]);

  w.put({ [at('commands/a.md.new')]: 'merging' });
  publish('4');
  await update(w);
  const texts = ['', '.new', '.new.new'].map((end) => w.read(at(`commands/a.md${end}`)));
  expect(texts).toEqual(['mine', 'merging', '4']);
});

test('where one side has a file and the other a folder, both are kept', async () => {
  const w = await world();
  await add(w, folderWith(w, 'kit', KIT));
  w.put({ [at('a')]: 'mine', [at('b/c')]: 'mine' });
  folderWith(w, 'kit', { 'a/c': 'theirs', b: 'theirs' });
  expect((await update(w)).clashed).toEqual(['a', 'b/c']);
  const texts = ['a', 'b/c', 'a.new/c', 'b.new'].map((name) => w.read(at(name)));
  expect(texts).toEqual(['mine', 'mine', 'theirs', 'theirs']);
});

/** Kills the process before its n-th change to the packs. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['renameSync', 'rmSync', 'cpSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (String(args[0]).includes('.agents') && left-- === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}`;

test.each(['update', 'remove'])(
  '%s, killed at any point, mixes no versions and loses no edit',
  async (verb) => {
    const w = await world();
    const version = (text) => ({
      [MANIFEST]: '{"name": "kit"}',
      'commands/a.md': text,
      'commands/b.md': text,
    });
    await add(w, folderWith(w, 'kit', version('1')));
    w.put({ [at('mine.md')]: 'mine' });
    folderWith(w, 'kit', version('2'));
    const [agents, saved] = [join(w.folder, '.agents'), join(w.base, 'saved')];
    cpSync(agents, saved, { recursive: true });
    const NODE_OPTIONS = `--require ${folderWith(w, 'killer', { 'index.js': KILLER })}`;

    let point = 0;
    for (; ; point++) {
      const env = { NODE_OPTIONS, KILL_AT: String(point) };
      if ((await w.start(['packs', verb, 'kit', '--yes'], { env }).done).code === 0) break;
      if (w.has(at(''))) expect(w.read(at('commands/a.md'))).toBe(w.read(at('commands/b.md')));

      if (verb === 'update') {
        await update(w);
        expect([w.read(at('commands/a.md')), w.read(at('mine.md'))]).toEqual(['2', 'mine']);
        expect(readdirSync(join(agents, 'packs'))).toEqual(['kit']);
      } else {
        await remove(w, 'kit').catch((error) => expect(error.message).toContain('no pack'));
        expect([listed(w), w.has('.agents/packs')]).toEqual([[], false]);
        expect(readdirSync(agents).some((kept) => w.has(`.agents/${kept}/mine.md`))).toBe(true);
      }
      rmSync(agents, { recursive: true });
      cpSync(saved, agents, { recursive: true });
    }
    expect(point).toBeGreaterThan(3);
  },
);
