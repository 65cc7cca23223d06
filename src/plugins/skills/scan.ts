/** Finds the files on a shelf. With a thousand skills, each costs one `stat` and nothing more. */

import { readdirSync, type Stats, statSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { codeOf, messageOf } from '../../api.ts';
import { orNothing } from '../../machinery/disk.ts';
import type { Shelf } from './skill.ts';

/** Folders may group skills and commands. The limit also ends a loop of links. */
const DEEPEST = 3;

export interface Found {
  readonly path: string;
  /** From the shelf down to the skill's folder, or to the command's file less its ending. */
  readonly route: readonly string[];
  readonly stats: Stats;
}

export interface Problem {
  readonly path: string;
  readonly message: string;
}

export function scan({ kind, path: shelf, pack }: Shelf, problems: Problem[]): Found[] {
  const found: Found[] = [];

  const visit = (path: string, route: readonly string[]): void => {
    try {
      const file = route.length > 0 && FINDERS[kind](path, route);
      if (file) found.push(file);
      else if (route.length < DEEPEST && statSync(path).isDirectory()) descend(path, route);
    } catch (error) {
      const message = codeOf(error) === 'ENOENT' ? 'It is a link to nothing.' : messageOf(error);
      problems.push({ path, message });
    }
  };
  const descend = (path: string, route: readonly string[]): void => {
    for (const name of readdirSync(path).sort()) {
      if (!isClutter(name)) visit(path + sep + name, [...route, name]);
    }
  };

  // A pack may name one skill or command, in place of a folder of them.
  const single = pack && orNothing(() => FINDERS[kind](shelf, [basename(shelf)]));
  if (single) return [single];
  visit(shelf, []);
  return found;
}

export function isClutter(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules' || name === '__pycache__';
}

const FINDERS = { skill: skillIn, command: commandAt };

function skillIn(folder: string, route: readonly string[]): Found | undefined {
  const usual = `${folder}${sep}SKILL.md`;
  const stats = statSync(usual, { throwIfNoEntry: false });
  if (stats) return { path: usual, route, stats };
  if (!statSync(folder).isDirectory()) return undefined;
  const name = readdirSync(folder).find((one) => one.toLowerCase() === 'skill.md');
  if (name === undefined) return undefined;
  return { path: folder + sep + name, route, stats: statSync(folder + sep + name) };
}

function commandAt(path: string, route: readonly string[]): Found | undefined {
  if (!/\.md$/i.test(path)) return undefined;
  return { path, route: route.map((name) => name.replace(/\.md$/i, '')), stats: statSync(path) };
}
