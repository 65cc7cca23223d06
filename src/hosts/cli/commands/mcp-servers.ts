/** The verbs of `waymark mcp` that concern the servers which Waymark uses. */

import { InputError, messageOf } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { count } from '../../../core/limits.ts';
import {
  addServer,
  listServers,
  logIn,
  logOut,
  removeServer,
  type ServerReport,
} from '../../../operations/mcp.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';

import { EXIT_CODES, interruption } from '../headless.ts';
import { harmless, print, printError, printJson } from '../output.ts';

const NONE = 'No MCP servers here. Add one: waymark mcp add NAME -- COMMAND';

export async function list(given: Arguments): Promise<number> {
  const found = await listServers(given.has('trust'), new Console());
  return report(
    given,
    found,
    [...found.servers.map(describe), ...found.problems].join('\n') || NONE,
  );
}

export async function add(given: Arguments): Promise<number> {
  const [, name, target, ...args] = given.words;
  if (!name || !target) throw new InputError('Usage: waymark mcp add NAME (URL | -- COMMAND…)');
  const isUrl = /^[a-z]+:\/\//i.test(target);
  const [env, headers] = [pairsOf(given, 'env', '='), pairsOf(given, 'header', ':')];
  if (isUrl ? env || args.length > 0 : headers)
    throw new InputError('--header goes with a URL. --env and arguments go with a command.');
  const transport = given.one('transport');
  if (transport !== undefined && !(isUrl ? ['http', 'sse'] : ['stdio']).includes(transport))
    throw new InputError('--transport is http or sse for a URL, and stdio for a command.');
  const type = transport ?? (target.endsWith('/sse') ? 'sse' : 'http');
  const address = isUrl ? { type, url: target, headers } : { command: target, args, env };
  const value = { ...address, trusted: given.has('trusted') || undefined };

  const change = await addServer(name, value, given.has('user'), new Console());
  const next = change.needsTrust ? ' It is used once you have run `waymark trust`.' : '';
  return report(given, change, `Added ${name} to ${change.path}.${next}`);
}

export async function remove(given: Arguments): Promise<number> {
  const change = await removeServer(nameIn(given), given.has('user'), new Console());
  return report(given, change, `Removed ${change.name} from ${change.path}.`);
}

export async function login(given: Arguments): Promise<number> {
  const signal = interruption();
  const show = (url: string): void =>
    void report(given, { type: 'login', url }, `Open this address in your browser:\n${url}`);
  try {
    const server = await logIn(nameIn(given), given.has('trust'), new Console(), { signal, show });
    report(given, server, `Logged in.\n${describe(server)}`);
    return server.status === 'ok' ? 0 : EXIT_CODES.failed;
  } catch (error) {
    if (error instanceof InputError) throw error;
    printError(messageOf(error));
    return signal.aborted ? EXIT_CODES.cancelled : EXIT_CODES.failed;
  }
}

export async function logout(given: Arguments): Promise<number> {
  const name = nameIn(given);
  const forgotten = await logOut(name, new Console());
  return report(
    given,
    { name, forgotten },
    forgotten ? `Logged out of ${name}.` : `${name} had no login.`,
  );
}

function report(given: Arguments, value: object, text: string): number {
  if (given.has('json')) printJson(value);
  else print(harmless(text));
  return 0;
}

function nameIn({ words: [verb, name, extra] }: Arguments): string {
  if (name && extra === undefined) return name;
  throw new InputError(`Usage: waymark mcp ${verb} NAME`);
}

function pairsOf(given: Arguments, flag: string, separator: string): JsonObject | undefined {
  const pairs = given.all(flag).map((pair) => {
    const at = pair.indexOf(separator);
    if (at < 1) throw new InputError(`--${flag} takes NAME${separator}VALUE.`);
    return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

function describe({ name, status, target, path, problem, tools, prompts }: ServerReport): string {
  const offer = status === 'ok' ? `, ${count(tools.length, 'tool')}` : '';
  const commands = prompts.map((prompt) => `/${prompt}`);
  const details = [`${target} (${path})`, ...commands, ...(problem?.split('\n') ?? [])];
  return [`${name}: ${status}${offer}`, ...details].join('\n  ');
}
