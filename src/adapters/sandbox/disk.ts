/** Looks at files that commands may have removed or replaced, without throwing. */

import {
  type Dirent,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Undefined where nothing is there. */
export function realPathOf(path: string): string | undefined {
  try {
    return statOf(path) && realpathSync.native(path);
  } catch {
    return undefined;
  }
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
  try {
    return statOf(path)?.isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return statOf(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

/** For absolute, normal paths. It runs often enough for `path.relative` to show. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || folder === '/' || path.startsWith(`${folder}/`);
}
