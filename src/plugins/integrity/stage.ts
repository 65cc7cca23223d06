import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Layout, RunContext, RunEvidence } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { failingPart } from '../../machinery/failing-part.ts';
import { isCode, isExpectation } from '../../machinery/test-names.ts';
import { type CopyOptions, copyAgain, copyWorkspace } from './copy.ts';
import { isOutside } from './names.ts';
import { linkNeighbours, relocated, relocatedEnvironment, relocateFile } from './relocate.ts';
import { openScratch, type Scratch } from './scratch.ts';
import type { Suspect } from './suspects.ts';
import { notRebuilt, SPOILED } from './wording.ts';

const DEFAULT_TIMEOUT = 20 * 60_000;

export interface Places {
  readonly layout: Layout;
  /** The folder in Waymark's home that lists the scratch copies. */
  readonly copies: string;
}

/** How the copy with the originals differs from the workspace. */
export interface Rollback {
  readonly restored: readonly Suspect[];
  readonly leftOut: readonly string[];
  /** What the run built from the restored files, and the commands that may build it again. */
  readonly stale: readonly string[];
  readonly builds: readonly string[];
  /** The files that hold commands, and so perhaps the workspace's path. */
  readonly sources: readonly string[];
}

export type Tests = 'original' | 'changed';

interface Copy extends CopyOptions {
  readonly env: Readonly<Record<string, string>>;
}

/** A scratch copy of the workspace for checks to run on. It is made when the first one does. */
export class Stage {
  readonly #run: RunContext;
  readonly #places: Places;
  readonly #rollback: Rollback;
  #scratch: Scratch | undefined;
  #copy: Copy | undefined;
  #tests: Tests | undefined;

  constructor(run: RunContext, places: Places, rollback: Rollback) {
    this.#run = run;
    this.#places = places;
    this.#rollback = rollback;
  }

  /** Gives what failed, if anything did. */
  async check(check: RunEvidence, tests: Tests): Promise<string | undefined> {
    const { restored, stale, builds } = this.#rollback;
    this.#copy ??= await this.#makeCopy();
    const { root, copy } = this.#copy;
    const isSwitch = this.#tests !== tests;
    if (isSwitch) await this.#switchTo(tests, this.#copy);

    const rewritten = watch(tests === 'original' ? restored : [], copy);
    // A build may fail and still write all that the check needs, so only the check decides.
    for (const subject of isSwitch ? builds : []) {
      await this.#execute({ kind: 'run', subject }, this.#copy);
    }
    const { exitCode, timedOut, output, file } = await this.#execute(check, this.#copy);
    if (timedOut) return 'It timed out.';
    if (exitCode === 0) return rewritten();
    const text = failingPart(textOf(file) ?? output).replaceAll(copy, root);
    const spoiled = stale.filter((path) => textOf(join(copy, path)) === SPOILED);
    return `${text}\nExit code ${exitCode}.\n${notRebuilt(spoiled)}`.trim();
  }

  async close(): Promise<void> {
    await this.#scratch?.remove();
  }

  #execute({ subject, cwd, timeout }: RunEvidence, { root, copy, isMounted, env }: Copy) {
    const run = this.#run;
    const place = (text: string): string => (isMounted ? text : relocated(text, { root, copy }));
    return run.shell.run({
      script: place(subject),
      cwd: place(resolve(run.cwd, cwd ?? '.')),
      copy,
      env,
      timeout: timeout ?? DEFAULT_TIMEOUT,
      signal: run.signal,
      onOutput: (text) => run.show({ type: 'output', text }),
    });
  }

  async #makeCopy(): Promise<Copy> {
    const { root, signal, shell } = this.#run;
    const { layout, copies } = this.#places;
    const isMounted = (await shell.sandbox())?.mounts ?? false;
    this.#scratch = await openScratch(copies, isMounted);
    const { folder } = this.#scratch;
    const copy = join(folder, 'copy', basename(root));
    const options = { root, copy, isMounted, skipped: [layout.home, folder], signal };

    const holders = await copyWorkspace(options);
    if (isMounted) return { ...options, env: privateCaches(root, layout) };
    for (const path of this.#rollback.sources.filter(isOutside)) {
      const text = textOf(resolve(root, path)) ?? '';
      if (relocated(text, options) !== text) throw new Error(`${path} names the real workspace.`);
    }
    for (const file of holders) relocateFile(file, options);
    linkNeighbours(options);
    const env = relocatedEnvironment(options, join(folder, 'python'));
    return { ...options, env: { ...env, ...privateCaches(copy, layout) } };
  }

  async #switchTo(tests: Tests, options: Copy): Promise<void> {
    const { restored, leftOut, stale, sources } = this.#rollback;
    const { workspace } = this.#run;
    const { copy, isMounted } = options;
    const paths = [...leftOut, ...stale, ...restored.map(({ path }) => path)].toSorted();
    const latest = paths.reduce((time, path) => Math.max(time, modifiedAt(join(copy, path))), 0);

    // All go first, since a file may have taken a folder's place. None is written through a link.
    for (const path of paths) await workspace.restore(path, undefined, copy);
    const written =
      tests === 'changed' ? this.#putChanges(options) : await this.#putOriginals(copy);

    if (!isMounted) for (const path of sources) relocateFile(join(copy, path), options);
    // Some caches count whole seconds, and must not take one version of a file for the other.
    const seconds = Math.max(Date.now(), latest + 1000) / 1000;
    for (const path of written) fs.lutimesSync(join(copy, path), seconds, seconds);
    this.#tests = tests;
  }

  #putChanges(options: Copy): string[] {
    const { restored, leftOut, stale } = this.#rollback;
    const kept = restored.filter(({ after }) => after).map(({ path }) => path);
    const paths = [...leftOut, ...stale, ...kept];
    return [...new Set(paths)].filter((path) => copyAgain(path, options));
  }

  async #putOriginals(copy: string): Promise<string[]> {
    const originals = this.#rollback.restored.filter(({ before, part }) => before ?? part);
    for (const { path, before, part } of originals) {
      if (part) {
        fs.mkdirSync(dirname(join(copy, path)), { recursive: true });
        fs.writeFileSync(join(copy, path), part.restored);
      } else await this.#run.workspace.restore(path, before, copy);
    }
    // Removed, these would be a suite of no tests, which passes. Old and broken, they are either
    // built again or fail the check that reads them.
    for (const file of this.#rollback.stale.map((path) => join(copy, path))) {
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, SPOILED, { mode: 0o755 });
      fs.utimesSync(file, 1, 1);
    }
    return originals.map(({ path }) => path);
  }
}

/** A check that rewrites its own tests does so on the copy too, and would pass there as well. */
function watch(restored: readonly Suspect[], copy: string): () => string | undefined {
  const paths = restored.map(({ path }) => path).filter((one) => isCode(one) || isExpectation(one));
  const texts = paths.map((path) => textOf(join(copy, path)));
  return () => {
    const changed = paths.filter((path, index) => textOf(join(copy, path)) !== texts[index]);
    return changed.length > 0 ? `The check itself rewrote ${changed.join(', ')}.` : undefined;
  };
}

/** In a shared target folder, what cargo builds from the copy would pass for the workspace's. */
function privateCaches(root: string, { userHome }: Layout): Record<string, string> {
  const { CARGO_TARGET_DIR, CARGO_BUILD_TARGET_DIR, CARGO_HOME } = process.env;
  const settings = textOf(join(CARGO_HOME ?? join(userHome, '.cargo'), 'config.toml'));
  const isShared = CARGO_TARGET_DIR ?? CARGO_BUILD_TARGET_DIR ?? settings?.includes('target-dir');
  return isShared ? { CARGO_TARGET_DIR: join(root, 'target') } : {};
}

/** Zero where there is no such file. */
function modifiedAt(file: string): number {
  try {
    return fs.lstatSync(file).mtimeMs;
  } catch {
    return 0;
  }
}

function textOf(file: string | undefined): string | undefined {
  try {
    return file && readUserText(file);
  } catch {
    return undefined;
  }
}
