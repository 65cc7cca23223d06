import { chmodSync, constants, copyFileSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Layout, RunChange } from '../../api.ts';
import { inspect, orNothing } from '../../machinery/disk.ts';
import { isInside } from '../../machinery/paths.ts';
import { restoreCopy } from './copies.ts';
import { fromRoot } from './fence.ts';
import { type Breach, isInSnapshots, obstaclesTo } from './versions.ts';

export type PutBack = (changes: readonly RunChange[]) => Promise<RunChange[]>;

/** Undoes the breaches, and returns those that it couldn't. */
export async function mend(
  breaches: readonly Breach[],
  by: RunChange['by'],
  layout: Layout,
  putBack: PutBack,
): Promise<Breach[]> {
  const all = [...obstaclesTo(breaches, layout.workspace), ...breaches];
  setAside(all, layout);

  const copied = all.filter(({ path }) => !isInSnapshots(path, layout));
  const failed = copied
    .toSorted((a, b) => Number(a.before !== undefined) - Number(b.before !== undefined))
    .filter(({ path, before }) => !restoreCopy(path, before));

  const stored = all.filter(({ path }) => isInSnapshots(path, layout));
  const nameOf = ({ path }: Breach): string => fromRoot(layout.workspace, path);
  const changes = stored.map((one) => ({ path: nameOf(one), before: one.before, by }));
  const left = new Set((changes.length > 0 ? await putBack(changes) : []).map(({ path }) => path));
  return [...failed, ...stored.filter((one) => left.has(nameOf(one)))];
}

export function asideFolder({ home, outputs }: Layout): string {
  return join(home, 'put-back', basename(outputs));
}

/** An edit that the user made while a command ran looks like the command's, and must not be lost. */
function setAside(breaches: readonly Breach[], layout: Layout): void {
  const folder = join(asideFolder(layout), String(Date.now()));
  for (const { path } of breaches) {
    if (!inspect(path)?.isFile()) continue;
    const name = isInside(layout.workspace, path)
      ? fromRoot(layout.workspace, path)
      : basename(path);
    const copy = join(folder, name);
    // A full disk is no reason to leave a protected file changed.
    orNothing(() => {
      mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
      copyFileSync(path, copy, constants.COPYFILE_FICLONE);
      chmodSync(copy, 0o600);
    });
  }
}
