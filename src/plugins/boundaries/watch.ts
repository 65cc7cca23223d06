import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Layout, Workspace } from '../../api.ts';
import { inspect, textOf } from '../../machinery/disk.ts';
import { DYING, lastBeat } from '../../machinery/pulse.ts';
import { Fence, type Limits } from './fence.ts';
import { Ignored, type IgnoreTexts } from './ignored.ts';
import { type Ground, Survey } from './survey.ts';
import {
  type Breach,
  breachesBetween,
  type Guarded,
  scan,
  type Versions,
  versionsOf,
} from './versions.ts';

/** Whose changes a watch would see. */
export type Suspect = 'command' | 'approved' | 'check' | 'check or job';

const WATCH_FORMAT = 1;

interface Saved {
  readonly version: number;
  readonly limits: Limits;
  readonly controls: readonly string[];
  readonly ignored: IgnoreTexts;
  readonly tooLarge: readonly string[];
  readonly suspect: Suspect;
  readonly versions: readonly [string, Guarded][];
}

/**
 * The guarded files as they were before the model's code began to run. It lasts only while that
 * code runs, so what changes between two watches is the user's, and is never touched.
 */
export class Watch {
  readonly versions: Versions;
  readonly ground: Ground;
  /** Folders that are too large to be watched in full. */
  readonly unwatched: string[];
  readonly #tooLarge: readonly string[];
  suspect: Suspect = 'command';
  /** When it began. No command of this process belongs to a watch that another left. */
  since = Date.now();
  /** When the process that left it was dead for certain, and its commands too. */
  diedAt = Number.POSITIVE_INFINITY;

  private constructor(ground: Ground, versions: Versions, tooLarge: readonly string[]) {
    this.ground = ground;
    this.versions = versions;
    this.unwatched = [...tooLarge];
    this.#tooLarge = tooLarge;
  }

  static async begin(ground: Ground, workspace: Workspace): Promise<Watch> {
    const { limits, layout } = ground.fence;
    const scanned = limits.write && (await scan(workspace));
    if (limits.write && !scanned) {
      const fence = new Fence({ ...limits, write: undefined }, layout);
      const narrower = await Watch.begin({ ...ground, fence }, workspace);
      narrower.unwatched.push(layout.workspace);
      return narrower;
    }
    const { files, tooLarge } = new Survey(ground);
    // Git tracks some files that its rules ignore.
    for (const name of scanned?.keys() ?? []) {
      const path = join(layout.workspace, name);
      if (!files.has(path) && ground.fence.isUnlisted(path)) files.set(path, 'unlisted');
    }
    const versions = await versionsOf(files, ground.fence, workspace, scanned);
    return new Watch(ground, versions, [...tooLarge]);
  }

  /** The watch that a killed process left, with the limits that held then. */
  static recover(file: string, layout: Layout): Watch | undefined {
    const text = textOf(file);
    if (text === '') return undefined;
    const saved = JSON.parse(text) as Saved;
    if (saved.version !== WATCH_FORMAT)
      throw new Error(`${file} was written by a newer Waymark. Upgrade to resume this run.`);
    const ground = {
      fence: new Fence(saved.limits, layout),
      controls: saved.controls,
      ignored: new Ignored(layout.workspace, saved.ignored),
    };
    const watch = new Watch(ground, new Map(saved.versions), saved.tooLarge);
    watch.suspect = saved.suspect;
    watch.since = Number.POSITIVE_INFINITY;
    const beat = lastBeat(layout.home, layout.workspace, inspect(file)?.mtimeMs ?? 0);
    if (beat !== undefined) watch.diedAt = beat + DYING;
    return watch;
  }

  /** Not in the journal, since git's config may hold a secret. */
  save(file: string): void {
    const { fence, controls, ignored } = this.ground;
    const saved: Saved = {
      version: WATCH_FORMAT,
      limits: fence.limits,
      controls,
      ignored: ignored.texts,
      tooLarge: this.#tooLarge,
      suspect: this.suspect,
      versions: [...this.versions],
    };
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.new`, JSON.stringify(saved), { mode: 0o600 });
    renameSync(`${file}.new`, file);
  }

  static discard(file: string): void {
    rmSync(file, { force: true });
  }

  async breaches(workspace: Workspace): Promise<Breach[]> {
    const { fence } = this.ground;
    const { files } = new Survey(this.ground, this.#tooLarge);
    for (const [path, { reason }] of this.versions) files.set(path, reason);
    const scanned = fence.limits.write && (await scan(workspace));
    return breachesBetween(this.versions, await versionsOf(files, fence, workspace, scanned));
  }

  /** From now on, the file is to stay as the breach left it. */
  accept({ path, reason, after }: Breach): void {
    if (after === undefined) this.versions.delete(path);
    else this.versions.set(path, { reason, version: after });
  }
}
