/** The one list of places that hold what users add to Waymark. See docs/packs.md. */

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Layout } from '../core/events.ts';
import { hasConsent } from './packs/consent.ts';
import { contentsOf, type Kind, type Pack, packsIn } from './packs/contents.ts';

export interface Shelf<Of extends Kind = Kind> {
  readonly kind: Of;
  /** A folder, but a file for `instructions`, `hooks` and `mcp`. A pack may also name one skill, command or role. */
  readonly path: string;
  /** Its code may run although the project is not trusted: it is the user's, or has their consent. */
  readonly isOwn: boolean;
  /** The pack or repository that holds it. `root` is what `${CLAUDE_PLUGIN_ROOT}` stands for. */
  readonly pack?: Pack;
}

export type ShelfPlaces = Omit<Layout, 'outputs'>;

const DOT_FOLDERS = ['.agents', '.agent', '.claude'];

/** From the workspace's root, and from the user's home. */
const PATHS: Record<Kind, readonly string[]> = {
  // The project's and the user's go by many names, which the instructions plugin looks for.
  instructions: [],
  skill: DOT_FOLDERS.map((name) => `${name}/skills`),
  command: DOT_FOLDERS.map((name) => `${name}/commands`),
  role: DOT_FOLDERS.map((name) => `${name}/agents`),
  prompt: ['.agents/prompts'],
  eval: ['.agents/evals'],
  tool: ['.agents/tools'],
  plugin: ['.agents/plugins'],
  hooks: ['.claude/settings.local.json', '.claude/settings.json'],
  mcp: ['.mcp.json'],
};

/** Trust covers the root alone, so only these are also read from the folders below it. */
const NESTING: readonly Kind[] = ['skill', 'command', 'role'];

/**
 * Those that exist. Of two things with one name the earlier counts: from the current folder up to
 * the root, then the repositories that config points to, the user's home, and last the packs.
 */
export function shelvesOf<Of extends Kind>(places: ShelfPlaces, ...kinds: Of[]): Shelf<Of>[] {
  const { workspace, userHome, home, repositories = [] } = places;
  const at = (level: string): Shelf<Of>[] =>
    kinds
      .filter((kind) => level === workspace || level === userHome || NESTING.includes(kind))
      .flatMap((kind) =>
        PATHS[kind].map((path) => ({ kind, path: join(level, path), isOwn: level === userHome })),
      )
      .filter(({ path }) => existsSync(path));
  const within = (pack: Pack, isOwn: () => boolean): Shelf<Of>[] =>
    kinds.flatMap((kind) =>
      contentsOf(pack.root, kind).map((path) => ({ kind, path, isOwn: isOwn(), pack })),
    );

  return [
    ...levelsOf(places).flatMap(at),
    // Config that isn't trusted points to none.
    ...repositories.flatMap((root) => within({ root }, () => true)),
    ...at(userHome),
    ...(workspace === userHome ? [] : packsIn(workspace)).flatMap((pack) =>
      within(pack, () => hasConsent(home, pack.root)),
    ),
    ...packsIn(userHome).flatMap((pack) => within(pack, () => true)),
  ];
}

function levelsOf({ cwd, workspace, userHome }: ShelfPlaces): string[] {
  const levels = [cwd];
  for (let level = cwd; level.length > workspace.length; ) {
    level = dirname(level);
    levels.push(level);
  }
  return levels.filter((level) => level !== userHome);
}
