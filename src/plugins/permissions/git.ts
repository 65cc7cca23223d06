/** What a git command does, by its subcommand. */

import { type Arguments, has, names, readArguments, table, valuesOf } from './arguments.ts';
import { BEFORE_VERB } from './programs.ts';
import type { Part } from './script.ts';
import { folderAt } from './shell-state.ts';
import { isKnown } from './wildcards.ts';

export interface GitCommand {
  readonly verb: string;
  readonly args: Arguments;
  /** What follows `--`. These are among the operands too. */
  readonly paths: readonly string[] | undefined;
  readonly cwd: string;
  /** What `-c` sets. */
  readonly settings: readonly string[];
  /** It has options before the subcommand that can change what runs. */
  readonly configured: boolean;
}

const VALUED = table({
  'commit clone tag merge stash fetch':
    '-m --message -F --file -b --branch --depth -o --origin --reference',
  'checkout switch': '-b -B -c -C --create --orphan',
  restore: '-s --source',
  'cherry-pick revert': '-m --mainline -X',
});

const READS = new Set(
  names(`status diff log show blame grep shortlog describe rev-parse rev-list ls-files ls-tree
    cat-file merge-base show-ref for-each-ref name-rev check-ignore diff-tree count-objects`),
);
const NOT_ONLY_READING = '--output --ext-diff -O --open-files-in-pager';

/** These read with one of the given operands. `-` stands for none. */
const LISTS = table({
  stash: 'list show',
  worktree: 'list',
  remote: '- get-url',
  reflog: '- show',
  submodule: '- status',
});
const LISTING = names('-a --all -r --remotes -v --verbose -l --list --show-current --no-color');

const HISTORY = 'can destroy history that undo does not bring back';

/** The options or first operands that make a subcommand destructive. `*` stands for any. */
const DESTRUCTIVE = table<readonly [when: string, does: string]>({
  reset: ['--hard', 'discards uncommitted work, and can drop commits'],
  clean: ['-x -X', 'deletes ignored files, which undo does not bring back'],
  branch: ['-D -M -f --force', HISTORY],
  stash: ['drop clear', HISTORY],
  reflog: ['expire delete drop', HISTORY],
  'update-ref': ['-d', HISTORY],
  gc: ['--prune', HISTORY],
  'filter-branch filter-repo prune': ['*', HISTORY],
});

const CONFIGURES = table({
  remote: 'add remove rm rename set-url set-branches',
  branch: '-u --set-upstream-to --unset-upstream',
  submodule: 'init deinit sync',
  'lfs maintenance': 'install uninstall start register',
});

export function readGit({ words, cwd }: Part): GitCommand {
  const global = readArguments(words.slice(1), BEFORE_VERB.get('git'), 'leading');
  const [verb = '', ...rest] = global.operands;
  return {
    verb,
    args: readArguments(rest, VALUED.get(verb)),
    paths: rest.includes('--') ? rest.slice(rest.indexOf('--') + 1) : undefined,
    cwd: valuesOf(global, '-C').reduce(folderAt, cwd),
    settings: valuesOf(global, '-c --config-env'),
    configured: global.options.some(([name]) => !/^(-C|-P|--no-.*)$/.test(name)),
  };
}

export function onlyReads(git: GitCommand): boolean {
  const { verb, args } = git;
  if (git.configured) return false;
  if (READS.has(verb)) return !has(args, NOT_ONLY_READING);
  if (verb === 'config') return !setsConfig(args) && !has(args, '-f --file');
  if (verb === 'branch' || verb === 'tag') {
    const lists = args.operands.length === 0 || has(args, '--list');
    return lists && args.options.every(([name]) => LISTING.includes(name));
  }
  const lists = names(LISTS.get(verb)).includes(args.operands[0] ?? '-');
  return lists && !has(args, NOT_ONLY_READING);
}

/** A sentence on what it destroys, if anything. */
export function destroys({ verb, args }: GitCommand): string | undefined {
  const [when, does] = DESTRUCTIVE.get(verb) ?? [];
  const isTrial = (verb === 'clean' || verb === 'prune') && has(args, '-n --dry-run');
  if (!isGiven(args, when) || isTrial) return undefined;
  const form = names(when).find((one) => one !== '*' && isGiven(args, one));
  return `git ${form ? `${verb} ${form}` : verb} ${does}.`;
}

export function configures({ verb, args }: GitCommand): boolean {
  return verb === 'config' ? setsConfig(args) : isGiven(args, CONFIGURES.get(verb));
}

/** The remote that it would read from: an address, a path or a name. */
export function remoteOf({ verb, args }: GitCommand): string | undefined {
  const [first, second] = args.operands;
  if (/^(clone|fetch|pull|ls-remote)$/.test(verb)) return first ?? 'origin';
  const updates = /^(submodule|remote)$/.test(verb) && (first === 'update' || first === 'prune');
  if (updates) return 'origin';
  return verb === 'submodule' && first === 'add' ? second : undefined;
}

/** An alias that the command line defines can stand for any subcommand. */
export function definesAlias({ settings }: GitCommand): boolean {
  return settings.some((setting) => /^alias\./i.test(setting) || !isKnown(setting.charAt(0)));
}

function isGiven(args: Arguments, when: string | undefined): boolean {
  return when === '*' || has(args, when) || names(when).includes(args.operands[0] ?? '');
}

function setsConfig(args: Arguments): boolean {
  const [first = ''] = args.operands;
  if (has(args, '--unset --unset-all --remove-section --rename-section -e --edit')) return true;
  if (has(args, '--get --get-all --get-regexp -l --list') || /^(get|list)$/.test(first))
    return false;
  return args.operands.length > 1 || first === 'edit';
}
