/** Where scratch copies live, and how none is left behind. */

import { chmod, mkdir, mkdtemp, readdir, realpath, rm, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { codeOf } from '../../api.ts';

export interface Scratch {
  readonly folder: string;
  remove(): Promise<void>;
}

/**
 * Each scratch folder has an entry in `copies`, named after its process. A copy that is mounted
 * lives right there, since the home is likelier than the system's temp to allow reflinks. One that
 * commands see by its own path lives in temp: some tools skip whatever is below a dot folder.
 */
export async function openScratch(copies: string, isMounted: boolean): Promise<Scratch> {
  await mkdir(copies, { recursive: true, mode: 0o700 });
  const entry = await mkdtemp(join(copies, `${process.pid}-`));
  if (!isMounted) await mkdir(inTemp(entry), { mode: 0o700 });
  const folder = await realpath(isMounted ? entry : inTemp(entry));
  return { folder, remove: () => remove(copies, entry) };
}

/** Removes the copies of processes that were killed. */
export async function sweep(copies: string): Promise<void> {
  for (const name of await readdir(copies).catch(() => [])) {
    if (!isAlive(Number.parseInt(name, 10))) await remove(copies, join(copies, name));
  }
}

/** What can't be removed now keeps its entry, for the next run to try again. */
async function remove(copies: string, entry: string): Promise<void> {
  try {
    await removeTree(inTemp(entry));
    await removeTree(entry);
    await rmdir(copies);
  } catch {
    // `copies` also stays while another run uses it.
  }
}

async function removeTree(folder: string): Promise<void> {
  const attempt = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 2 });
  await attempt().catch(() => unlock(folder).then(attempt));
}

/** Go, for one, makes the folders of its module cache read-only. */
async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
  }
}

function inTemp(entry: string): string {
  return join(tmpdir(), `waymark-copy-${basename(entry)}`);
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
