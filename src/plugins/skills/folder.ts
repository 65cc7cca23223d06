/** A skill's folder: what is in it, and how texts and commands refer to it. */

import { lstatSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { PLUGIN_ROOT } from '../../machinery/packs/contents.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { isClutter } from './scan.ts';
import type { Skill } from './skill.ts';

export const MOST_ENTRIES = 20_000;

export const SKILL_DIR = /\$(?:(?:CLAUDE_)?SKILL_DIR\b|\{(?:CLAUDE_)?SKILL_DIR\})/g;

/** An escape, a text in either kind of quotes, or a stretch with none of those. */
export const SHELL_PIECE = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\\'"]+/gs;

export interface Entry {
  /** From the skill's folder, with `/` between the parts. Empty for the folder itself. */
  readonly name: string;
  readonly isFile: boolean;
  readonly isLink: boolean;
  /** Milliseconds since 1970. No program can set this time back. */
  readonly changed: number;
}

/** With links resolved, so that a link that is changed later moves nothing. */
export function folderOf({ path }: Skill): string {
  return resolvePath('/', dirname(path)).replaceAll(sep, '/');
}

/** The shallowest first, up to a limit. Links are followed, and each folder is entered once. */
export function entriesOf(folder: string, skip: typeof isClutter = isClutter): Entry[] {
  const entries: Entry[] = [];
  const entered = new Set<string>();
  const names = [''];
  for (const name of names) {
    if (entries.length === MOST_ENTRIES) break;
    try {
      const path = join(folder, name);
      const [link, stats] = [lstatSync(path), statSync(path)];
      const changed = Math.max(link.ctimeMs, stats.ctimeMs);
      entries.push({ name, isFile: stats.isFile(), isLink: link.isSymbolicLink(), changed });
      const real = stats.isDirectory() && resolvePath('/', path);
      if (!real || entered.has(real)) continue;
      entered.add(real);
      for (const inner of readdirSync(path).sort()) {
        if (!skip(inner)) names.push(name === '' ? inner : `${name}/${inner}`);
      }
    } catch {
      // What can't be looked at can't be used by the skill either.
    }
  }
  return entries;
}

export function inText(text: string, folder: string, variable = SKILL_DIR): string {
  return text.replace(variable, () => folder);
}

export function withRootInCommand(command: string, pack: Skill['pack']): string {
  return pack ? inCommand(command, pack.root, PLUGIN_ROOT) : command;
}

/** The folder stays one word and plain text, whichever quotes stand around it. */
export function inCommand(command: string, folder: string, variable = SKILL_DIR): string {
  const inSingle = folder.replaceAll("'", "'\\''");
  return command.replace(SHELL_PIECE, (piece) => {
    if (piece.startsWith("'")) return inText(piece, inSingle, variable);
    if (piece.startsWith('"')) return inText(piece, folder.replace(/["$`\\]/g, '\\$&'), variable);
    return inText(piece, /^[\w./:-]+$/.test(folder) ? folder : `'${inSingle}'`, variable);
  });
}
