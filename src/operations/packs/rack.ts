/** The installed packs of a project or of the user, and their lock file. */

import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { digest } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { entriesOf, inspect, orNothing, statOf, textOf } from '../../machinery/disk.ts';
import { lock } from '../../machinery/file-lock.ts';
import { RECEIPT } from '../../machinery/packs/consent.ts';
import { PACKS, packsIn } from '../../machinery/packs/contents.ts';
import { isInside, resolvePath } from '../../machinery/paths.ts';
import { jsonFile, parseJson } from './manifest.ts';
import { checked, NAME, ORIGIN, SOURCE } from './source.ts';

const LOCK_FORMAT = 1;
const [DRAFT, OLD] = ['.draft-', '.old-'];

const ENTRY = z.object({
  version: z.optional(z.string()),
  /** What was asked for, which an update follows. */
  source: SOURCE,
  pin: ORIGIN,
  /** What a marketplace added to its manifest. */
  manifest: z.optional(z.record(z.string(), z.unknown()) as z.ZodMiniType<JsonObject>),
  /** SHA-256, by path. */
  files: z.record(z.string(), z.string()),
});

export type Entry = z.infer<typeof ENTRY>;
export type Scope = 'project' | 'user';

export class Rack {
  readonly scope: Scope;
  /** The workspace's root or the user's home. */
  readonly level: string;
  readonly folder: string;
  readonly #lockPath: string;

  constructor(scope: Scope, level: string) {
    this.scope = scope;
    this.level = level;
    this.folder = join(level, PACKS);
    this.#lockPath = `${this.folder}.lock.json`;
  }

  rootOf(name: string): string {
    return join(this.folder, name);
  }

  names(): string[] {
    const there = packsIn(this.level).map(({ name }) => name);
    return [...new Set([...this.lock().keys(), ...there])].sort();
  }

  lock(): Map<string, Entry> {
    const path = this.#lockPath;
    if (!statOf(path)?.isFile()) return new Map();
    const { version, packs } = parseJson(readFileSync(path), path);
    if (version !== LOCK_FORMAT)
      throw new InputError(`${path} is not in a format that this Waymark knows. Upgrade Waymark.`);
    const entries = Object.entries(checked(z.record(z.string(), ENTRY), packs, path));
    return new Map(entries.map(([name, entry]) => [checked(NAME, name, `${path}: a name`), entry]));
  }

  /** What is in the folder, which after a `git pull` may not be what the lock file names. */
  installed(name: string): Entry | undefined {
    const receipt = textOf(join(this.rootOf(name), RECEIPT));
    return ENTRY.safeParse(orNothing((): unknown => JSON.parse(receipt))).data;
  }

  /** What edits are told from. */
  baseOf(name: string): Entry | undefined {
    return this.installed(name) ?? this.lock().get(name);
  }

  /** One process at a time. What an interrupted one left is put right first. */
  async exclusively<Value>(home: string, work: () => Promise<Value>): Promise<Value> {
    if (this.scope === 'project' && !isInside(this.level, resolvePath('/', this.folder)))
      throw new InputError(`${this.folder} is behind a link that leads out of the project.`);
    const release = lock(join(home, 'consents', `${digest(this.folder)}.lock`), 0);
    if (!release) throw new InputError('Another `waymark packs` is at work here. Let it finish.');
    try {
      this.#tidy();
      return await work();
    } finally {
      this.#tidy();
      release();
    }
  }

  /** Where the next state of a pack is put together. Nothing loads from there. */
  draftOf(name: string): string {
    return this.rootOf(DRAFT + name);
  }

  /** A pack's folder is whole at every moment: old, new or, between two renames, absent. */
  putInPlace(name: string, entry: Entry): void {
    this.#writeLock(name, entry);
    if (existsSync(this.rootOf(name))) renameSync(this.rootOf(name), this.rootOf(OLD + name));
    renameSync(this.draftOf(name), this.rootOf(name));
    this.#tidy();
  }

  takeAway(name: string): void {
    if (existsSync(this.rootOf(name))) renameSync(this.rootOf(name), this.draftOf(name));
    this.#writeLock(name, undefined);
  }

  #writeLock(name: string, entry: Entry | undefined): void {
    const entries = this.lock();
    if (entry) entries.set(name, entry);
    else entries.delete(name);
    if (entries.size === 0) return rmSync(this.#lockPath, { force: true });
    const packs = Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
    const draft = this.rootOf(`${DRAFT}.lock`);
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(draft, jsonFile({ version: LOCK_FORMAT, packs }), { flag: 'wx', flush: true });
    renameSync(draft, this.#lockPath);
  }

  #tidy(): void {
    const left = (prefix: string): string[] =>
      entriesOf(this.folder).flatMap(({ name }) => (name.startsWith(prefix) ? name : []));
    for (const old of left(OLD)) {
      const name = old.slice(OLD.length);
      // It becomes a draft before it is deleted, so that half of it is never brought back.
      const target = inspect(this.rootOf(name)) ? DRAFT + old : name;
      renameSync(this.rootOf(old), this.rootOf(target));
    }
    for (const draft of left(DRAFT)) rmSync(this.rootOf(draft), { recursive: true, force: true });
    for (const empty of [this.folder, dirname(this.folder)]) orNothing(() => rmdirSync(empty));
  }
}
