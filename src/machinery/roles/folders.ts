import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Layout } from '../../core/events.ts';

export interface RolePlaces extends Pick<Layout, 'cwd' | 'workspace' | 'userHome'> {
  /** Whether the user trusts the project. */
  readonly trusted?: boolean;
}

/** Those that exist, the one that counts most first: from the current folder up, then the home. */
export function roleFolders({ cwd, workspace, userHome }: RolePlaces): string[] {
  const levels = [cwd];
  for (let level = cwd; level.length > workspace.length; ) {
    level = dirname(level);
    levels.push(level);
  }
  return [...new Set([...levels, userHome])]
    .flatMap((level) => ['.agents', '.agent', '.claude'].map((name) => join(level, name, 'agents')))
    .filter((folder) => existsSync(folder));
}
