import { readdirSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { codeOf, type RunContext, ToolError } from '../../api.ts';
import { kindOf } from '../../machinery/encoding.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';

/** The file that a call is about. */
export interface Target {
  /** Absolute, with links resolved. */
  readonly path: string;
  /** As the model and people see it. */
  readonly name: string;
  /** Absent where nothing is there yet. */
  readonly stats: Stats | undefined;
}

const FULL = ['disk_full', 'The disk is full.', 'Free some space, or tell the user.'] as const;
const DENIED = ['permission_denied', 'The system denies access.', 'Tell the user.'] as const;

const SYSTEM_ERRORS: Record<string, readonly [type: string, message: string, advice: string]> = {
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: DENIED,
  ENOSPC: FULL,
  EDQUOT: FULL,
  EFBIG: ['too_large', 'The system does not allow a file this large.', 'Write less.'],
  ELOOP: ['invalid_path', 'The path leads through a loop of links.', 'Check the path.'],
  ENOTDIR: ['invalid_path', 'A part of the path is a file, not a folder.', 'Check the path.'],
  ENAMETOOLONG: ['invalid_path', 'The name is too long.', 'Use a shorter name.'],
};

/** Does the work on the file at `given`, and puts the system's refusals into words. */
export async function withTarget<Result>(
  given: string,
  context: RunContext,
  work: (target: Target) => Promise<Result>,
): Promise<Result> {
  if (given.includes('\0')) {
    throw new ToolError('invalid_path', 'The path holds a NUL character.', {
      suggestion: 'Check the path.',
      where: 'path',
    });
  }
  try {
    const path = resolvePath(context.cwd, given);
    return await work({ path, name: displayPath(context.cwd, path), stats: statsOf(path) });
  } catch (error) {
    const known = SYSTEM_ERRORS[codeOf(error) ?? ''];
    if (!known) throw error;
    const [type, message, suggestion] = known;
    throw new ToolError(type, message, { suggestion, where: given, retryable: known === FULL });
  }
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function notAFile(name: string, stats: Stats): ToolError {
  return new ToolError('not_a_file', `${name} is ${kindOf(stats)}.`, {
    suggestion: 'Give the path of an ordinary file.',
    where: name,
  });
}

export function notText(name: string): ToolError {
  return new ToolError('binary_file', `${name} is a binary file.`, {
    suggestion: 'Use bash with a program that knows its format.',
    where: name,
  });
}

export function notFound({ path, name }: Target, context: RunContext): ToolError {
  const near = nearPaths(path)
    .filter((candidate) => context.mayRead(resolvePath(context.cwd, candidate)))
    .slice(0, 3)
    .map((candidate) => displayPath(context.cwd, candidate));
  return new ToolError('not_found', `${name} does not exist.`, {
    suggestion: near.length > 0 ? `Did you mean ${near.join(' or ')}?` : 'Find it with glob.',
    where: name,
  });
}

/** Paths that exist and differ a little in the first part that is missing, the nearest first. */
function nearPaths(path: string): string[] {
  let missing = path;
  while (missing !== dirname(missing) && !statsOf(dirname(missing))) missing = dirname(missing);
  const wanted = basename(missing).toLowerCase();
  return namesIn(dirname(missing))
    .map((name) => ({ name, gap: gapBetween(wanted, name.toLowerCase()) }))
    .filter(({ gap }) => gap <= Math.max(2, wanted.length / 4))
    .sort((a, b) => a.gap - b.gap)
    .map(({ name }) => join(dirname(missing), name, path.slice(missing.length)))
    .filter(exists);
}

function gapBetween(wanted: string, name: string): number {
  const gap = distance(wanted, name);
  return parse(wanted).name === parse(name).name ? Math.min(gap, 1) : gap;
}

function exists(path: string): boolean {
  try {
    return statsOf(path) !== undefined;
  } catch {
    return false;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
