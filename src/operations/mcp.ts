/** Lists, adds and removes MCP servers, and logs in to them. */

import { join } from 'node:path';
import { loadMcpAdmin, type McpAdmin, mcpSite, mcpSources, ownMcpFile } from '../compose.ts';
import { InputError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { ShelfPlaces } from '../machinery/shelves.ts';
import { placeOf, userHome, waymarkHome } from '../settings/places.ts';
import { keepingTrust, trustIn } from '../settings/trust.ts';
import type { Caller } from './caller.ts';
import { configFor } from './prepare.ts';

export type ServerReport = ReturnType<McpAdmin['unstarted']>;
type Entry = Parameters<McpAdmin['unstarted']>[0];

export interface FileChange {
  readonly name: string;
  readonly path: string;
  /** Until the user trusts the project, the file is not used. */
  readonly needsTrust: boolean;
}

const UNTRUSTED = 'This project is not trusted. Read the file, then run `waymark trust`.';

/** Starts each server that may be started. */
export async function listServers(
  trust: boolean,
  caller: Caller,
): Promise<{ servers: ServerReport[]; problems: string[] }> {
  const places = await placesFor(trust, caller);
  if (mcpSources(places).length === 0) return { servers: [], problems: [] };
  const { tryServer, unstarted } = await loadMcpAdmin();
  const { usable, leftOut, problems } = await entriesFor(places, trust, caller);
  const tried = await Promise.all(
    usable.map((entry) => tryServer(entry, mcpSite(places, caller.env))),
  );
  return { servers: [...tried, ...leftOut.map((entry) => unstarted(entry, UNTRUSTED))], problems };
}

export async function addServer(
  name: string,
  value: JsonObject,
  isOwn: boolean,
  caller: Caller,
): Promise<FileChange> {
  const admin = await loadMcpAdmin();
  const file = fileOf(isOwn, caller);
  const isTrusted = keepingTrust(waymarkHome(caller.env), placeOf(caller.cwd).workspace, () =>
    admin.addServer(file, name, value),
  );
  return { name, path: file.path, needsTrust: !isOwn && !isTrusted };
}

/** From the project's file if it is there, and else from the user's. */
export async function removeServer(
  name: string,
  onlyOwn: boolean,
  caller: Caller,
): Promise<FileChange> {
  const admin = await loadMcpAdmin();
  const files = (onlyOwn ? [true] : [false, true]).map((isOwn) => fileOf(isOwn, caller));
  let path: string | undefined;
  keepingTrust(
    waymarkHome(caller.env),
    placeOf(caller.cwd).workspace,
    () => (path = files.find((file) => admin.removeServer(file, name))?.path),
  );
  if (path) return { name, path, needsTrust: false };
  throw new InputError(
    `There is no server "${name}" in ${files.map((file) => file.path).join(' or ')}.`,
  );
}

export async function logIn(
  name: string,
  trust: boolean,
  caller: Caller,
  person: Parameters<McpAdmin['logIn']>[2],
): Promise<ServerReport> {
  const admin = await loadMcpAdmin();
  const [entry, site] = await find(name, trust, caller);
  await admin.logIn(entry, site, person);
  return admin.tryServer(entry, site);
}

/** Returns whether there was a login. */
export async function logOut(name: string, caller: Caller): Promise<boolean> {
  const [{ address }, site] = await find(name, true, caller);
  return address.type !== 'stdio' && (await loadMcpAdmin()).forgetLogin(address.url, site);
}

async function find(name: string, trust: boolean, caller: Caller) {
  const { nameOf } = await loadMcpAdmin();
  const places = await placesFor(trust, caller);
  const { usable, leftOut, problems } = await entriesFor(places, trust, caller);
  const isMeant = (entry: Entry): boolean => entry.name === nameOf(name);
  const entry = usable.find(isMeant);
  if (entry) return [entry, mcpSite(places, caller.env)] as const;
  const untrusted = leftOut.find(isMeant);
  if (untrusted) throw new InputError(`"${name}" is in ${untrusted.source.path}. ${UNTRUSTED}`);
  throw new InputError(
    [`There is no server "${name}". See: waymark mcp list`, ...problems].join('\n'),
  );
}

async function entriesFor(places: ShelfPlaces, trust: boolean, { env }: Caller) {
  const { readEntries } = await loadMcpAdmin();
  const isTrusted = trust || trustIn(places.home, places.workspace).is === 'given';
  const { usable = [], leftOut = [] } = Object.groupBy(mcpSources(places), ({ isOwn }) =>
    isOwn || isTrusted ? 'usable' : 'leftOut',
  );
  const [used, unused] = [readEntries(usable, env), readEntries(leftOut, {})];
  return {
    usable: used.entries,
    leftOut: unused.entries,
    problems: [...used.problems, ...unused.problems],
  };
}

async function placesFor(trust: boolean, { cwd, env }: Caller): Promise<ShelfPlaces> {
  const place = placeOf(cwd);
  // A fault in the config is not this command's to report.
  const settings = await configFor(place, trust, { cwd, env }).catch(() => undefined);
  const { repositories } = settings?.config ?? {};
  return { ...place, home: waymarkHome(env), userHome: userHome(env), repositories };
}

function fileOf(isOwn: boolean, { cwd, env }: Caller): { path: string; isOwn: boolean } {
  const path = isOwn ? ownMcpFile(waymarkHome(env)) : join(placeOf(cwd).workspace, '.mcp.json');
  return { path, isOwn };
}
