import type * as acp from '@agentclientprotocol/sdk';
import type { JsonObject } from '../../core/json.ts';

/** The editor's MCP servers, as `.mcp.json` would name them. */
export function asMcpJson(servers: readonly acp.McpServer[]): JsonObject | undefined {
  if (servers.length === 0) return undefined;
  return Object.fromEntries(servers.map((server) => [server.name, entryOf(server)]));
}

function entryOf(server: acp.McpServer): JsonObject {
  if ('command' in server)
    return { command: server.command, args: server.args, env: byName(server.env) };
  if ('url' in server)
    return { type: server.type, url: server.url, headers: byName(server.headers) };
  return {};
}

function byName(pairs: readonly { name: string; value: string }[]): JsonObject {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
