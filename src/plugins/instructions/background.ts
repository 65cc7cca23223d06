/** Turns sources into documents. The result depends on the files and the window alone. */

import { readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import {
  digest,
  type Layout,
  messageOf,
  type RunContext,
  type Section,
  tokensOf,
} from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { displayPath, isInside, resolvePath } from '../../machinery/paths.ts';
import { admit } from './admit.ts';
import { asText, excerptOf, locate, startOf } from './excerpt.ts';
import { mentionsIn, pointersIn, titleOf } from './references.ts';
import { type Source, statOf } from './sources.ts';
import { instructionsFrom, mapOf, OUT_OF_REACH, readOn } from './wording.ts';

export interface Document extends Section {
  readonly digest: string;
}

const MOST_HOPS = 4;
/** Tokens, for one file. All files together get twice as many. */
const LARGEST_FILE = 12_000;
const SHARE_OF_WINDOW = 1 / 8;
/** Tokens. A larger file in `domain/` goes on the map. */
const SMALL_FILE = 1500;
const MOST_BYTES_A_TOKEN = 16;
const MOST_FILES = 100;
const MOST_MAP_LINES = 40;
const TITLE_BYTES = 4096;
const LONGEST_TITLE = 80;

export class Background {
  readonly documents: Document[] = [];
  /** For the user: what was left out, and why. */
  readonly problems: string[] = [];
  /** Every path that the result depends on, there or not, and how it was before it was read. */
  readonly #stamps = new Map<string, string>();
  /** The real paths of the files that were taken in or put on a map. */
  readonly #taken = new Set<string>();
  readonly #mapped = new Set<string>();
  readonly #run: RunContext;
  readonly #layout: Layout;
  readonly #limit: number;
  #room: number;

  constructor(sources: readonly Source[], run: RunContext, layout: Layout) {
    this.#run = run;
    this.#layout = layout;
    this.#limit = Math.min(LARGEST_FILE, Math.floor(run.window * SHARE_OF_WINDOW));
    this.#room = 2 * this.#limit;
    for (const source of sources) {
      const pointers = source.kind === 'prompts' ? this.#takePrompts(source) : this.#take(source);
      this.#map(source, pointers);
    }
  }

  isStale(): boolean {
    return this.#stamps.entries().some(([path, stamp]) => stampOf(path) !== stamp);
  }

  /** Takes in a file and its imports. Returns the paths that they point to. */
  #take(source: Source, hops = 0): string[] {
    try {
      const real = this.#admit(source);
      if (this.#taken.has(real)) return [];
      this.#taken.add(real);
      const text = this.#add(source, real);
      const folder = dirname(real);
      const at = (name: string): string => locate(name, folder, this.#layout);
      const imports = mentionsIn(text, (name) => this.#isFile(at(name)))
        .filter(({ exists }) => exists)
        .map(({ name }) => at(name));
      // The user's own rights don't pass to a file of the project that theirs imports.
      const kind = hops > 0 && isInside(this.#run.root, real) ? 'project' : source.kind;
      const pointers = imports.flatMap((path) =>
        hops < MOST_HOPS && this.#taken.size < MOST_FILES
          ? this.#take({ ...source, kind, path }, hops + 1)
          : path,
      );
      // People write a project's paths from the file's folder or from the root.
      const named = pointersIn(text).map((name) =>
        kind === 'user' || this.#isFile(at(name)) ? at(name) : join(this.#run.root, name),
      );
      return [...named, ...pointers];
    } catch (error) {
      this.problems.push(`${this.#labelOf(source.path)} was not loaded. ${messageOf(error)}`);
      return [];
    }
  }

  /** Returns as much of the file's text as fits. */
  #add({ path, kind }: Source, real: string): string {
    const label = this.#labelOf(path);
    const { text, nextLine } = excerptOf(this.#textOf(real), Math.min(this.#limit, this.#room));
    let body = text;
    if (nextLine) {
      body += `\n${this.#run.mayRead(real) ? readOn(label, nextLine) : OUT_OF_REACH}`;
      this.problems.push(
        `${label} is too long: the model was not given line ${nextLine} and on, and was told so. ` +
          `With a window of ${this.#run.window} tokens, the limit is ${this.#limit} tokens a file and ${2 * this.#limit} in all. ` +
          'Move details into documents that it links to.',
      );
    }
    const isSystem = kind === 'prompts' && label.endsWith('prompts/system.md');
    if (body.trim())
      this.#push(label, instructionsFrom(label, body), isSystem ? 'system' : 'instructions');
    return text;
  }

  #takePrompts(source: Source): string[] {
    const at = (name: string): Source => ({ ...source, path: join(source.path, name) });
    const system = at('system.md');
    const pointers = this.#isFile(system.path) ? this.#take(system) : [];
    // Leaves room for the instructions of the folders that the run will come to.
    const reserve = this.#limit / 2;
    for (const path of this.#filesBelow(at('domain'))) {
      const text = this.#peek({ ...source, path }, SMALL_FILE * MOST_BYTES_A_TOKEN);
      const fits =
        text && tokensOf(text) <= Math.min(SMALL_FILE, this.#room - reserve, this.#limit);
      pointers.push(...(fits ? this.#take({ ...source, path }) : [path]));
    }
    return [...pointers, ...this.#filesBelow(at('tasks'))];
  }

  #map(source: Source, pointers: readonly string[]): void {
    const lines: string[] = [];
    for (const path of pointers.filter((pointer) => this.#isFile(pointer))) {
      const real = resolvePath(this.#run.root, path);
      if (this.#taken.has(real) || this.#mapped.has(real)) continue;
      const start = this.#peek({ ...source, path }, TITLE_BYTES);
      if (start === undefined || !this.#run.mayRead(real)) continue;
      this.#mapped.add(real);
      const title = firstChars(titleOf(start), LONGEST_TITLE);
      lines.push(`- ${this.#labelOf(path)}${title && `: ${title}`}`.replace(/\s/g, ' '));
    }
    if (lines.length === 0) return;
    const label = this.#labelOf(source.path);
    const shown = lines.slice(0, MOST_MAP_LINES);
    const room = Math.min(this.#limit / 2, this.#room);
    while (shown.length > 1 && tokensOf(shown.join()) > room) shown.pop();
    this.#push(`The map of ${label}`, mapOf(label, shown, lines.length - shown.length));
  }

  #push(label: string, text: string, kind: Section['kind'] = 'instructions'): void {
    this.documents.push({ kind, label, text, digest: digest(text) });
    this.#room = Math.max(0, this.#room - tokensOf(text));
  }

  #admit(source: Source): string {
    this.#watch(source.path);
    return admit(source, this.#run, this.#layout);
  }

  /** Gives `undefined` for a file that is refused, and no text for one that has none. */
  #peek(source: Source, bytes: number): string | undefined {
    let real: string | undefined;
    try {
      real = this.#admit(source);
      return this.#textOf(real, bytes);
    } catch {
      return real === undefined ? undefined : '';
    }
  }

  /** Masks before anything is cut, since half of a secret is no longer recognised. */
  #textOf(path: string, bytes?: number): string {
    return this.#run.mask(asText(startOf(path, bytes)));
  }

  /** Sorted by code unit, so that neither the file system nor the locale has a say. */
  #filesBelow(source: Source): string[] {
    const folder = source.path;
    this.#watch(folder);
    if (!statOf(folder)?.isDirectory()) return [];
    try {
      return readdirSync(this.#admit(source), { withFileTypes: true })
        .filter(({ name }) => !name.startsWith('.'))
        .flatMap((entry) => {
          const path = join(folder, entry.name);
          return entry.isDirectory() ? this.#filesBelow({ ...source, path }) : [path];
        })
        .sort();
    } catch (error) {
      this.problems.push(`${this.#labelOf(folder)} was not loaded. ${messageOf(error)}`);
      return [];
    }
  }

  #isFile(path: string): boolean {
    this.#watch(path);
    return statOf(path)?.isDirectory() === false;
  }

  #watch(path: string): void {
    if (!this.#stamps.has(path)) this.#stamps.set(path, stampOf(path));
  }

  /** From the root or the home, so that runs in any folder of any clone name a file alike. */
  #labelOf(path: string): string {
    const { userHome } = this.#layout;
    if (isInside(this.#run.root, path) || !isInside(userHome, path))
      return displayPath(this.#run.root, path);
    return `~/${relative(userHome, path).replaceAll(sep, '/')}`;
  }
}

function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}
