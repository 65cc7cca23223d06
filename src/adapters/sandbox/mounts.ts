import { dirname } from 'node:path';
import { isWithin } from '../../machinery/disk.ts';

export type Mount =
  | { readonly kind: 'write' | 'read'; readonly path: string; readonly source: string }
  /** An empty folder, in which only other mounts show. */
  | { readonly kind: 'blank'; readonly path: string };

/** The file system as one command sees it. A deeper mount wins, and at one path the later. */
export class View {
  readonly #mounts = new Map<string, Mount>();

  write(path: string, source = path): void {
    this.#mounts.set(path, { kind: 'write', path, source });
  }

  read(path: string, source = path): void {
    this.#mounts.set(path, { kind: 'read', path, source });
  }

  blank(path: string): void {
    this.#mounts.set(path, { kind: 'blank', path });
  }

  /** The mount that a path lies in, where it is not the read-only root. */
  around(path: string): Mount | undefined {
    return this.#mounts.get(path) ?? (path === '/' ? undefined : this.around(dirname(path)));
  }

  /** Where the file that shows at a path really is. */
  sourceOf(path: string): string | undefined {
    const mount = this.around(path);
    if (!mount) return path;
    return mount.kind === 'blank' ? undefined : mount.source + path.slice(mount.path.length);
  }

  /** Takes away what was mounted at or below a path. */
  clear(path: string, except: readonly string[] = []): void {
    for (const inner of this.#mounts.keys()) {
      const isKept = except.some((kept) => isWithin(path, kept) && isWithin(kept, inner));
      if (isWithin(path, inner) && !isKept) this.#mounts.delete(inner);
    }
  }

  /** A mount point can't be renamed, so neither can these parents take the path away with them. */
  pinParents(path: string): void {
    const mount = this.around(dirname(path));
    if (mount?.kind !== 'write') return;
    for (let parent = dirname(path); parent !== mount.path; parent = dirname(parent)) {
      this.write(parent, mount.source + parent.slice(mount.path.length));
    }
  }

  /** `proc` is where the sandbox's own list of processes is mounted. */
  arguments(proc: string): string[] {
    const mounts = [...this.#mounts.values()].toSorted((a, b) => a.path.length - b.path.length);
    const blanks = mounts.filter(({ kind }) => kind === 'blank');
    const isInDev = ({ path }: Mount): boolean => isWithin('/dev', path);
    return [
      ['--ro-bind', '/', '/'],
      ...mounts.filter((mount) => !isInDev(mount)).map(flagsOf),
      ['--dev', '/dev', '--bind', proc, '/proc'],
      // Root may change the kernel's settings even without capabilities.
      ['--ro-bind', `${proc}/sys`, '/proc/sys'],
      ...mounts.filter(isInDev).map(flagsOf),
      ...blanks.map(({ path }) => ['--remount-ro', path]),
    ].flat();
  }
}

function flagsOf(mount: Mount): string[] {
  if (mount.kind === 'blank') return ['--tmpfs', mount.path];
  return [mount.kind === 'write' ? '--bind-try' : '--ro-bind-try', mount.source, mount.path];
}
