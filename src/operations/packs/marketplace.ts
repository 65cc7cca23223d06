/** Finds a pack in a Claude Code marketplace's index. */

import { join, posix, resolve } from 'node:path';
import * as z from 'zod/mini';
import { InputError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { realPathOf } from '../../machinery/disk.ts';
import { nearest } from '../../machinery/nearest.ts';
import { displayPath, isInside } from '../../machinery/paths.ts';
import { bytesAt, type Fetcher, fetchOrigin } from './fetch.ts';
import { safeRoute } from './files.ts';
import { parseJson } from './manifest.ts';
import { checked, describeSource, isRemote, ORIGIN, type Origin, onGitHub } from './source.ts';

const FOLDER = '.claude-plugin';
export const INDEX_FILE = `${FOLDER}/marketplace.json`;

const INDEX = z.object({
  metadata: z.optional(z.object({ pluginRoot: z.optional(z.string()) })),
  plugins: z.array(z.looseObject({ name: z.string() })),
});

/** What an entry may say in place of the pack's own manifest. */
const MANIFEST_KEYS = /^(skills|commands|agents|hooks|mcpServers|lspServers|strict)$/;

export interface Listing {
  readonly origin: Origin;
  readonly manifest?: JsonObject;
}

export async function lookUp(name: string, index: Origin, fetcher: Fetcher): Promise<Listing> {
  const label = `The index of ${describeSource(index)}`;
  const { bytes, root } = await readIndex(index, fetcher);
  if (!bytes) throw new InputError(`${describeSource(index)} has no ${INDEX_FILE}.`);
  const { plugins, metadata } = checked(INDEX, parseJson(bytes, label), label);
  const entry = plugins.find((one) => one.name === name);
  if (!entry) {
    const meant = nearest(
      name,
      plugins.map((one) => one.name),
    );
    throw new InputError(`${label} has no "${name}".${meant ? ` Did you mean "${meant}"?` : ''}`);
  }
  const { source } = entry;
  const found =
    typeof source === 'string'
      ? below(
          root,
          source.startsWith('.') ? source : posix.join(metadata?.pluginRoot ?? '', source),
          fetcher,
        )
      : elsewhere((source ?? {}) as Record<string, string>);
  const origin = checked(ORIGIN, found, `The source of "${name}"`);
  if (isOnThisMachine(origin) && !isOnThisMachine(index))
    throw new InputError(`${label} names a folder of this machine as the source of "${name}".`);
  const given = Object.entries(entry).filter(([key]) => MANIFEST_KEYS.test(key));
  return {
    origin,
    manifest: given.length > 0 ? (Object.fromEntries(given) as JsonObject) : undefined,
  };
}

/** `root` is where relative sources start. An index that was downloaded alone has none. */
async function readIndex(
  index: Origin,
  fetcher: Fetcher,
): Promise<{ bytes?: Buffer; root?: Origin }> {
  if (index.kind === 'folder')
    return { bytes: await bytesAt(join(index.url, INDEX_FILE), fetcher), root: index };
  if (index.kind === 'archive') {
    const url = posix.dirname(index.url).replace(/(^|\/)\.claude-plugin$/, '') || '.';
    const root = isRemote(index.url) ? undefined : ({ kind: 'folder', url } as const);
    return { bytes: await bytesAt(index.url, fetcher), root };
  }
  if (index.kind !== 'git')
    throw new InputError('A marketplace is a folder, a git repository or a JSON file.');
  const path = posix.join(index.path ?? '', FOLDER);
  const { files, pin } = await fetchOrigin({ ...index, path }, fetcher);
  return {
    bytes: files.get('marketplace.json')?.bytes,
    root: { ...index, ...pin, path: index.path } as Origin,
  };
}

function isOnThisMachine(origin: Origin): boolean {
  return 'url' in origin && (origin.url.startsWith('file:') || !isRemote(origin.url));
}

function below(root: Origin | undefined, written: string, { level }: Fetcher): Origin {
  const route = safeRoute(written);
  if (root?.kind === 'git') return { ...root, path: posix.join(root.path ?? '', route) };
  if (root?.kind !== 'folder')
    throw new InputError(
      `The source ${written} is relative. Give the marketplace's git URL instead.`,
    );
  const [top, folder] = ['.', route].map((path) => realPathOf(resolve(level, root.url, path)));
  if (top && folder && isInside(top, folder))
    return { kind: 'folder', url: displayPath(level, folder) };
  throw new InputError(`The source ${written} is not a folder in the marketplace.`);
}

function elsewhere({
  source,
  repo,
  url = '',
  ref,
  sha,
  path,
  ...rest
}: Record<string, string>): unknown {
  const git = { kind: 'git', ref, commit: sha, path };
  switch (source) {
    case 'github':
      return { ...git, url: onGitHub(String(repo)) };
    case 'url':
    case 'git-subdir':
      return { ...git, url: /^[\w-]+\/[\w.-]+$/.test(url) ? onGitHub(url) : url };
    case 'npm':
    case 'archive':
    case 'command':
      return { ...rest, url, kind: source };
    default:
      throw new InputError(
        `The index names the kind of source "${source}", which Waymark doesn't know.`,
      );
  }
}
