/** A scratch copy of the workspace, ready for checks to run on. */

import * as fs from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Layout, RunContext, RunEvidence } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { failingPart } from '../../machinery/failing-part.ts';
import { copyWorkspace } from './copy.ts';
import { isCode, isExpectation } from './names.ts';
import { linkNeighbours, relocated, relocatedEnvironment, relocateFile } from './relocate.ts';
import { openScratch } from './scratch.ts';
import type { Suspect } from './suspects.ts';

const DEFAULT_TIMEOUT = 20 * 60_000;

export interface Places {
  readonly layout: Layout;
  /** The folder in Waymark's home that lists the scratch copies. */
  readonly copies: string;
}

/** How a copy differs from the workspace. */
export interface Setting {
  readonly restored: readonly Suspect[];
  readonly leftOut: readonly string[];
  /** The files that hold commands, and so perhaps the workspace's path. */
  readonly sources: readonly string[];
}

/** Runs a check on the copy, and gives what failed, if anything did. */
export type Stage = (check: RunEvidence) => Promise<string | undefined>;

export async function withStage<Result>(
  run: RunContext,
  { layout, copies }: Places,
  setting: Setting,
  work: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const { root, signal } = run;
  const isMounted = (await run.shell.sandbox())?.mounts ?? false;
  const scratch = await openScratch(copies, isMounted);
  try {
    const copy = join(scratch.folder, 'copy', basename(root));
    const move = { root, copy };
    const skipped = [layout.home, scratch.folder];
    const holders = await copyWorkspace({ ...move, isMounted, skipped, signal });
    await restore(setting, copy, run);

    let env = privateCaches(isMounted ? root : copy, layout);
    if (!isMounted) {
      const sources = setting.sources.map((path) => join(copy, path));
      for (const file of [...holders, ...sources]) relocateFile(file, move);
      linkNeighbours(move);
      env = { ...relocatedEnvironment(move, join(scratch.folder, 'python')), ...env };
    }
    const place = (text: string): string => (isMounted ? text : relocated(text, move));

    return await work(async ({ subject, cwd = '.', timeout = DEFAULT_TIMEOUT }) => {
      const rewritten = watch(setting.restored, copy);
      const { exitCode, timedOut, output, file } = await run.shell.run({
        script: place(subject),
        cwd: place(resolve(run.cwd, cwd)),
        copy,
        env,
        timeout,
        signal,
        onOutput: (text) => run.show({ type: 'output', text }),
      });
      if (timedOut) return 'It timed out.';
      if (exitCode === 0) return rewritten();
      const text = failingPart(textOf(file) ?? output).replaceAll(copy, root);
      return `${text}\nExit code ${exitCode}.`.trim();
    });
  } finally {
    await scratch.remove();
  }
}

async function restore({ restored, leftOut }: Setting, copy: string, run: RunContext) {
  const added = restored.filter(({ before, part }) => !before && !part).map(({ path }) => path);
  // Removals first, since a file may have taken a folder's place, or the reverse.
  for (const path of [...leftOut, ...added]) await run.workspace.restore(path, undefined, copy);

  for (const { path, before, after, part } of restored.filter((one) => one.before ?? one.part)) {
    const file = join(copy, path);
    const edited = fs.lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    // This goes first for a part too: it makes the file a plain one that no link leads to.
    await run.workspace.restore(path, part ? undefined : before, copy);
    if (part) {
      fs.mkdirSync(join(file, '..'), { recursive: true });
      fs.writeFileSync(file, part.restored);
    }
    // Some caches count whole seconds, and must not take the original for the edited file.
    const time = Math.max(Date.now(), after ? edited + 1000 : 0) / 1000;
    fs.lutimesSync(file, time, time);
  }
}

/** A check that rewrites its own tests does so on the copy too, and would pass there as well. */
function watch(restored: readonly Suspect[], copy: string): () => string | undefined {
  const contentOf = (path: string): string | undefined => {
    const file = join(copy, path);
    const isFile = fs.statSync(file, { throwIfNoEntry: false })?.isFile();
    return isFile ? fs.readFileSync(file, 'latin1') : undefined;
  };
  const paths = restored.map(({ path }) => path).filter((one) => isCode(one) || isExpectation(one));
  const contents = paths.map(contentOf);
  return () => {
    const changed = paths.filter((path, index) => contentOf(path) !== contents[index]);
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

function textOf(file: string | undefined): string | undefined {
  try {
    return file && readUserText(file);
  } catch {
    return undefined;
  }
}
