/** Looks at the disk for which a file that is missing, or may not be read, is no error. */

import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { resolvePath } from '../../machinery/paths.ts';

const QUIETLY = { throwIfNoEntry: false } as const;

/** Never follows a link at the end of the path. */
export function inspect(path: string): Stats | undefined {
  return orNothing(() => lstatSync(path, QUIETLY));
}

export function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Empty for anything but a file, so that it never waits on a pipe. */
export function readText(path: string): string {
  return (
    orNothing(() => (statSync(path, QUIETLY)?.isFile() ? readFileSync(path, 'utf8') : '')) ?? ''
  );
}

/** The path as it is written, and where its links lead. */
export function bothNames(path: string): string[] {
  return [...new Set([path, orNothing(() => resolvePath('/', path)) ?? path])];
}

export function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
