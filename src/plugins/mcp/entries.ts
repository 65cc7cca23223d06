/** Reads the servers that a file such as `.mcp.json` names. */

import { isAbsolute } from 'node:path';
import { InputError, isObject, type Json, type JsonObject, messageOf } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import type { Source, Variables } from './options.ts';

type Texts = Readonly<Record<string, string>>;

export interface Local {
  readonly type: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Texts;
  readonly cwd?: string;
}

export interface Remote {
  readonly type: 'http' | 'sse';
  readonly url: string;
  readonly headers: Texts;
  readonly oauth: Partial<Texts>;
}

export interface Entry {
  /** As it stands in the names of its tools. */
  readonly name: string;
  readonly writtenName: string;
  /** With the variables expanded. */
  readonly address: Local | Remote;
  /** The command or URL as it was written, which gives no variable away. */
  readonly target: string;
  readonly source: Source;
  /** Its annotations are believed. */
  readonly trusted: boolean;
  /** Milliseconds. */
  readonly timeout?: number;
  readonly secrets: Texts;
  /** Variables that it needs and that have no value. */
  readonly unset: readonly string[];
}

const VARIABLE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const CREDENTIAL = /auth|token|secret|passw|key|cookie/i;

/** Two underscores in a row would let a rule about one server cover another. */
export function nameOf(written: string): string {
  return written.replace(/[^\p{L}\p{N}-]+/gu, '_').replace(/^_|_$/g, '') || 'server';
}

export function readDocument(path: string): JsonObject {
  let document: unknown;
  try {
    document = JSON.parse(readUserText(path).trim() || '{}');
  } catch (error) {
    throw new InputError(`${path} can't be read as JSON: ${messageOf(error)}`);
  }
  if (isObject(document) && isObject(document[serversKeyOf(document)] ?? {})) return document;
  throw new InputError(`${path} must have the form {"mcpServers": {"NAME": {…}}}.`);
}

/** Of two with one name the earlier counts. A faulty file or entry doesn't take the others along. */
export function readEntries(
  sources: readonly Source[],
  env: Variables,
): { entries: Entry[]; problems: string[] } {
  const entries = new Map<string, Entry | undefined>();
  const problems: string[] = [];
  const attempt = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      problems.push(messageOf(error));
    }
  };
  for (const source of sources) {
    attempt(() => {
      for (const [written, value] of Object.entries(serversIn(source))) {
        const name = nameOf(written);
        if (entries.has(name)) continue;
        entries.set(name, undefined);
        if (isObject(value) && value.disabled === true) continue;
        attempt(() => entries.set(name, entryOf(written, value, source, env)));
      }
    });
  }
  return { entries: [...entries.values()].filter((entry) => entry !== undefined), problems };
}

/** VS Code has another name for it. */
export function serversKeyOf({ mcpServers, servers }: JsonObject): string {
  return !mcpServers && servers ? 'servers' : 'mcpServers';
}

function serversIn({ path, servers, variables }: Source): JsonObject {
  if (servers) return servers;
  const document = readDocument(path);
  // A pack may leave out the key around its servers.
  const bare = variables && !document.name ? document : {};
  return (document[serversKeyOf(document)] ?? bare) as JsonObject;
}

/** Keys that it doesn't know are left alone, since other programs read the same file. */
export function entryOf(name: string, value: unknown, source: Source, env: Variables): Entry {
  const refuse = (fault: string): never => {
    throw new InputError(`${source.path}, server "${name}": ${fault}`);
  };
  if (!isObject(value)) return refuse('it must be an object with "command" or "url".');
  const secrets: Record<string, string> = {};
  const unset = new Set<string>();

  const expand = (whole: string, variable: string, fallback?: string): string => {
    const given = source.variables?.[variable] ?? env[variable];
    const found = given === '' ? (fallback ?? '') : (given ?? fallback);
    if (found === undefined) unset.add(variable);
    // A path opens nothing, and the model needs to read it in results.
    if (given && !(isAbsolute(given) && !CREDENTIAL.test(variable))) secrets[variable] = given;
    return found ?? whole;
  };
  const text = (written: Json | undefined, key: string): string =>
    typeof written === 'object' || written === undefined
      ? refuse(`"${key}" must be text.`)
      : String(written).replace(VARIABLE, expand);
  const texts = (key: string): Texts => {
    const written = value[key] ?? {};
    if (!isObject(written)) return refuse(`"${key}" must be an object of names and values.`);
    const pairs = Object.entries(written).map(([inner, one]) => {
      const expanded = text(one, `${key}.${inner}`);
      const isLiteral = expanded === one && !isAbsolute(expanded);
      if (isLiteral && CREDENTIAL.test(inner)) secrets[inner] = expanded.replace(/^\w+ /, '');
      return [inner, expanded];
    });
    return Object.fromEntries(pairs);
  };

  const { command, url, args = [], cwd, type, timeout } = value;
  if (!command === !url) refuse('it needs either "command" or "url".');
  if (!Array.isArray(args)) return refuse('"args" must be a list.');
  if (type === 'ws') refuse('WebSocket is not supported. Use its HTTP address.');
  if (timeout !== undefined && !(typeof timeout === 'number' && timeout > 0 && timeout < 2 ** 31))
    refuse('"timeout" must be a number of milliseconds.');
  const address: Local | Remote = command
    ? {
        type: 'stdio',
        command: text(command, 'command'),
        args: args.map((one: Json) => text(one, 'args')),
        env: { ...source.variables, ...texts('env') },
        cwd: cwd ? text(cwd, 'cwd') : undefined,
      }
    : {
        type: type === 'sse' ? 'sse' : 'http',
        url: text(url, 'url'),
        headers: texts('headers'),
        oauth: texts('oauth'),
      };
  const isWeb =
    address.type === 'stdio' || /^https?:$/.test(URL.parse(address.url)?.protocol ?? '');
  if (!isWeb && unset.size === 0) refuse('"url" must begin with http:// or https://.');

  return {
    name: nameOf(name),
    writtenName: name,
    address,
    target: [command || url, ...args].join(' '),
    source,
    trusted: value.trusted === true,
    // Some clients count this key in seconds.
    timeout: typeof timeout === 'number' ? timeout * (timeout < 1000 ? 1000 : 1) : undefined,
    secrets,
    unset: [...unset],
  };
}
