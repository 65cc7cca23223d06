/** What `waymark mcp` and `waymark doctor` do with servers, outside any run. */

import { existsSync, writeFileSync } from 'node:fs';
import { InputError, type JsonObject, messageOf, ToolError } from '../../api.ts';
import { textOf } from '../../machinery/disk.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import { findSecrets } from '../../machinery/secrets.ts';
import { type Entry, entryOf, nameOf, readDocument, serversKeyOf } from './entries.ts';
import { secretsOfLogin } from './logins.ts';
import type { Site, Source } from './options.ts';
import { commandOf } from './plugin.ts';
import { Server } from './server.ts';
import { toolsOf } from './tools.ts';

export { type Entry, nameOf, readEntries } from './entries.ts';
export { logIn } from './login.ts';
export { forgetLogin } from './logins.ts';

export interface ServerReport {
  readonly name: string;
  readonly path: string;
  readonly target: string;
  readonly status: 'ok' | 'failed' | 'login' | 'untrusted';
  readonly problem?: string;
  readonly protocol?: string;
  readonly tools: readonly string[];
  readonly prompts: readonly string[];
}

export function unstarted({ name, source, target }: Entry, problem?: string): ServerReport {
  return { name, path: source.path, target, status: 'untrusted', problem, tools: [], prompts: [] };
}

/** Starts the server, which also renews its cached listing. */
export async function tryServer(entry: Entry, site: Site): Promise<ServerReport> {
  const server = new Server(entry, site);
  const secrets = { ...entry.secrets, ...secretsOfLogin(entry, site) };
  const { mask } = findSecrets({ ...site.env, ...secrets }, Object.keys(secrets));
  const report = { ...unstarted(entry), target: mask(entry.target) };
  try {
    const { client } = await server.ready();
    return {
      ...report,
      status: 'ok',
      problem: server.listing?.isCut ? 'One of its lists has no end, and was cut.' : undefined,
      protocol: client.getNegotiatedProtocolVersion(),
      tools: toolsOf(server).map(({ name }) => name),
      prompts: server.listing?.prompts.map((prompt) => commandOf(prompt, server)) ?? [],
    };
  } catch (error) {
    const status = error instanceof ToolError && error.type === 'login_needed' ? 'login' : 'failed';
    return { ...report, status, problem: mask(messageOf(error)) };
  } finally {
    await server.close();
  }
}

export function addServer(source: Source, name: string, value: JsonObject): void {
  if (nameOf(name) !== name)
    throw new InputError(`"${name}" can't stand in the name of a tool. Use "${nameOf(name)}".`);
  entryOf(name, value, source, {});
  rewrite(source, (servers) => {
    if (!Object.keys(servers).map(nameOf).includes(name)) return { ...servers, [name]: value };
    throw new InputError(`${source.path} has a server "${name}" already. Remove it first.`);
  });
}

/** Returns whether it was there. */
export function removeServer(source: Source, name: string): boolean {
  return rewrite(source, (servers) => {
    const others = Object.entries(servers).filter(([written]) => nameOf(written) !== nameOf(name));
    return others.length < Object.keys(servers).length ? Object.fromEntries(others) : undefined;
  });
}

/** Keeps the file's other keys, its indentation and its line ends. */
function rewrite(
  { path, isOwn }: Source,
  change: (servers: JsonObject) => JsonObject | undefined,
): boolean {
  const exists = existsSync(path);
  const document = exists ? readDocument(path) : {};
  const key = serversKeyOf(document);
  const servers = change((document[key] ?? {}) as JsonObject);
  if (!servers) return false;
  const before = textOf(path);
  const json = JSON.stringify(
    { ...document, [key]: servers },
    undefined,
    /^[ \t]+/m.exec(before)?.[0] ?? 2,
  );
  const text = `${json}\n`.replaceAll('\n', before.includes('\r\n') ? '\r\n' : '\n');
  if (isOwn && !exists) writePrivately(path, text);
  else writeFileSync(path, text);
  return true;
}
