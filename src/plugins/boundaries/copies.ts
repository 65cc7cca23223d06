/** Files that snapshots never hold: git's own, and those outside the workspace. All are small. */

import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { inspect, orNothing } from '../../machinery/disk.ts';

const LARGEST_COPY = 2 ** 20;

/** The file's kind and all of its content, as one text. Undefined where there is no file. */
export function copyOf(path: string): string | undefined {
  const stats = inspect(path);
  if (stats?.isSymbolicLink()) return orNothing(() => `link:${fs.readlinkSync(path, 'base64')}`);
  if (!stats?.isFile()) return undefined;
  const isSmall = stats.size <= LARGEST_COPY;
  const content = isSmall ? orNothing(() => fs.readFileSync(path, 'base64')) : undefined;
  if (content === undefined) return `unkept:${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  return `${(stats.mode & 0o777).toString(8)}:${content}`;
}

/** Removes the file for no copy. Returns whether it worked. Never writes through a link at the end. */
export function restoreCopy(path: string, copy: string | undefined): boolean {
  const [kind, encoded = ''] = copy?.split(':') ?? [];
  if (kind === 'unkept') return false;
  const content = Buffer.from(encoded, 'base64');
  try {
    fs.rmSync(path, { force: true, recursive: true });
    if (kind === undefined) return true;
    fs.mkdirSync(dirname(path), { recursive: true });
    if (kind === 'link') fs.symlinkSync(content, path);
    else {
      fs.writeFileSync(path, content, { flag: 'wx', mode: 0o600 });
      fs.chmodSync(path, Number.parseInt(kind, 8));
    }
    return true;
  } catch {
    return false;
  }
}
