import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Layout } from '../core/events.ts';

/** A folder of skills or of commands. */
export interface Shelf {
  readonly kind: 'skill' | 'command';
  readonly folder: string;
  /** It is in the user's home, and so needs no trust. */
  readonly isOwn: boolean;
}

/** Of two with one name the earlier counts: from the current folder up to the root, then the home. */
export function shelvesOf({
  cwd,
  workspace,
  userHome,
}: Pick<Layout, 'cwd' | 'workspace' | 'userHome'>): Shelf[] {
  const levels = [cwd];
  for (let level = cwd; level.length > workspace.length; ) {
    level = dirname(level);
    levels.push(level);
  }
  const shelves = [...new Set([...levels, userHome])].flatMap((level) =>
    (['skill', 'command'] as const).flatMap((kind) =>
      ['.agents', '.agent', '.claude'].map((name) => ({
        kind,
        folder: join(level, name, `${kind}s`),
        isOwn: level === userHome,
      })),
    ),
  );
  return shelves.filter(({ folder }) => existsSync(folder));
}
