/** Where standing instructions are looked for. Every start runs this, so it opens no file. */

import { type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Layout, RunContext } from '../../api.ts';
import { type Shelf, shelvesOf } from '../../machinery/shelves.ts';

/** Recorded: a digest of each document that the model has been given, by label. */
export const SEEN = 'instructions.seen';
/** Recorded: the folders with instructions that were touched, from the root and in that order. */
export const ENTERED = 'instructions.entered';

export interface Source {
  readonly kind: 'user' | 'project' | 'prompts';
  readonly path: string;
  /** The folder that it may not lead out of, where that is not the workspace. */
  readonly root?: string;
}

/** A fixed list costs the same in a folder of any size, and picks alike on any file system. */
const NAMES = [...spellingsOf('Agents'), ...spellingsOf('Claude'), '.claude/CLAUDE.md'];

/** From the general to the particular. */
export function sourcesOf(run: RunContext, layout: Layout): Source[] {
  const { userHome, home } = layout;
  const own = [join(userHome, '.claude'), userHome, join(userHome, '.agents'), home];
  const prompts = shelvesOf(layout, 'prompt').map((shelf) => sourceOn(shelf, 'prompts'));
  // A repository's own instructions are for those who work on it.
  const packed = shelvesOf(layout, 'instructions').filter(({ pack }) => pack?.name);
  const entered = enteredBy(run).map((folder) => join(run.root, folder));
  return [
    ...filesIn(own, 'user'),
    ...packed.map((shelf) => sourceOn(shelf, 'project')),
    ...filesIn([run.root], 'project'),
    ...prompts,
    ...filesIn([...foldersBelow(run.root, run.cwd), ...entered], 'project'),
  ];
}

/** A link in a project must not open the user's files to it. */
function sourceOn({ path, isOwn, pack }: Shelf, kind: Source['kind']): Source {
  return { kind, path, root: isOwn ? (pack?.root ?? path) : undefined };
}

export function enteredBy(run: RunContext): readonly string[] {
  return (run.recall(ENTERED) ?? []) as readonly string[];
}

/** The way down from `root`, which is left out, to `path`, which lies inside it. */
export function foldersBelow(root: string, path: string): string[] {
  const folders: string[] = [];
  for (let folder = path; folder.length > root.length; folder = dirname(folder)) {
    folders.unshift(folder);
  }
  return folders;
}

/** An empty file gives way to the next name. */
export function instructionFileIn(folder: string): string | undefined {
  if (!statOf(folder)?.isDirectory()) return undefined;
  return NAMES.map((name) => join(folder, name)).find((path) => {
    const stats = statOf(path);
    return stats && !stats.isDirectory() && (stats.size > 0 || !stats.isFile());
  });
}

/** Gives `undefined` for whatever can't be reached, such as a loop of links. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function spellingsOf(name: string): string[] {
  const upper = name.toUpperCase();
  return [`${upper}.md`, `${name.toLowerCase()}.md`, `${name}.md`, `${upper}.MD`];
}

function filesIn(folders: readonly string[], kind: Source['kind']): Source[] {
  return folders
    .flatMap((folder) => instructionFileIn(folder) ?? [])
    .map((path) => ({ kind, path }));
}
