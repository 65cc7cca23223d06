/** Where a pack keeps what. The layout is that of a Claude Code plugin, with more kinds. */

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isObject, type JsonObject } from '../../core/json.ts';
import { entriesOf, orNothing, statOf, textOf } from '../disk.ts';
import { readUserText } from '../encoding.ts';
import { isInside } from '../paths.ts';

export interface Pack {
  /** What its skills, commands and roles are called by, as in `/name:skill`. A repository has none. */
  readonly name?: string;
  readonly root: string;
}

/** From the workspace's root or the user's home. */
export const PACKS = '.agents/packs';
export const MANIFEST = '.claude-plugin/plugin.json';
export const PLUGIN_ROOT = /\$(?:CLAUDE_PLUGIN_ROOT\b|\{CLAUDE_PLUGIN_ROOT\})/g;

/** A path that the manifest gives under `key` adds to the usual one, unless it `replaces` it. */
const PLACES = {
  instructions: { usual: 'AGENTS.md', key: 'instructions', replaces: true },
  skill: { usual: 'skills', key: 'skills' },
  command: { usual: 'commands', key: 'commands', replaces: true },
  role: { usual: 'agents', key: 'agents', replaces: true },
  prompt: { usual: 'prompts' },
  eval: { usual: 'evals' },
  tool: { usual: 'tools' },
  plugin: { usual: 'plugins' },
  hooks: { usual: 'hooks/hooks.json', key: 'hooks' },
  mcp: { usual: '.mcp.json', key: 'mcpServers' },
};

export type Kind = keyof typeof PLACES;
export const KINDS = Object.keys(PLACES) as Kind[];

export function packsIn(level: string): Required<Pack>[] {
  const folder = join(level, PACKS);
  if (!existsSync(folder)) return [];
  return entriesOf(folder)
    .map(({ name }) => ({ name, root: join(folder, name) }))
    .filter(({ name, root }) => !name.startsWith('.') && statOf(root)?.isDirectory())
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Those that the lock file names and that aren't there, as in a fresh clone. */
export function missingPacksIn(level: string): string[] {
  const lock = textOf(join(level, `${PACKS}.lock.json`));
  if (lock === '') return [];
  const names = orNothing(() => Object.keys((JSON.parse(lock) as { packs: object }).packs)) ?? [];
  return names.filter((name) => !existsSync(join(level, PACKS, name)));
}

export function nameIn(pack: Pack | undefined, name: string): string {
  return pack?.name === undefined ? name : `${pack.name}:${name}`;
}

/** For prose and for an argument. A shell's script gets the root as a variable instead. */
export function withRoot(text: string, pack: Pack | undefined): string {
  return pack ? text.replace(PLUGIN_ROOT, () => pack.root) : text;
}

/** The paths that exist. Hooks or servers that the manifest spells out give the manifest's own. */
export function contentsOf(root: string, kind: Kind): string[] {
  const { usual, key, replaces }: { usual: string; key?: string; replaces?: boolean } =
    PLACES[kind];
  const manifest = manifestOf(root);
  const given = [(key && manifest[key]) ?? []].flat();
  const inline = kind === 'hooks' || kind === 'mcp' ? [MANIFEST] : [];
  const named = given.flatMap((one) => (typeof one === 'string' ? one : inline));
  // A Claude Code plugin's own AGENTS.md is for those who work on it.
  const isForeign = kind === 'instructions' && Object.keys(manifest).length > 0;
  const isReplaced = named.length > 0 && (replaces || manifest.strict === false);
  const usuals = isReplaced || isForeign ? [] : [usual, `.agents/${usual}`];
  if (kind === 'skill' && existsSync(join(root, 'SKILL.md'))) usuals.push('.');
  const paths = new Set([...usuals, ...named].map((path) => resolve(root, path)));
  return [...paths].filter((path) => isInside(root, path) && existsSync(path));
}

/** Empty where there is none. A faulty one is refused when the pack is added. */
export function manifestOf(root: string): JsonObject {
  const text =
    existsSync(join(root, MANIFEST)) && orNothing(() => readUserText(join(root, MANIFEST)));
  const manifest = orNothing((): unknown => text && JSON.parse(text));
  return isObject(manifest) ? (manifest as JsonObject) : {};
}
