/**
 * Git takes a hidden file for a removed one, and stops halfway at one that it can't rewrite. So git
 * is first asked which files a command would take in or rewrite.
 */

import { join } from 'node:path';
import { deny, type Ruling } from '../../api.ts';
import { statOf, textOf } from '../../machinery/disk.ts';
import { matchBroadly } from '../../machinery/globs.ts';
import { displayPath } from '../../machinery/paths.ts';
import { singleQuoted } from '../../machinery/shell-word.ts';
import { has, valuesOf } from './arguments.ts';
import { type Case, leavesSandbox } from './coverage.ts';
import type { GitCommand } from './git.ts';
import { isKnown } from './wildcards.ts';

const PATIENCE = 10_000;
const MOST_NAMED = 5;

const GIT = 'git --no-optional-locks -c core.quotePath=false -c diff.relative=false';
const NAMES = '--name-only --no-renames --end-of-options';

const NAME_THE_FILES = 'Name the files that you mean in `git add`, and commit without -a.';
const SPARE_THEM =
  'Name only other files, as in `git stash push -- FILE` or `git restore --source REV FILE`. To try another commit, use `git archive REV | tar -xC "$(mktemp -d)"`.';

export async function refuseHeldFiles(command: Case): Promise<Ruling | undefined> {
  const { run, policy, parts, sandboxed } = command;
  const { deny: denials } = policy.rulebook;
  const { protect } = run.boundaries;
  const hides = sandboxed && !leavesSandbox(command) && denials.mentions('read');
  const guards = protect.length > 0 || denials.mentions('write');
  const isProtected = matchBroadly(protect, run.cwd);
  const isHidden = (path: string): boolean => hides && !!denials.forPath('read', path);
  const isHeld = (path: string): boolean =>
    isHidden(path) || isProtected(path) || !!denials.forPath('write', path);
  const named = (paths: string[]): string =>
    paths
      .slice(0, MOST_NAMED)
      .map((path) => displayPath(run.cwd, path))
      .join(', ');

  let hasStashed = false;
  for (const git of parts.flatMap((part) => part.git ?? [])) {
    // What this line stashes isn't there yet, and has been judged.
    if (git.verb === 'stash' && hasStashed && !stashes(git)) continue;
    hasStashed ||= stashes(git);

    const staged = hides ? (await filesOf(stagedBy(git), git, command)).filter(isHidden) : [];
    if (staged.length > 0) {
      const reason = `git ${git.verb} would take in ${named(staged)}, which is hidden from commands, as removed or changed.`;
      return deny(reason, NAME_THE_FILES);
    }
    const held =
      hides || guards ? (await filesOf(rewrittenBy(git), git, command)).filter(isHeld) : [];
    if (held.length > 0) {
      const reason = `git ${git.verb} would rewrite ${named(held)}, which must stay as it is, and so would be left half done.`;
      return deny(reason, SPARE_THEM);
    }
  }
  return undefined;
}

/** Runs a script that lists files from the repository's top. One that fails lists none. */
async function filesOf(
  listing: string | undefined,
  git: GitCommand,
  { run }: Case,
): Promise<string[]> {
  if (!listing || !isKnown(listing + git.cwd) || !statOf(git.cwd)?.isDirectory()) return [];
  const { output, file } = await run.shell.run({
    script: `{ git rev-parse --show-toplevel && { ${listing}; }; } 2>/dev/null; true`,
    cwd: git.cwd,
    timeout: PATIENCE,
    signal: run.signal,
  });
  const [top = '', ...names] = (file ? textOf(file) : output).split('\n').filter(Boolean);
  return [...new Set(names)].map((name) => join(top, name.replace(/^"|"$/g, '')));
}

function stagedBy({ verb, args }: GitCommand): string | undefined {
  if ((verb !== 'add' && verb !== 'commit') || has(args, '--dry-run')) return undefined;
  const isAll = has(args, verb === 'add' ? '-A --all -u --update' : '-a --all');
  if (!isAll && args.operands.length === 0) return undefined;
  const takesNew = verb === 'add' && !has(args, '-u --update');
  return listed(takesNew ? '-m -o' : '-m', args.operands);
}

function rewrittenBy(git: GitCommand): string | undefined {
  const { verb, args, paths = [] } = git;
  const [first] = args.operands;
  if (has(args, '--abort --continue --skip --quit')) return undefined;
  switch (verb) {
    case 'stash':
      return ofStash(git);
    case 'checkout':
    case 'switch':
      return ofCheckout(git);
    case 'restore':
      if (has(args, '-S --staged') && !has(args, '-W --worktree')) return undefined;
      return diff(valuesOf(args, '-s --source'), args.operands);
    case 'reset':
      return has(args, '--hard') ? diff([first ?? 'HEAD'], paths) : undefined;
    case 'merge':
      return first && diff([`HEAD...${first}`]);
    case 'rebase':
      return (
        first &&
        `${GIT} merge-base --is-ancestor -- ${quoted([first])} HEAD || ${diff(['HEAD', first])}`
      );
    case 'cherry-pick':
    case 'revert':
      return first && `${GIT} show --format= ${NAMES} ${quoted(args.operands)}`;
    default:
      return undefined;
  }
}

function stashes({ verb, args, paths }: GitCommand): boolean {
  return (
    verb === 'stash' && (paths !== undefined || /^(push|save)$/.test(args.operands[0] ?? 'push'))
  );
}

function ofStash(git: GitCommand): string | undefined {
  const [action, ...rest] = git.args.operands;
  if (action === 'pop' || action === 'apply')
    return `${GIT} stash show --name-only ${quoted(rest)}`;
  if (!stashes(git)) return undefined;
  const paths = git.paths ?? (action === 'push' ? rest : []);
  const takesNew = has(git.args, '-u --include-untracked -a --all');
  return `${diff(['HEAD'], paths)}${takesNew ? `; ${listed('-o', paths)}` : ''}`;
}

/** Without `--`, git too tries the first operand as a commit, a remote's branch and a path. */
function ofCheckout({ args, paths }: GitCommand): string | undefined {
  const { operands } = args;
  if (paths?.length) return diff(operands.slice(0, -paths.length), paths);
  const isForced = has(args, '-f --force --discard-changes');
  const [first, ...rest] = operands;
  if (first === undefined) return isForced ? diff(['HEAD']) : undefined;
  const to = (commit: string): string =>
    diff(isForced || rest.length > 0 ? [commit] : ['HEAD', commit], rest);
  return `${to(first === '-' ? '@{-1}' : first)} || ${to(`origin/${first}`)} || ${diff([], operands)}`;
}

function diff(commits: readonly string[], paths: readonly string[] = []): string {
  return `${GIT} diff ${NAMES} ${quoted(commits)} -- ${quoted(paths)}`;
}

function listed(kinds: string, paths: readonly string[]): string {
  return `${GIT} ls-files --full-name --exclude-standard ${kinds} -- ${quoted(paths) || ':/'}`;
}

function quoted(words: readonly string[]): string {
  return words.map(singleQuoted).join(' ');
}
