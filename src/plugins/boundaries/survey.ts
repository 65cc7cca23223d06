/** Finds the files that may not change. It walks only where one could be. */

import { basename, dirname, join } from 'node:path';
import { entriesOf, inspect } from '../../machinery/disk.ts';
import { CACHES, DEPENDENCIES, REPOSITORY_FOLDERS } from '../../machinery/folders.ts';
import type { Anchored } from '../../machinery/globs.ts';
import { isInside } from '../../machinery/paths.ts';
import { type Fence, fromRoot, type Reason } from './fence.ts';
import type { Ignored } from './ignored.ts';

/** The most that is watched of one folder that is ignored, or holds dependencies. */
const BULK = { files: 5000, bytes: 200 * 2 ** 20 };

export interface Ground {
  readonly fence: Fence;
  readonly controls: readonly string[];
  readonly ignored: Ignored;
}

export class Survey {
  /** By absolute path. */
  readonly files = new Map<string, Reason>();
  readonly tooLarge: Set<string>;
  readonly #ground: Ground;
  readonly #root: string;
  /** A second survey leaves out just what the first did, or files would seem to come and go. */
  readonly #isFirst: boolean;

  constructor(ground: Ground, tooLarge?: readonly string[]) {
    const { fence, controls } = ground;
    this.#ground = ground;
    this.#root = fence.layout.workspace;
    this.#isFirst = tooLarge === undefined;
    this.tooLarge = new Set(tooLarge);

    for (const anchor of fence.anchors) this.#findBarred(anchor);
    if (fence.limits.write) this.#findUnlisted(this.#root);
    for (const place of controls) this.#findControls(place);
  }

  #findBarred({ base, rest }: Anchored): void {
    const { fence } = this.#ground;
    const start = rest !== '' && isInside(base, this.#root) ? this.#root : base;
    if (!isInside(this.#root, start)) {
      if (rest === '' && isInside(base, this.#root)) this.#findBarred({ base: this.#root, rest });
      else if (rest === '' && !inspect(base)?.isDirectory()) this.#add(base, fence.barOn(base));
      return;
    }
    this.#add(this.#linkOnTheWay(start), 'protected');
    // `*.pem` doesn't mean what npm installs, but `test/**` means the packages in a fixture.
    const enters = (folder: string): boolean => {
      const name = basename(folder);
      if (folder === start || rest.split('/').includes(name)) return true;
      return !CACHES.has(name) && (!DEPENDENCIES.has(name) || fence.barOn(folder) !== undefined);
    };
    this.#collect(start, enters, (path) => fence.barOn(path));
  }

  #findControls(place: string): void {
    this.#add(this.#linkOnTheWay(place), 'control');
    // Git itself fills a new repository with samples, which it never runs.
    const reasonFor = (path: string) => (path.endsWith('.sample') ? undefined : 'control');
    this.#collect(place, (folder) => !CACHES.has(basename(folder)), reasonFor);
  }

  #findUnlisted(folder: string): void {
    const { fence, ignored } = this.#ground;
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (this.#isOffLimits(path) || ignored.has(path, entry.isDirectory())) continue;
      if (!entry.isDirectory()) this.#add(path, fence.isUnlisted(path) ? 'unlisted' : undefined);
      else if (!CACHES.has(entry.name) && !DEPENDENCIES.has(entry.name)) this.#findUnlisted(path);
    }
  }

  #collect(
    start: string,
    enters: (folder: string) => boolean,
    reasonFor: (path: string) => Reason | undefined,
  ): void {
    const visit = (folder: string, isInBulk: boolean): string[] => {
      if (this.tooLarge.has(folder) || !enters(folder)) return [];
      const isBulk = !isInBulk && this.#isFirst && this.#isBulk(folder);
      const found = entriesOf(folder).flatMap((entry) => {
        const path = join(folder, entry.name);
        if (this.#isOffLimits(path)) return [];
        if (entry.isDirectory()) return visit(path, isInBulk || isBulk);
        return reasonFor(path) ? [path] : [];
      });
      if (!isBulk || fitsBulk(found)) return found;
      this.tooLarge.add(folder);
      return [];
    };
    const stats = inspect(start);
    if (!stats) return;
    for (const path of stats.isDirectory() ? visit(start, false) : [start]) {
      this.#add(path, reasonFor(path));
    }
  }

  #isBulk(folder: string): boolean {
    if (folder === this.#root || !isInside(this.#root, folder)) return false;
    const names = fromRoot(this.#root, folder).split('/');
    return names.some((name) => DEPENDENCIES.has(name)) || this.#ground.ignored.has(folder, true);
  }

  #isOffLimits(path: string): boolean {
    return path === this.#ground.fence.layout.home || REPOSITORY_FOLDERS.has(basename(path));
  }

  /** A link above a guarded path decides what that path means, so it is guarded too. */
  #linkOnTheWay(path: string): string | undefined {
    if (!isInside(this.#root, path)) return undefined;
    let outermost: string | undefined;
    for (let above = path; above.length > this.#root.length; above = dirname(above)) {
      if (above !== path && inspect(above)?.isSymbolicLink()) outermost = above;
    }
    return outermost;
  }

  /** The first reason stays, and the contract's are looked for first. */
  #add(path: string | undefined, reason: Reason | undefined): void {
    if (path !== undefined && reason && !this.files.has(path)) this.files.set(path, reason);
  }
}

function fitsBulk(paths: readonly string[]): boolean {
  if (paths.length > BULK.files) return false;
  return paths.reduce((sum, path) => sum + (inspect(path)?.size ?? 0), 0) <= BULK.bytes;
}
