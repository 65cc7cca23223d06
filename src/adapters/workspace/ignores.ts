import { dirname } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { GENERATED } from '../../machinery/folders.ts';
import { type Repository, repositoryAt } from '../../machinery/repository.ts';
import { readText } from './git.ts';
import { below, child, FOLDS_CASE, inspect } from './paths.ts';
import { digest } from './store.ts';

/** Dependencies and caches, which are skipped whatever the ignore files say. */
export const SKIPPED_FOLDERS: ReadonlySet<string> = new Set([
  ...GENERATED,
  '.next',
  '.nuxt',
  '.svelte-kit',
]);

/** A folder that holds one of these is a cache or a Python environment, whatever its name. */
export const CACHE_MARKS: ReadonlySet<string> = new Set([
  'CACHEDIR.TAG',
  'pyvenv.cfg',
  'conda-meta',
]);

/** The ignore rules that hold in one folder. */
export interface Rules {
  /** Equal keys mean equal rules. */
  readonly key: string;
  readonly repository?: Repository;
  /** Innermost first. Compiled on first use, which an unchanged folder never comes to. */
  readonly levels: () => readonly Level[];
}

interface Level {
  readonly folder: string;
  readonly matcher: Ignore;
}

export interface GitFiles {
  readonly hasGit: boolean;
  readonly hasGitignore: boolean;
}

export const NO_RULES: Rules = { key: '', levels: () => [] };

export function isIgnored(rules: Rules, path: string, isFolder: boolean): boolean {
  for (const { folder, matcher } of rules.levels()) {
    const { ignored, unignored } = matcher.test(`${below(folder, path)}${isFolder ? '/' : ''}`);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The rules within a folder, given those of its parent. A nested repository starts afresh. */
export function enter(outer: Rules, folder: string, { hasGit, hasGitignore }: GitFiles): Rules {
  const repository = hasGit ? repositoryAt(folder) : outer.repository;
  const texts = [
    hasGit ? readText(`${repository?.common}/info/exclude`) : '',
    hasGitignore ? readText(child(folder, '.gitignore')) : '',
  ];
  return { ...extend(hasGit ? NO_RULES : outer, folder, texts), repository };
}

/** Adds the texts of a folder's own ignore files, of which the last one wins. */
export function extend(inherited: Rules, folder: string, texts: readonly string[]): Rules {
  const text = texts.map((part) => part.replace(/^\ufeff/, '')).join('\n');
  const hasOwn = text.trim() !== '';

  let levels: Level[] | undefined;
  const compile = () => [
    ...(hasOwn ? [{ folder, matcher: newMatcher().add(text) }] : []),
    ...inherited.levels().map((level) => admit(level, folder)),
  ];
  return {
    key: hasOwn ? digest(JSON.stringify([inherited.key, folder, text])) : inherited.key,
    levels: () => (levels ??= compile()),
  };
}

/** What a repository above the root passes down. Nothing, where it ignores the root itself. */
export function rulesAbove(root: string): Rules {
  const folders: string[] = [];
  for (let folder = root; !inspect(child(folder, '.git')); folder = dirname(folder)) {
    if (dirname(folder) === folder) return NO_RULES;
    folders.unshift(folder);
  }
  let rules = NO_RULES;
  for (const [depth, folder] of folders.entries()) {
    rules = enter(rules, dirname(folder), { hasGit: depth === 0, hasGitignore: true });
    if (isIgnored(rules, folder, true)) return NO_RULES;
  }
  return rules;
}

/** An inner file can take back a folder that an outer one ignores, which its matcher must learn. */
function admit(level: Level, folder: string): Level {
  const path = `${below(level.folder, folder)}/`;
  if (!level.matcher.ignores(path)) return level;
  const exception = `!/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
  return { folder: level.folder, matcher: newMatcher().add(level.matcher).add([exception]) };
}

function newMatcher(): Ignore {
  return ignore({ ignorecase: FOLDS_CASE, allowRelativePaths: true });
}
