/** Counts the matches of all files in parallel, then fetches only the lines that will be shown. */

import { closeSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type CallContext, ToolError, type ToolOutput } from '../../api.ts';
import { decodeText, detectFormat, type Encoding, openToRead } from '../../machinery/encoding.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import { checkSearchable, PARTIAL_NOTE, ripgrep } from '../../machinery/ripgrep.ts';
import { globFilter } from './filter.ts';
import { fitting, quoted, uncut } from './listing.ts';

export interface GrepInput {
  readonly pattern: string;
  readonly path?: string;
  readonly glob?: string;
  readonly ignore_case?: boolean;
}

/** `auto` is UTF-8, or what a byte order mark says. */
type Reading = 'auto' | Encoding;

interface Hit {
  /** Relative to the folder. */
  readonly path: string;
  readonly count: number;
  readonly reading: Reading;
}

interface Search {
  readonly input: GrepInput;
  readonly folder: string;
  readonly context: CallContext;
}

const SHOWN_MATCHES = 100;
const LINE_LENGTH = 400;
const PATTERN_LENGTH = 8000;
const SAMPLE_BYTES = 1024 * 1024;
const CUTS = [
  `--max-count=${SHOWN_MATCHES}`,
  `--max-columns=${LINE_LENGTH}`,
  '--max-columns-preview',
];
const NOTHING = 'No matches. Ignored folders are searched only when path names them.';

export async function grep(input: GrepInput, context: CallContext): Promise<ToolOutput> {
  checkPattern(input.pattern);
  const root = resolvePath(context.cwd, input.path ?? '.');
  const isFile = checkSearchable(root, input.path ?? '.').isFile();
  const search = { input, context, folder: isFile ? dirname(root) : root };

  const { hits, partial } = await countMatches(search, isFile ? `./${basename(root)}` : '.');
  if (context.uncut) return uncut(await fetchAllLines(search, hits), partial);
  const lines = fitting(await fetchLines(search, firstOf(hits)), SHOWN_MATCHES);
  const total = hits.reduce((sum, { count }) => sum + count, 0);
  if (total === 0) lines.push(NOTHING);
  else if (lines.length < total) {
    const files = hits.length === 1 ? '1 file' : `${hits.length} files`;
    lines.push(`[${lines.length} of ${total} matches in ${files} shown. Narrow the search.]`);
  }
  if (partial) lines.push(PARTIAL_NOTE);
  return lines.join('\n');
}

function checkPattern(pattern: string): void {
  const advice = { suggestion: 'Search for a short piece of one line.', where: 'pattern' };
  if (pattern.length > PATTERN_LENGTH || pattern.includes('\0')) {
    const message = `The pattern holds a NUL, or more than ${PATTERN_LENGTH} characters.`;
    throw new ToolError('invalid_pattern', message, advice);
  }
  // ripgrep would fall back to PCRE2 for this, and find nothing without saying why.
  const outsideClasses = pattern.replace(/\\[^n]|\[(?:\\.|[^\]\\])*\]/g, '');
  if (/\n|\\n/.test(outsideClasses)) {
    throw new ToolError('invalid_pattern', 'A pattern cannot span lines.', advice);
  }
}

async function countMatches(
  search: Search,
  where: string,
): Promise<{ hits: Hit[]; partial: boolean }> {
  const isWanted = fileFilter(search);
  // Outside ASCII, the same word has other bytes in each encoding.
  const isAscii = /^[\0-\x7f]*$/.test(search.input.pattern);
  const readings: Reading[] = isAscii ? ['auto'] : ['auto', 'gb18030', 'windows-1252'];
  const hits = new Map<string, Hit>();
  let partial = false;
  for (const reading of readings) {
    const output = await run(search, reading, ['--count', '--', where]);
    partial ||= output.partial;
    for (const { path, rest } of output.records) {
      if (!isWanted(path)) continue;
      if (reading !== 'auto' && encodingOf(join(search.folder, path)) !== reading) continue;
      hits.set(path, { path, count: Number(rest), reading });
    }
  }
  return { hits: [...hits.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), partial };
}

/** Models write a glob from the searched folder or from the current one, so both count. */
function fileFilter({ input, folder, context }: Search): (path: string) => boolean {
  const matches = globFilter(input.glob || '*');
  const quantifier = input.glob?.startsWith('!') ? 'every' : 'some';
  return (path) => {
    const absolute = join(folder, path);
    const spellings = [path, displayPath(context.cwd, absolute)];
    return spellings[quantifier](matches) && context.mayRead(absolute);
  };
}

function firstOf(hits: readonly Hit[]): Hit[] {
  let before = 0;
  return hits.filter(({ count }) => (before += count) - count < SHOWN_MATCHES);
}

/** In groups, since a command line has room for only so many paths. */
async function fetchAllLines(search: Search, hits: readonly Hit[]): Promise<string[]> {
  const groups: string[][] = [];
  for (let start = 0; start < hits.length; start += SHOWN_MATCHES)
    groups.push(await fetchLines(search, hits.slice(start, start + SHOWN_MATCHES)));
  return groups.flat();
}

async function fetchLines(search: Search, hits: readonly Hit[]): Promise<string[]> {
  const linesOf = new Map(hits.map(({ path }): [string, string[]] => [path, []]));
  const flags = ['--line-number', '--text', ...(search.context.uncut ? [] : CUTS)];
  for (const [reading, group] of Map.groupBy(hits, (hit) => hit.reading)) {
    const paths = group.map(({ path }) => `./${path}`);
    const { records } = await run(search, reading, [...flags, '--', ...paths]);
    for (const { path, rest } of records) {
      const name = quoted(displayPath(search.context.cwd, join(search.folder, path)));
      const text = decodeText(Buffer.from(rest, 'latin1'))?.text;
      linesOf.get(path)?.push(`${name}:${text ?? `${parseInt(rest, 10)}:[binary]`}`);
    }
  }
  return [...linesOf.values()].flat();
}

/** Each record's `rest` holds one character for each byte, since a line may be in any encoding. */
async function run({ input, folder, context }: Search, reading: Reading, args: string[]) {
  const flags = [
    `--regexp=${input.pattern}`,
    `--encoding=${reading}`,
    input.ignore_case ? '--ignore-case' : '--case-sensitive',
    '--engine=auto',
    '--crlf',
    '--with-filename',
    '--no-heading',
  ];
  const { bytes, partial } = await ripgrep([...flags, ...args], folder, context.signal);
  const records = bytes
    .toString('latin1')
    .matchAll(/\.\/([^\0]*)\0([^\n]*?)\r?\n/gy)
    .map(([, path = '', rest = '']) => ({ path: Buffer.from(path, 'latin1').toString(), rest }));
  return { records, partial };
}

function encodingOf(path: string): Encoding | undefined {
  const file = openToRead(path);
  try {
    const sample = Buffer.allocUnsafe(SAMPLE_BYTES);
    return detectFormat(sample.subarray(0, readSync(file, sample)))?.encoding;
  } finally {
    closeSync(file);
  }
}
