import type { Stats } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Tree, Version } from '../../core/ports.ts';
import { type Folder, FolderCache } from './folders.ts';
import { GitIndexes } from './git.ts';
import { rulesAbove, SKIPPED_FOLDERS } from './ignores.ts';
import { isTired, rest } from './pace.ts';
import { below, child, exactInspector, inspect, isGitName, realPath } from './paths.ts';
import type { Scout } from './scout.ts';
import { matches, newStamps, stamp } from './stamps.ts';
import type { Store } from './store.ts';
import { type Bounds, Survey, type Surveyed } from './survey.ts';
import {
  compare,
  type Edits,
  edit,
  entryFinder,
  fileVersion,
  folderEntry,
  folderId,
  writeEntries,
} from './trees.ts';
import { capture, isTrackable } from './versions.ts';

/** After reading this many files, what was learnt is saved at once rather than at the end. */
const WORTH_SAVING = 1000;

/** Takes snapshots of one root. What it remembers holds only until a pruning or a failure. */
export class Snapshots {
  readonly #store: Store;
  readonly #bounds: Bounds;
  readonly #scout: Scout;
  readonly #indexes = new GitIndexes();
  /** Files that were looked at by name, outside a scan. */
  readonly #singles = new Map<string, { stamps: Float64Array; version: Version }>();
  #cache: FolderCache | undefined;
  #reads = 0;

  constructor(store: Store, bounds: Bounds, scout: Scout) {
    this.#store = store;
    this.#bounds = bounds;
    this.#scout = scout;
  }

  async ofAll(previous: Tree | undefined): Promise<Tree> {
    const { root } = this.#bounds;
    const cache = await this.#loadCache();
    const survey = new Survey(this.#bounds, cache, this.#scout);
    const surveyed = await survey.visit(root, rulesAbove(root));
    const folders = new Map<string, Folder>();
    const visible = (surveyed && (await this.#record(surveyed, folders))) ?? undefined;

    const missed = new Set(this.#trackedByGit(survey));
    for (const { path, after } of previous ? await compare(this.#store, previous, visible) : []) {
      if (!after) missed.add(path);
    }
    const tree = await this.#finish(visible, await this.#lookAt(missed, previous));
    cache.replace(folders);
    if (this.#reads > WORTH_SAVING) await this.save();
    return tree;
  }

  async ofPaths(previous: Tree | undefined, only: readonly string[]): Promise<Tree> {
    const paths = new Set(only.flatMap((path) => this.#namesFor(path)));
    for (const folder of new Set(paths)) {
      if (inspect(child(this.#bounds.root, folder))?.isFile()) continue;
      const node = folderId(entryFinder(this.#store, previous)(folder));
      const within = await compare(this.#store, node, undefined, `${folder}/`);
      for (const { path } of within) paths.add(path);
    }
    return this.#finish(previous, await this.#lookAt(paths, previous));
  }

  async save(): Promise<void> {
    await this.#cache?.save();
    this.#reads = 0;
  }

  async #loadCache(): Promise<FolderCache> {
    if (this.#cache) return this.#cache;
    this.#cache = new FolderCache(this.#store.database, this.#bounds.root);
    await this.#cache.load();
    return this.#cache;
  }

  async #finish(base: string | undefined, edits: Edits): Promise<Tree> {
    const tree = edit(this.#store, base, edits) ?? writeEntries(this.#store, []);
    await this.#store.flush(tree);
    return tree;
  }

  /** Stores what changed in a folder. Gives its node, or null where it holds no tracked file. */
  async #record(surveyed: Surveyed, folders: Map<string, Folder>): Promise<string | null> {
    const children: (string | null)[] = [];
    for (const inner of surveyed.children) {
      children.push(inner ? await this.#record(inner, folders) : null);
    }
    const { known, versions } = surveyed;
    const isSame =
      versions === known?.versions && children.every((node, at) => node === known.children[at]);
    const folder = isSame ? known : await this.#readFolder(surveyed, children);
    folders.set(surveyed.path, folder);
    return folder.isEmpty ? null : folder.node;
  }

  async #readFolder(surveyed: Surveyed, children: (string | null)[]): Promise<Folder> {
    const { path, listing, stamps } = surveyed;
    const versions: Folder['versions'] = [];
    const entries: [string, string][] = [];
    for (const [index, name] of listing.files.entries()) {
      let version = surveyed.versions[index];
      if (version === undefined) version = await this.#readFile(child(path, name));
      versions.push(version ?? null);
      if (version) entries.push([name, version]);
    }
    for (const [index, name] of listing.folders.entries()) {
      const node = children[index];
      if (node) entries.push([name, folderEntry(node)]);
    }
    const node = writeEntries(this.#store, entries);
    return { listing, stamps, versions, children, node, isEmpty: entries.length === 0 };
  }

  async #readFile(path: string): Promise<Version | undefined> {
    if (isTired()) await rest();
    this.#reads++;
    return capture(this.#store, path);
  }

  #trackedByGit({ ignored }: Survey): string[] {
    return [...ignored]
      .flatMap(([repository, paths]) => this.#indexes.trackedAmong(repository, paths))
      .flatMap((path) => this.#relative(path))
      .filter((path) => !path.split('/').some((name) => SKIPPED_FOLDERS.has(name)));
  }

  /** What a write to a path can change: the file that it leads to, and a link at its end. */
  #namesFor(path: string): string[] {
    const absolute = resolve(this.#bounds.root, path);
    const names = [realPath(absolute)];
    if (inspect(absolute)?.isSymbolicLink()) {
      names.push(child(realPath(dirname(absolute)), basename(absolute)));
    }
    return names.flatMap((name) => this.#relative(name));
  }

  /** The path from the root, or none for what is never tracked. */
  #relative(absolute: string): string[] {
    const { root, hidden } = this.#bounds;
    const path = below(root, absolute);
    const isHidden = below(root, hidden) && below(hidden, absolute);
    return !path || isHidden || path.split('/').some(isGitName) ? [] : [path];
  }

  async #lookAt(paths: Iterable<string>, previous: Tree | undefined): Promise<Edits> {
    const edits = new Map<string, Version | undefined>();
    const find = exactInspector();
    const findBefore = entryFinder(this.#store, previous);
    for (const path of paths) {
      if (isTired()) await rest();
      const absolute = child(this.#bounds.root, path);
      const now = Date.now();
      const stats = find(absolute);
      // A file in a folder that may not be read has not been removed.
      if (stats === null) edits.set(path, fileVersion(findBefore(path)));
      else if (!stats || !isTrackable(stats)) edits.set(path, undefined);
      else edits.set(path, await this.#readSingle(absolute, stats, now));
    }
    return edits;
  }

  async #readSingle(path: string, stats: Stats, now: number): Promise<Version | undefined> {
    const known = this.#singles.get(path);
    if (known && matches(known.stamps, 0, stats)) return known.version;
    const stamps = newStamps(1);
    stamp(stamps, 0, stats, now);
    const version = await capture(this.#store, path);
    if (version) this.#singles.set(path, { stamps, version });
    return version;
  }
}
