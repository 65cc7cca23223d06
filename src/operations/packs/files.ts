/** A pack's files are held in memory and checked there. So no source decides where anything is written. */

import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { realPathOf, statOf } from '../../machinery/disk.ts';
import { LITTER, MOST_FILES, RECEIPT, sha256 } from '../../machinery/packs/consent.ts';
import { isInside } from '../../machinery/paths.ts';

export const MOST_BYTES = 100 * 1024 * 1024;
export const TOO_LARGE = 'The pack passes the limit of 10,000 files or 100 MB.';

/** What one of the usual file systems would read as another place. */
const UNSAFE_PART = /^$|[. ]$|[\\:\x00-\x1f]|^(git~\d|(con|prn|aux|nul|com\d|lpt\d)(\..*)?)$/i;
const DOTENV = /^\.env(\.(?!example|sample).+)?$/i;

export interface PackFile {
  readonly bytes: Buffer;
  readonly isProgram?: boolean;
}

/** By their paths from the pack's root, with `/` between the parts. */
export class Files extends Map<string, PackFile> {
  #count = 0;
  #bytes = 0;

  /** Call it before a file is read. Throws past the limits and for an unsafe name. False for litter. */
  admits(name: string, size: number): boolean {
    requireSafe(name);
    if (name === RECEIPT || name.split('/').some(isLeftOut)) return false;
    this.#bytes += size;
    if (++this.#count > MOST_FILES || this.#bytes > MOST_BYTES) throw new InputError(TOO_LARGE);
    return true;
  }

  hashes(): Record<string, string> {
    const sorted = [...this].sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(sorted.map(([name, { bytes }]) => [name, sha256(bytes)]));
  }

  /** `folder` must be new, and so holds no link. */
  writeTo(folder: string): void {
    mkdirSync(folder, { recursive: true });
    for (const [name, { bytes, isProgram }] of this) {
      const path = join(folder, requireSafe(name));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytes, { flag: 'wx', mode: isProgram ? 0o755 : 0o644 });
    }
  }
}

export function requireSafe(name: string): string {
  if (!name.split('/').some((part) => UNSAFE_PART.test(part))) return name;
  throw new InputError(`The path ${JSON.stringify(name)} could lead out of the pack's folder.`);
}

/** A path as a manifest or an index writes it, made normal. `.` is the folder itself. */
export function safeRoute(written: string): string {
  const route = posix.normalize(written).replace(/(?<=.)\/$/, '');
  return route === '.' ? route : requireSafe(route);
}

/** A link becomes a copy of what it leads to, which must lie `within`. */
export function readFolder(folder: string, within = folder): Files {
  const files = new Files();
  const bound = realpathSync.native(within);
  const visit = (path: string, route: readonly string[], above: readonly string[]): void => {
    const name = route.join('/');
    const real = realPathOf(path);
    if (!real || !isInside(bound, real) || above.includes(real)) {
      throw new InputError(
        `${name || folder} is a link that leads out of the pack, or in a circle.`,
      );
    }
    const stats = statOf(real);
    if (name !== '' && !files.admits(name, stats?.isFile() ? stats.size : 0)) return;
    if (stats?.isFile())
      files.set(name, { bytes: readFileSync(real), isProgram: (stats.mode & 0o100) !== 0 });
    if (!stats?.isDirectory()) return;
    for (const inner of readdirSync(real).filter((one) => !isLeftOut(one)))
      visit(join(real, inner), [...route, inner], [...above, real]);
  };
  visit(folder, [], []);
  return files;
}

function isLeftOut(part: string): boolean {
  return LITTER.test(part) || part.toLowerCase() === '.git' || DOTENV.test(part);
}
