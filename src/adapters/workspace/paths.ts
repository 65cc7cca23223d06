import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { codeOf } from '../../core/errors.ts';

export interface Named {
  readonly name: string;
  readonly isFolder: boolean;
}

export const FOLDS_CASE = process.platform === 'darwin' || process.platform === 'win32';

/** A byte of a name that is not UTF-8 stands in a path as this plus the byte: a lone surrogate. */
const ESCAPE = 0xdc00;

export function decodeName(bytes: Buffer): string {
  const text = bytes.toString();
  if (!text.includes('\ufffd') || Buffer.from(text).equals(bytes)) return text;
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

/** The path as the system knows it. */
export function native(path: string): string | Buffer {
  if (path.isWellFormed() || sep === '\\') return path;
  const parts = Array.from(path, (char) =>
    char.isWellFormed() ? Buffer.from(char) : Buffer.of(char.charCodeAt(0) - ESCAPE),
  );
  return Buffer.concat(parts);
}

export function slashed(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

export function child(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

/** The path from a folder to something within it, or undefined where it is not within. */
export function below(folder: string, path: string): string | undefined {
  const prefix = child(folder, '');
  return path.startsWith(prefix) && path !== prefix ? path.slice(prefix.length) : undefined;
}

/** Absolute, with `/` between the parts and links resolved as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    const bytes = realpathSync.native(native(absolute), 'buffer');
    const parts = slashed(bytes.toString('latin1')).split('/');
    return parts.map((part) => decodeName(Buffer.from(part, 'latin1'))).join('/');
  } catch {
    const parent = dirname(absolute);
    return slashed(parent === absolute ? absolute : join(realPath(parent), basename(absolute)));
  }
}

const QUIETLY = { throwIfNoEntry: false } as const;
const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG']);
const DENIED = new Set(['EACCES', 'EPERM', 'EBUSY']);

export function isAbsence(error: unknown): boolean {
  return ABSENT.has(codeOf(error) ?? '');
}

export function isDenial(error: unknown): boolean {
  return DENIED.has(codeOf(error) ?? '');
}

/** Never follows a link. Undefined where nothing is there, and null where that can't be told. */
export function inspect(path: string): Stats | undefined | null {
  try {
    return lstatSync(native(path), QUIETLY);
  } catch (error) {
    return isAbsence(error) ? undefined : null;
  }
}

/** An `inspect` that finds nothing behind a linked folder, or under a name in another case. */
export function exactInspector(): typeof inspect {
  const exact = new Map<string, boolean>();
  const isExact = (path: string) => {
    if (!exact.has(path)) exact.set(path, realPath(path) === path);
    return exact.get(path);
  };
  return (path) => {
    const stats = inspect(path);
    if (stats === undefined) return undefined;
    return isExact(stats?.isFile() && FOLDS_CASE ? path : dirname(path)) ? stats : undefined;
  };
}

/** Empty where the folder has vanished or may not be read. */
export function readFolder(path: string): Named[] {
  try {
    const entries = readdirSync(native(path), { withFileTypes: true });
    if (!entries.some(({ name }) => name.includes('\ufffd'))) {
      return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
    }
    const raw = readdirSync(native(path), { withFileTypes: true, encoding: 'buffer' });
    return raw.map((entry) => ({ name: decodeName(entry.name), isFolder: entry.isDirectory() }));
  } catch (error) {
    if (isAbsence(error) || isDenial(error)) return [];
    throw error;
  }
}

/** Also as file systems that fold case, or drop trailing dots, would read the name. */
export function isGitName(name: string): boolean {
  return /^\.git[. ]*$/i.test(name);
}
