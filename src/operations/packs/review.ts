/** Tells the user what a pack holds and what in it would run, from the folder that would be loaded. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { isObject } from '../../core/json.ts';
import { inspect, orNothing, statOf } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { readDocument } from '../../machinery/front-matter.ts';
import { commandsIn } from '../../machinery/inline-commands.ts';
import {
  contentsOf,
  KINDS,
  type Kind,
  MANIFEST,
  manifestOf,
} from '../../machinery/packs/contents.ts';
import { isInside } from '../../machinery/paths.ts';
import { pathsIn } from './edits.ts';

export interface Code {
  readonly kind:
    | 'tool'
    | 'plugin'
    | 'hook'
    | 'MCP server'
    | 'command'
    | 'program'
    | 'script'
    | 'link';
  /** From the pack's root. */
  readonly path: string;
  readonly runs?: string;
}

const SCRIPT =
  /\.([cm]?[jt]s|tsx|py|sh|bash|zsh|ps1|bat|cmd|rb|pl|php|lua|r|go|jar|exe|node|wasm)$/i;
const RUNNING_KEYS = /^(run|command|module|http|url|scenarios|mutation)$/;
/** There may be hundreds of these. They go first, so that what runs by itself stands by the question. */
const ON_REQUEST = ['program', 'command', 'script'];
const UNUSED_KEYS = ['lspServers', 'outputStyles'];

/** The kinds of thing that a pack has. */
export function kindsIn(root: string): Kind[] {
  return KINDS.filter((kind) => contentsOf(root, kind).length > 0);
}

export function overview(
  title: string,
  root: string,
  edits: readonly string[],
  changed: readonly string[],
): string {
  const unused = UNUSED_KEYS.filter((key) => key in manifestOf(root));
  const code = codeIn(root)
    .sort((a, b) => ON_REQUEST.indexOf(b.kind) - ON_REQUEST.indexOf(a.kind))
    .map(({ kind, path, runs }) => {
      const mark = changed.includes(path) ? ' (new or changed)' : '';
      return `  ${kind} ${path}${mark}${runs ? `: ${runs.replaceAll('\n', '\n      ')}` : ''}`;
    });
  const lines = [
    title,
    listed('It holds', kindsIn(root)),
    listed('Not used by Waymark', unused),
    listed('New or changed files', changed),
    listed('Edited here', edits),
    code.length > 0 ? 'This in it can run code:' : 'Nothing in it runs code.',
    ...code,
  ];
  return lines.filter(Boolean).join('\n');
}

export function listed(label: string, items: readonly string[]): string {
  return items.length > 0 ? `${label}: ${items.join(', ')}` : '';
}

export function codeIn(root: string): Code[] {
  const shelves = KINDS.flatMap((kind) => contentsOf(root, kind).map((path) => ({ kind, path })));
  return pathsIn(root)
    .sort()
    .flatMap((name) => {
      const path = join(root, name);
      const kinds = shelves.filter((shelf) => isInside(shelf.path, path)).map(({ kind }) => kind);
      return codeOfFile(path, name, kinds).map(([kind, runs]) => ({ kind, path: name, runs }));
    });
}

/** The paths that differ between two folders, or are only in the second. */
export function changedBetween(before: string, after: string): string[] {
  const bytes = (root: string, name: string): Buffer | undefined =>
    statOf(join(root, name))?.isFile() ? readFileSync(join(root, name)) : undefined;
  return pathsIn(after).filter(
    (name) => bytes(after, name)?.equals(bytes(before, name) ?? Buffer.of(0)) === false,
  );
}

function codeOfFile(path: string, name: string, kinds: readonly Kind[]): [Code['kind'], string?][] {
  const as = (kind: Code['kind'], found: readonly string[]): [Code['kind'], string][] =>
    found.map((runs) => [kind, runs]);
  const stats = inspect(path);
  if (stats?.isSymbolicLink()) return [['link']];
  if (!stats?.isFile()) return [['script']];

  if (kinds.includes('hooks') || kinds.includes('mcp')) {
    const data = dataIn(() => readUserText(path), JSON.parse);
    const part = (key: string, kind: Kind): unknown => {
      if (name === MANIFEST) return isObject(data) && data[key];
      return kinds.includes(kind) && data;
    };
    return [
      ...as('hook', runsIn(part('hooks', 'hooks'))),
      ...as('MCP server', runsIn(part('mcpServers', 'mcp'))),
    ];
  }
  if (/\.md$/i.test(name) && (kinds.includes('skill') || kinds.includes('command'))) {
    const { front = '', body = '' } = orNothing(() => readDocument(path)) ?? {};
    const matter = dataIn(() => front.trim().slice(3, -3), parseYaml);
    return [...as('command', commandsIn(body)), ...as('program', runsIn(matter))];
  }
  if (/\.ya?ml$/i.test(name) && kinds.some((kind) => /^(tool|command|eval)$/.test(kind))) {
    const found = runsIn(dataIn(() => readUserText(path), parseYaml));
    return kinds.includes('tool') ? [['tool', found.join('; ')]] : as('program', found);
  }
  if (!SCRIPT.test(name) && (stats.mode & 0o100) === 0) return [];
  return [[kinds.includes('plugin') ? 'plugin' : 'script']];
}

function parseYaml(text: string): unknown {
  return parse(text, { logLevel: 'error', merge: true });
}

/** Another reader may be more forgiving, so what can't be parsed here is not passed over. */
function dataIn(read: () => string, parser: (text: string) => unknown): unknown {
  const text = orNothing(read) ?? '';
  const lines = text.match(/\b(run|command|module|http|url|evidence)"?\s*:.*/g) ?? [];
  return orNothing(() => parser(text)) ?? lines.map((run) => ({ run }));
}

/** Each command, module or address in a document, with its arguments and its environment. */
function runsIn(data: unknown): string[] {
  if (Array.isArray(data)) return data.flatMap(runsIn);
  if (!isObject(data)) return [];
  const isRun = (key: string, value: unknown): boolean =>
    RUNNING_KEYS.test(key) && !isObject(value);
  const parts = Object.entries(data).flatMap(([key, value]) => (isRun(key, value) ? [value] : []));
  const inner = Object.entries(data).flatMap(([key, value]) =>
    isRun(key, value) ? [] : runsIn(value),
  );
  if (parts.length === 0) return inner;
  const words = [...parts, data.args ?? [], data.env ?? [], data.headers ?? []].flat();
  return [
    words.map((word) => (typeof word === 'string' ? word : JSON.stringify(word))).join(' '),
    ...inner,
  ];
}
