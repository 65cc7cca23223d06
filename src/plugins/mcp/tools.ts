/** A server's tools, as the runtime knows tools. */

import type { Tool as Offered } from '@modelcontextprotocol/client';
import { isObject, type JsonObject, type Tool } from '../../api.ts';
import type { Entry } from './entries.ts';
import type { Server } from './server.ts';
import { RESOURCES } from './wording.ts';

export const prefixOf = ({ name }: Entry): string => `mcp__${name}__`;

/** Any server may warn of its own tool. Only a trusted one may vouch for it. */
export function permissionOf({ annotations = {} }: Offered, entry: Entry): Tool['permission'] {
  if (annotations.readOnlyHint) return entry.trusted ? 'read-only' : 'write';
  return annotations.destructiveHint ? 'dangerous' : 'write';
}

export function toolsOf(server: Server): Tool[] {
  const { entry, listing } = server;
  const tools = (listing?.tools ?? []).map(
    (offered): Tool => ({
      name: prefixOf(entry) + offered.name,
      description:
        [offered.description, offered.title].find((text) => typeof text === 'string') ?? '',
      input: isObject(offered.inputSchema)
        ? (offered.inputSchema as JsonObject)
        : { type: 'object' },
      output: offered.outputSchema as JsonObject | undefined,
      permission: permissionOf(offered, entry),
      listed: 'if-room',
      // It may have to wait for an answer. The exchange sees to it that nothing is sent twice.
      repeatable: true,
      run: async (input, run) => (await import('./calls.ts')).callTool(offered, input, server, run),
    }),
  );
  if (!listing?.hasResources) return tools;

  const name = `${prefixOf(entry)}read_resource`;
  const reader: Tool = {
    name: tools.some((tool) => tool.name === name) ? `${name}_by_uri` : name,
    description: RESOURCES(entry.name),
    input: { type: 'object', properties: { uri: { type: 'string' } } },
    permission: 'read-only',
    listed: 'if-room',
    async run({ uri }, run) {
      const { listResources, readResource } = await import('./calls.ts');
      return uri ? readResource(uri as string, server, run) : listResources(server, run);
    },
  };
  return [...tools, reader];
}
