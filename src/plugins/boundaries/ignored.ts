import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { inspect, textOf } from '../../machinery/disk.ts';
import { fromRoot } from './fence.ts';

/** By folder, from the root. */
export type IgnoreTexts = Readonly<Record<string, string>>;

/** A folder with one of these is a cache or a Python environment, whatever its name. */
const CACHE_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta'];

/**
 * The ignore rules as they were before the run's first command, so that no edit of its own can hide
 * a file. Without `texts`, it reads them from each folder that it is asked about.
 */
export class Ignored {
  readonly #root: string;
  readonly #isFrozen: boolean;
  readonly #texts: Map<string, string>;
  readonly #matchers = new Map<string, Ignore | undefined>();

  constructor(root: string, texts?: IgnoreTexts) {
    this.#root = root;
    this.#isFrozen = texts !== undefined;
    this.#texts = new Map(Object.entries(texts ?? {}));
  }

  get texts(): IgnoreTexts {
    return Object.fromEntries(this.#texts);
  }

  /** Takes an absolute path below the root. The innermost rule wins. */
  has(path: string, isFolder: boolean): boolean {
    for (let folder = dirname(path); folder.length >= this.#root.length; folder = dirname(folder)) {
      const verdict = this.#matcherOf(folder)?.test(fromRoot(folder, path) + (isFolder ? '/' : ''));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === this.#root) break;
    }
    return false;
  }

  #matcherOf(folder: string): Ignore | undefined {
    if (!this.#matchers.has(folder)) {
      const key = fromRoot(this.#root, folder);
      const text = this.#isFrozen ? this.#texts.get(key) : this.#read(folder);
      if (text) this.#texts.set(key, text);
      const options = { ignorecase: false, allowRelativePaths: true };
      this.#matchers.set(folder, text ? ignore(options).add(text) : undefined);
    }
    return this.#matchers.get(folder);
  }

  #read(folder: string): string {
    const isCache = CACHE_MARKS.some((mark) => inspect(join(folder, mark)));
    if (isCache && folder !== this.#root) return '*';
    const files = [join(folder, '.git', 'info', 'exclude'), join(folder, '.gitignore')];
    return files
      .map((file) => textOf(file).replace(/^\ufeff/, ''))
      .filter(Boolean)
      .join('\n');
  }
}
