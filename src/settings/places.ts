import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import type { Place } from '../core/events.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export function waymarkHome(env: Environment): string {
  return resolve(env.WAYMARK_HOME || join(userHome(env), '.waymark'));
}

export function userHome(env: Environment): string {
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}

/** The workspace is the root of the git repository around the folder, or else the folder itself. */
export function placeOf(folder: string): Place {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${folder} is not a folder. Start Waymark in the folder to work in.`);
  }
  const cwd = realpathSync.native(folder);
  for (let candidate = cwd; ; candidate = dirname(candidate)) {
    if (existsSync(join(candidate, '.git'))) return { workspace: candidate, cwd };
    if (candidate === dirname(candidate)) return { workspace: cwd, cwd };
  }
}
