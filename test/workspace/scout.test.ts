import { mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { changed, project, settle } from './setup.ts';

test('a workspace that two threads scan misses no change, at either end', async () => {
  const { workspace, at } = project();
  for (let folder = 100; folder < 200; folder++) {
    mkdirSync(at(`${folder}`));
    for (let file = 0; file < 101; file++) writeFileSync(at(`${folder}/${file}`), 'old');
  }
  await settle();
  let tree = await workspace.snapshot();

  for (let round = 0; round < 6; round++) {
    const edited = [`100/${round}`, `${199 - round}/100`];
    for (const path of edited) {
      const { atime, mtime } = statSync(at(path));
      writeFileSync(at(path), 'new');
      utimesSync(at(path), atime, mtime);
    }
    rmSync(at(`180/${round}`));
    await settle();
    const previous = tree;
    tree = await workspace.snapshot(previous);
    expect(await changed(workspace, previous, tree)).toEqual([...edited, `180/${round}`].sort());
  }
});
