/** Gives the MCP client its files and its way to start a program. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { type ShelfPlaces, shelvesOf } from '../machinery/shelves.ts';
import type { McpOptions, Site, Source } from '../plugins/mcp/index.ts';
import type { Blueprint } from './blueprint.ts';

export const ownMcpFile = (home: string): string => join(home, 'mcp.json');

/** The project's file, then the user's in Waymark's home, then those of repositories and packs. */
export function mcpSources(places: ShelfPlaces): Source[] {
  const shelved = shelvesOf(places, 'mcp').map(({ path, isOwn, pack }) => ({
    path,
    isOwn,
    variables: pack && { CLAUDE_PLUGIN_ROOT: pack.root },
  }));
  const path = ownMcpFile(places.home);
  const position = shelved[0]?.path === join(places.workspace, '.mcp.json') ? 1 : 0;
  return existsSync(path)
    ? shelved.toSpliced(position, 0, { path, isOwn: true, variables: undefined })
    : shelved;
}

export function forMcp(
  { mcpServers: servers, surroundings, keeper, notice }: Blueprint,
  places: ShelfPlaces,
): Omit<McpOptions, 'isTrusted' | 'hide'> {
  const editors = servers ? [{ path: "The editor's settings", servers, isOwn: true }] : [];
  const sources = [...editors, ...mcpSources(places)];
  return { sources, site: mcpSite(places, surroundings.env), lend: keeper?.part, notice };
}

export function mcpSite({ home, workspace }: ShelfPlaces, env: Site['env']): Site {
  return {
    home,
    workspace,
    env,
    version: manifest.version,
    tether: async (...launch) => (await import('../adapters/shell/tether.ts')).tether(...launch),
  };
}
