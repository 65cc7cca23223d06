/** Looks, by their times, at a few files that snapshots skip: ignored settings and the runner. */

import { readdirSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { inspect, orNothing } from '../../machinery/disk.ts';
import { displayPath, isInside } from '../../machinery/paths.ts';
import { redefinesCheck } from './additions.ts';
import type { History } from './history.ts';
import { foldersAround, settingAt } from './names.ts';
import type { Reach } from './reach.ts';
import type { Suspect } from './suspects.ts';

/** Milliseconds. File times come from a coarser clock, and an installer links programs last. */
const CLOCK_TICK = 10;
const INSTALL_TAIL = 5_000;

const INSTALL_MARKS = ['.package-lock.json', '.modules.yaml', '.yarn-state.yml', '.yarn-integrity'];
const NESTED = /(__pycache__|node_modules)$/;
const MOST_FILES = 3_000;

interface Installation {
  /** The installer rewrites these. */
  readonly marks: readonly string[];
  readonly files: readonly string[];
}

export async function findUnseen(
  history: History,
  reach: Reach,
  since: number,
): Promise<Suspect[]> {
  const folders = new Set([...reach.folders].flatMap((folder) => foldersAround(`${folder}/.`)));
  const installations = [...folders].flatMap((folder) => [
    nodeRunners(join(history.root, folder, 'node_modules'), reach),
    ...(reach.programs.has('pytest') ? pytestsIn(join(history.root, folder)) : []),
  ]);
  const edited = installations.flatMap((one) => editsTo(one, since - CLOCK_TICK, history));
  const added = await ignoredSettings(folders, since - CLOCK_TICK, history, reach);
  return [...new Map([...added, ...edited].map((one) => [one.path, one])).values()];
}

async function ignoredSettings(
  folders: ReadonlySet<string>,
  since: number,
  history: History,
  reach: Reach,
): Promise<Suspect[]> {
  const paths = [...folders]
    .flatMap((folder) => ['.', 'test', 'tests', '.cargo'].map((one) => posix.join(folder, one)))
    .flatMap((folder) => namesIn(join(history.root, folder)).map((one) => posix.join(folder, one)))
    .filter((path) => !history.changes.has(path) && settingAt(path, reach.words));
  const suspects: Suspect[] = [];
  for (const path of paths) {
    const stats = inspect(join(history.root, path));
    if (!stats || stats.birthtimeMs < since) continue;
    const isTracked = (await history.listing())?.has(path) ?? false;
    if (isTracked || !(await redefinesCheck(path, history, reach))) continue;
    suspects.push({ path, after: String(stats.ctimeMs), unseen: 'added' });
  }
  return suspects;
}

function editsTo({ marks, files }: Installation, since: number, history: History): Suspect[] {
  const installed = Math.max(0, ...marks.map(changedAt));
  const threshold = installed >= since ? installed + INSTALL_TAIL : since;
  return files
    .filter((file) => changedAt(file) >= threshold && isInside(history.root, file))
    .map((file): Suspect => {
      const path = displayPath(history.root, file);
      return { path, after: String(changedAt(file)), unseen: 'edited' };
    })
    .filter(({ path }) => !history.changes.has(path));
}

function nodeRunners(modules: string, reach: Reach): Installation {
  const files = [...reach.programs].flatMap((program) => {
    const launcher = join(modules, '.bin', program);
    if (!inspect(launcher)) return [];
    // A package of the workspace's own is tracked, and is no installed runner.
    const folder = realPath(join(modules, program));
    return [launcher, ...(folder.includes('node_modules') ? filesBelow(folder) : [])];
  });
  return { marks: INSTALL_MARKS.map((mark) => join(modules, mark)), files };
}

function pytestsIn(folder: string): Installation[] {
  const environments = pathsIn(folder).filter((path) => inspect(join(path, 'pyvenv.cfg')));
  return environments.flatMap((environment) =>
    [...pathsIn(join(environment, 'lib')), join(environment, 'Lib')].map((library) => {
      const site = join(library, 'site-packages');
      const entries = pathsIn(site);
      return {
        marks: entries.filter((one) => one.endsWith('.dist-info')).map((one) => `${one}/RECORD`),
        files: [
          join(environment, 'bin', 'pytest'),
          ...entries.filter((one) => /(\.pth|customize\.py)$/.test(one)),
          ...['pytest', '_pytest', 'pluggy'].flatMap((name) => filesBelow(join(site, name))),
        ],
      };
    }),
  );
}

export function filesBelow(folder: string, skipped = NESTED, most = MOST_FILES): string[] {
  const paths = [folder];
  const files: string[] = [];
  for (const path of paths) {
    if (files.length >= most) break;
    if (!inspect(path)?.isDirectory()) files.push(path);
    else paths.push(...pathsIn(path).filter((one) => !skipped.test(one)));
  }
  return files;
}

/** The ctime can't be set back, but another project's install moves it on a file they share. */
export function changedAt(file: string): number {
  const stats = inspect(file);
  if (!stats) return 0;
  return stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs;
}

function pathsIn(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}

function namesIn(folder: string): string[] {
  return orNothing(() => readdirSync(folder)) ?? [];
}

function realPath(path: string): string {
  return orNothing(() => realpathSync(path)) ?? '';
}
