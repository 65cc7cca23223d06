/** The files that a part of a command visibly reads, writes or removes. */

import { globSync, lstatSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { resolvePath } from '../../machinery/paths.ts';
import { has, programOf, readArguments, valuesOf } from './arguments.ts';
import { readGit } from './git.ts';
import { LEAVERS, OPENS_NO_FILES, PATTERN_FIRST, REMOVERS, WRITERS } from './programs.ts';
import { DEVICES } from './read-only.ts';
import type { Part } from './script.ts';
import { isKnown, UNKNOWN } from './wildcards.ts';
import { startsOf } from './wrappers.ts';

export interface NamedPath {
  readonly use: 'read' | 'write' | 'remove';
  /** With links and `..` resolved. */
  readonly path: string;
  /** As the command's words have it. Absent for a redirection. */
  readonly word?: string;
}

type Mention = readonly [use: NamedPath['use'], word: string];

const LONGEST_PATH = 1024;
const MOST_MATCHES = 200;
const DEEPEST_GLOB = 3;
const FIND_FILTERS = /^-(i?name|i?path|i?regex|empty|newer|[acm](time|min)|size)$/;

export function pathsOf(part: Part, globs: ReadonlySet<string>): NamedPath[] {
  const cwd = programOf(part.words[0]) === 'git' ? readGit(part).cwd : part.cwd;
  const locate = ([use, word]: Mention, redirected: boolean): NamedPath[] => {
    const folder = redirected ? part.cwd : cwd;
    const words = globs.has(word) ? [word, ...expand(word, folder)] : [word];
    return words.flatMap((one) => resolveMention([use, one], folder, redirected) ?? []);
  };
  const redirections = [...as('read', part.inputs), ...as('write', part.outputs)];
  return [
    ...redirections.flatMap((mention) => locate(mention, true)),
    ...[...changedBy(part), ...readBy(part)].flatMap((mention) => locate(mention, false)),
  ];
}

function as(use: NamedPath['use'], words: readonly string[]): Mention[] {
  return words.map((word) => [use, word]);
}

/** Any argument may be a file to read, also after `=`, `@` or the `:` of `HEAD:file`. */
function readBy({ words, wraps, cwd }: Part): Mention[] {
  const [first, ...rest] = words;
  const program = programOf(first);
  if (OPENS_NO_FILES.has(program) || (wraps && program !== 'find')) return [];

  const args = readArguments(rest);
  const hasPattern = PATTERN_FIRST.has(program) && !has(args, '-f --file');
  const pattern = hasPattern ? rest.indexOf(args.operands[0] ?? '') : -1;
  const isText = (index: number): boolean =>
    index === pattern || /^(-m|--message|-i?name|--exclude(-dir)?)$/.test(rest[index - 1] ?? '');
  // ssh and its like open their key themselves, and show it to nobody.
  const isKey = (index: number): boolean =>
    LEAVERS.has(program) && /^(-i|-F|--kubeconfig)$/.test(rest[index - 1] ?? '');

  const candidates = rest
    .filter((word, index) => !isText(index) && !isKey(index) && !/^--exclude|:\/\//.test(word))
    .flatMap((word) => [word, ...(/^[^=@:]*[=@:]@?(.+)/.exec(word)?.slice(1) ?? [])])
    .concat(rest.flatMap((word) => /^file:\/\/(\/.*)/.exec(word)?.slice(1) ?? []));
  const looksLikeFile = (word: string): boolean =>
    /[/.*?[]/.test(word) || (isKnown(cwd) && isEntry(join(cwd, word)));
  return as(
    'read',
    candidates.filter((word) => !word.startsWith('-') && looksLikeFile(word)),
  );
}

function changedBy(part: Part): Mention[] {
  const [first, ...rest] = part.words;
  const program = programOf(first);
  if (program === 'dd')
    return as(
      'write',
      rest.flatMap((word) => /^of=(.+)/.exec(word)?.[1] ?? []),
    );
  if (program === 'tar') return changedByTar(rest);
  if (program === 'git') return changedByGit(part);
  if (program === 'find' && rest.includes('-delete')) {
    const isFiltered = rest.some((word) => FIND_FILTERS.test(word));
    return as(
      'remove',
      startsOf(rest).map((start) => (isFiltered ? `${start}/${UNKNOWN}` : start)),
    );
  }

  const writer = WRITERS.get(program);
  if (!writer) return [];
  const args = readArguments(rest, `${writer.into ?? ''} ${writer.valued ?? ''}`);
  const into = valuesOf(args, writer.into).filter((word) => word !== '-');
  if (!writer.operands || (writer.given && !has(args, writer.given))) return as('write', into);
  if (writer.operands === 'all')
    return as(REMOVERS.has(program) ? 'remove' : 'write', args.operands);
  if (writer.operands === 'after the first') return as('write', args.operands.slice(1));

  const sources = [...args.operands];
  const target = into[0] ?? (sources.length > 1 ? sources.pop() : undefined) ?? '.';
  const replacesLink = program === 'ln' && has(args, '-n -T');
  const intoFolder = !replacesLink && isFolder(part.cwd, target);
  const targets = intoFolder ? sources.map((one) => `${target}/${basename(one)}`) : [target];
  // A new link takes the place of an old one, and doesn't write through it.
  const use = program === 'ln' ? 'remove' : 'write';
  return [...as(use, targets), ...as('remove', program === 'mv' ? sources : [])];
}

function changedByTar([mode = '', ...rest]: readonly string[]): Mention[] {
  const args = readArguments([mode.replace(/^(?!-)/, '-'), ...rest], '-f --file -C --directory');
  if (has(args, '-x --extract')) return as('write', valuesOf(args, '-C --directory'));
  return as('write', has(args, '-c --create') ? valuesOf(args, '-f --file') : []);
}

function changedByGit(part: Part): Mention[] {
  const { verb, args } = readGit(part);
  const [first, second] = args.operands;
  if (verb === 'clone') return as('write', [second ?? UNKNOWN]);
  if (verb === 'worktree' && first === 'add')
    return as(
      'write',
      args.operands.slice(-2).filter((word) => word.includes('/')),
    );
  if (verb === 'init') return as('write', first ? [first] : []);
  return as(
    'write',
    (verb === 'rm' && !has(args, '--cached')) || verb === 'mv' ? args.operands : [],
  );
}

function resolveMention(
  [use, word]: Mention,
  cwd: string,
  redirected: boolean,
): NamedPath | undefined {
  const isPath = word !== '' && word.length <= LONGEST_PATH && !word.includes('\n');
  if (!isPath || word.startsWith(UNKNOWN) || DEVICES.test(word)) return undefined;
  if (!isKnown(cwd) && !isAbsolute(word)) return undefined;

  const folder = isKnown(cwd) ? cwd : '/';
  const name = word.replaceAll(UNKNOWN, '…');
  // Removing a link leaves alone what it leads to.
  const keepsLink = use === 'remove' && !/(^|\/)\.{0,2}$/.test(name);
  try {
    const path = keepsLink
      ? join(resolvePath(folder, dirname(name)), basename(name))
      : resolvePath(folder, name);
    return { use, path, word: redirected ? undefined : name };
  } catch {
    // A loop of links leads nowhere, for the command as well.
    return undefined;
  }
}

function expand(glob: string, cwd: string): string[] {
  const depth = glob.split('/').filter((name) => /[*?[]/.test(name)).length;
  if (!isKnown(glob + cwd) || depth > DEEPEST_GLOB || glob.length > LONGEST_PATH) return [];
  return globSync(glob.replaceAll(/\*+/g, '*'), { cwd }).slice(0, MOST_MATCHES);
}

export function isEntry(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

function isFolder(cwd: string, word: string): boolean {
  try {
    const stats = statSync(resolve(cwd, word), { throwIfNoEntry: false });
    return stats?.isDirectory() ?? word.endsWith('/');
  } catch {
    return false;
  }
}
