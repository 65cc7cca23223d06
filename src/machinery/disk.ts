/** Looks at files that commands may have removed or replaced, without throwing. */

import {
  type Dirent,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { resolvePath } from './paths.ts';

const QUIETLY = { throwIfNoEntry: false } as const;

export function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function statOf(path: string): Stats | undefined {
  return orNothing(() => statSync(path, QUIETLY));
}

/** Never follows a link at the end of the path. */
export function inspect(path: string): Stats | undefined {
  return orNothing(() => lstatSync(path, QUIETLY));
}

/** Undefined where nothing is there. */
export function realPathOf(path: string): string | undefined {
  return statOf(path) && orNothing(() => realpathSync.native(path));
}

/** The path as it is written, and where its links lead. */
export function bothNames(path: string): string[] {
  return [...new Set([path, orNothing(() => resolvePath('/', path)) ?? path])];
}

export function existing(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPathOf(path) ?? []))];
}

/** Those of the paths from a folder that exist. One listing spares a look at most of them. */
export function existingIn(folder: string, paths: readonly string[]): string[] {
  const names = new Set(entriesOf(folder).map(({ name }) => name));
  const likely = paths.filter((path) => names.size === 0 || names.has(path.split('/', 1)[0] ?? ''));
  return existing(likely.map((path) => `${folder}/${path}`));
}

/** Empty for all but a plain file, since reading a named pipe would hang. */
export function textOf(path: string): string {
  return (statOf(path)?.isFile() && orNothing(() => readFileSync(path, 'utf8'))) || '';
}

export function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** For absolute, normal paths. It runs often enough for `path.relative` to show. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || folder === '/' || path.startsWith(`${folder}/`);
}
