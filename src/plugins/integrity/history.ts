import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Change, codeOf, type RunContext, type Version } from '../../api.ts';
import { decodeText, readUserText, withLf } from '../../machinery/encoding.ts';

/** The workspace's files as they were before the run, and as they are now. */
export class History {
  readonly root: string;
  readonly changes: ReadonlyMap<string, Change>;
  readonly #run: RunContext;
  #listing: Promise<ReadonlyMap<string, Version> | undefined> | undefined;
  #originals: Promise<string[] | undefined> | undefined;

  constructor(run: RunContext, changes: readonly Change[]) {
    this.root = run.root;
    this.changes = new Map(changes.map((change) => [change.path, change]));
    this.#run = run;
  }

  /** Undefined where there was no such file, or it held no text. */
  async before(path: string): Promise<string | undefined> {
    const change = this.changes.get(path);
    if (!change) return this.now(path);
    const bytes = change.before && (await this.#run.workspace.read(change.before));
    const text = bytes ? decodeText(bytes)?.text : undefined;
    return text && withLf(text);
  }

  now(path: string): string | undefined {
    try {
      return withLf(readUserText(join(this.root, path)));
    } catch {
      return undefined;
    }
  }

  exists(path: string): boolean {
    try {
      return statSync(join(this.root, path), { throwIfNoEntry: false }) !== undefined;
    } catch {
      // A word of a command need not be a path at all.
      return false;
    }
  }

  existed(path: string): boolean {
    const change = this.changes.get(path);
    return change ? change.before !== undefined : this.exists(path);
  }

  /** The file's version now, which differs from the run's where a person has edited it since. */
  async version(path: string): Promise<Version | undefined> {
    const listing = await this.listing();
    return listing ? listing.get(path) : this.changes.get(path)?.after;
  }

  /** Takes a scan, so it is asked for only once a change looks relevant. Undefined if too large. */
  listing(): Promise<ReadonlyMap<string, Version> | undefined> {
    return (this.#listing ??= this.#list());
  }

  /** Whether some file that was there before the run fits. Where that can't be known, yes. */
  async had(fits: (path: string) => boolean): Promise<boolean> {
    this.#originals ??= this.listing().then(
      (listing) =>
        listing &&
        [...listing.keys(), ...this.changes.keys()].filter(
          (path) => !this.changes.has(path) || this.existed(path),
        ),
    );
    return (await this.#originals)?.some(fits) ?? true;
  }

  async #list(): Promise<ReadonlyMap<string, Version> | undefined> {
    const { workspace } = this.#run;
    try {
      const tree = await workspace.snapshot(await workspace.snapshot(), [...this.changes.keys()]);
      return await workspace.list(tree);
    } catch (error) {
      if (codeOf(error) === 'WORKSPACE_TOO_LARGE') return undefined;
      throw error;
    }
  }
}
