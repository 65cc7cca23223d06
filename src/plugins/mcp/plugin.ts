/** Offers what the configured servers have, from the cache and without starting any. */

import type { Prompt } from '@modelcontextprotocol/client';
import { type Host, messageOf, type RunContext, type Tool, ToolError } from '../../api.ts';
import { readEntries } from './entries.ts';
import { keyOf, type Listing } from './listing.ts';
import { secretsOfLogin } from './logins.ts';
import type { Lend, McpOptions } from './options.ts';
import { Server } from './server.ts';
import { prefixOf, toolsOf } from './tools.ts';

/** Milliseconds after which a search no longer goes by a cached listing alone. */
const STALE = 86_400_000;

export async function offer(options: McpOptions, host: Host): Promise<Server[]> {
  const servers = await serversOf(options, host);
  if (servers.length === 0) return [];

  const hideSecrets = ({ entry }: Server): void => {
    const login = secretsOfLogin(entry, options.site);
    for (const [name, value] of Object.entries({ ...entry.secrets, ...login }))
      options.hide(name, value);
  };
  servers.forEach(hideSecrets);

  const made = new WeakMap<Listing, Tool[]>();
  const known = (server: Server): Tool[] => {
    if (!server.listing) return [];
    const tools =
      made.get(server.listing) ??
      toolsOf(server).map(
        (tool): Tool => ({
          ...tool,
          // A call may renew a token.
          run: (input, run) =>
            Promise.try(() => tool.run(input, run)).finally(() => hideSecrets(server)),
        }),
      );
    made.set(server.listing, tools);
    return tools;
  };

  // One that has failed would make each later search wait for it. A call still tries it.
  const failed = new Set<Server>();
  const survey = async (server: Server, run: RunContext): Promise<void> => {
    const isFresh = Date.now() - (server.listing?.at ?? 0) < STALE;
    if ((isFresh && !server.hasNews) || failed.has(server)) return;
    await server.ready(run.signal).catch(async (error: unknown) => {
      run.signal.throwIfAborted();
      failed.add(server);
      options.notice(run.mask(messageOf(error)));
      await run.note('mcp', messageOf(error), server.entry.name);
    });
  };

  host.toolSource({
    known: () => servers.flatMap(known),
    unopened: () => servers.filter(({ listing }) => !listing).map(({ entry }) => entry.name),
    async discover(run, name) {
      if (name === undefined) await Promise.all(servers.map((server) => survey(server, run)));
      else await ownerOf(name, servers)?.ready(run.signal);
    },
  });
  host.beforeAsk(async (run) => {
    await Promise.all(servers.filter(({ hasNews }) => hasNews).map((one) => survey(one, run)));
  });
  for (const server of servers) offerPrompts(server, host);
  return servers;
}

/** A tool has one name, so that no other spelling gets past a rule about it. */
function ownerOf(tool: string, servers: readonly Server[]): Server | undefined {
  const owner = servers.find(({ entry }) => tool.startsWith(prefixOf(entry)));
  if (owner) return owner;
  for (const { entry } of servers) {
    const written = `mcp__${entry.writtenName}__`;
    if (!tool.startsWith(written)) continue;
    const message = `The tools of "${entry.writtenName}" begin with ${prefixOf(entry)}.`;
    const suggestion = `Call ${prefixOf(entry)}${tool.slice(written.length)}.`;
    throw new ToolError('unknown_tool', message, { suggestion });
  }
  return undefined;
}

async function serversOf(options: McpOptions, host: Host): Promise<Server[]> {
  const { sources, site, notice } = options;
  const isTrusted = sources.every(({ isOwn }) => isOwn) || (await options.isTrusted());
  const usable = sources.filter(({ isOwn }) => isOwn || isTrusted);
  const untrusted = sources.filter((source) => !usable.includes(source));
  const leftOut = readEntries(untrusted, {}).entries.map(({ name }) => name);
  if (leftOut.length > 0) {
    notice(
      `This project is not trusted, so its MCP servers are left out: ${leftOut.join(', ')}. Read ${untrusted.map(({ path }) => path).join(' and ')}, then run \`waymark trust\` or pass --trust.`,
    );
  }

  const { entries, problems } = readEntries(usable, site.env);
  problems.forEach(notice);
  const own: Lend = (_name, _settings, open) => {
    const part = open();
    host.defer(() => part.close());
    return part;
  };
  return entries.map((entry) => {
    return (options.lend ?? own)(
      `mcp ${entry.name}`,
      [entry, keyOf(entry, site)],
      () => new Server(entry, site),
    );
  });
}

/** For menus. The words reach the run as they were typed, and its reader fetches the prompt. */
function offerPrompts(server: Server, host: Host): void {
  for (const prompt of server.listing?.prompts ?? []) {
    const name = commandOf(prompt, server);
    host.command({
      name,
      summary: prompt.description?.split('\n', 1)[0] ?? `A prompt of ${server.entry.name}`,
      hint: hintOf(prompt),
      run: (input, { send }) => send(`/${name} ${input}`),
    });
  }
}

export function commandOf({ name }: Prompt, { entry }: Server): string {
  return prefixOf(entry) + name.replace(/\s+/g, '_');
}

export function hintOf(prompt: Prompt): string {
  return (prompt.arguments ?? [])
    .map(({ name, required }) => (required ? name : `[${name}]`))
    .join(' ');
}
