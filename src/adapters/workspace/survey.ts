import type { Version } from '../../core/ports.ts';
import type { Repository } from '../../machinery/repository.ts';
import { WorkspaceError } from './errors.ts';
import type { Folder, FolderCache } from './folders.ts';
import { enter, type Rules } from './ignores.ts';
import { gitFilesAmong, isCache, type Listing, sortOut } from './listing.ts';
import { LARGEST_KEPT, MB } from './options.ts';
import { isTired, rest } from './pace.ts';
import { child, inspect, readFolder } from './paths.ts';
import type { Scout } from './scout.ts';
import { matches, newStamps, sizeIn, stamp } from './stamps.ts';
import { isTrackable } from './versions.ts';

export interface Bounds {
  readonly root: string;
  /** Waymark's own folder. */
  readonly hidden: string;
  readonly maxFiles: number;
  readonly maxBytes: number;
}

/** One folder as it is now, with the versions that are known without reading. */
export interface Surveyed {
  readonly path: string;
  readonly known?: Folder;
  readonly listing: Listing;
  readonly stamps: Float64Array;
  /** Undefined where the file has to be read. The known folder's own array, if nothing changed. */
  readonly versions: readonly (Version | null | undefined)[];
  readonly children: (Surveyed | undefined)[];
}

/** A walk that reads no file, so that a folder past the limits is refused with nothing stored. */
export class Survey {
  /** Absolute paths that ignore rules hid, by the repository that may track them all the same. */
  readonly ignored = new Map<Repository, string[]>();
  readonly #bounds: Bounds;
  readonly #cache: FolderCache;
  readonly #scout: Scout;
  #files = 0;
  #bytes = 0;

  constructor(bounds: Bounds, cache: FolderCache, scout: Scout) {
    this.#bounds = bounds;
    this.#cache = cache;
    this.#scout = scout;
    scout.begin(cache.all);
  }

  async visit(path: string, outer: Rules): Promise<Surveyed | undefined> {
    if (isTired()) await rest();
    const now = Date.now();
    const stats = inspect(path);
    if (!stats?.isDirectory() || path === this.#bounds.hidden) return undefined;

    const known = this.#cache.get(path);
    const isSame = known && matches(known.stamps, known.listing.files.length, stats);
    let listing = isSame ? known.listing : undefined;
    let rules = listing && enter(outer, path, listing);
    if (!listing || rules?.key !== listing.rules) {
      const entries = readFolder(path);
      if (path !== this.#bounds.root && isCache(entries)) return undefined;
      rules = enter(outer, path, gitFilesAmong(entries));
      listing = await sortOut(path, entries, rules);
    }
    this.#files += listing.files.length + listing.folders.length;
    this.#checkBounds();
    this.#noteIgnored(path, listing, rules);

    const { stamps, versions } = await this.#inspectFiles(path, listing, known);
    if (listing !== known?.listing) stamp(stamps, listing.files.length, stats, now);
    const children: Surveyed['children'] = [];
    for (const name of listing.folders) children.push(await this.visit(child(path, name), rules));
    return { path, known, listing, stamps, versions, children };
  }

  async #inspectFiles(
    path: string,
    listing: Listing,
    known: Folder | undefined,
  ): Promise<Pick<Surveyed, 'stamps' | 'versions'>> {
    const { files } = listing;
    if (listing === known?.listing && this.#scout.vouchesFor(path, known)) {
      for (const index of files.keys()) this.#weigh(sizeIn(known.stamps, index));
      return known;
    }
    const prefix = child(path, '');
    const unchanged = listing === known?.listing ? await this.#countUnchanged(prefix, known) : 0;
    if (listing === known?.listing && unchanged === files.length) return known;

    const stamps = listing === known?.listing ? known.stamps.slice() : newStamps(files.length + 1);
    const versions: (Version | null | undefined)[] = known?.versions.slice(0, unchanged) ?? [];
    const places = new Map(known?.listing.files.map((name, index) => [name, index]));
    const now = Date.now();
    for (const name of files.slice(unchanged)) {
      if (versions.length % 256 === 255 && isTired()) await rest();
      const stats = inspect(prefix + name);
      const place = places.get(name);
      if (stats) {
        this.#weigh(stats.size);
        stamp(stamps, versions.length, stats, now);
      }
      if (!stats || !isTrackable(stats)) versions.push(null);
      else if (known && place !== undefined && matches(known.stamps, place, stats)) {
        versions.push(known.versions[place] ?? undefined);
      } else versions.push(undefined);
    }
    return { stamps, versions };
  }

  /** How many files at the start of a folder are as they were. Nearly all the time goes here. */
  async #countUnchanged(prefix: string, { listing, stamps, versions }: Folder): Promise<number> {
    let count = 0;
    for (const name of listing.files) {
      if (count % 256 === 255 && isTired()) await rest();
      const stats = inspect(prefix + name);
      if (!stats || !matches(stamps, count, stats)) break;
      if (versions[count] === null && isTrackable(stats)) break;
      this.#weigh(stats.size);
      count++;
    }
    return count;
  }

  #noteIgnored(path: string, listing: Listing, { repository }: Rules): void {
    if (!repository || listing.ignored.length === 0) return;
    const paths = this.ignored.get(repository) ?? [];
    for (const name of listing.ignored) paths.push(child(path, name));
    this.ignored.set(repository, paths);
  }

  #weigh(size: number): void {
    if (size <= LARGEST_KEPT) this.#bytes += size;
    this.#checkBounds();
  }

  #checkBounds(): void {
    const { root, maxFiles, maxBytes } = this.#bounds;
    if (this.#files <= maxFiles && this.#bytes <= maxBytes) return;
    const limit = this.#files > maxFiles ? `${maxFiles} files` : `${Math.round(maxBytes / MB)} MB`;
    throw new WorkspaceError(
      'WORKSPACE_TOO_LARGE',
      `${root} holds more than ${limit}, so what commands change there is not tracked and can't ` +
        "be undone. Run Waymark in a project's folder, or list the bulk in .gitignore.",
    );
  }
}
