/** What a person would want to know about one part of a command, before it runs. */

import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import { GIT_CONTROL_PATHS, TRUSTED_PATHS } from '../../machinery/sensitive-paths.ts';
import { has, names, programOf, readArguments } from './arguments.ts';
import { hostsOf, remoteHostOf, verbsOf } from './downloads.ts';
import { configures, destroys, onlyReads, readGit, remoteOf } from './git.ts';
import { isEntry, type NamedPath } from './named-paths.ts';
import { isBelow } from './places.ts';
import type { Policy } from './policy.ts';
import { LEAVERS, LEAVING_VERBS } from './programs.ts';
import type { Part } from './script.ts';
import { isKnown } from './wildcards.ts';

export interface Concern {
  /** One short sentence. */
  readonly reason: string;
  /** It can only be done outside the sandbox. Otherwise it is dangerous within the boundaries. */
  readonly leaves?: boolean;
  /** Which allow rules settle it, where a rule that matches the part is not enough. */
  readonly settledBy?: 'the whole line' | 'none';
}

export interface Surroundings extends Policy {
  /** Whether the contract or a rule lets the run write to this place outside the workspace. */
  readonly isOpened: (path: string) => boolean;
}

const leaves = (reason: string): Concern => ({ reason, leaves: true });

export function concernsOf(
  part: Part,
  paths: readonly NamedPath[],
  around: Surroundings,
): Concern[] {
  const isGit = programOf(part.words[0]) === 'git';
  return [
    ...(isGit ? ofGit(part, around) : ofProgram(part)),
    ...paths.flatMap((named) => (named.use === 'read' ? [] : (ofChange(named, around) ?? []))),
  ];
}

export function addressesOf(part: Part, policy: Policy): string[] {
  if (programOf(part.words[0]) !== 'git') return hostsOf(part, policy);
  const remote = remoteOf(readGit(part)) ?? '';
  return /^https?:\/\//.test(remote) ? remoteHostOf(remote) : [];
}

function ofProgram({ words: [first, ...rest] }: Part): Concern[] {
  const program = programOf(first).replace(/^mkfs\..*/, 'mkfs');
  if (/^(--version|--help)$/.test(rest.join(' '))) return [];
  const does = LEAVERS.get(program);
  if (does) return [leaves(`${program} ${does}.`)];
  if (program === 'rsync' && rest.some((word) => /^[^-/][^/]*:/.test(word))) {
    return [leaves('rsync reaches another machine with your credentials.')];
  }

  const [verbs, verbDoes] = LEAVING_VERBS.get(program) ?? [];
  if (!verbs && program !== 'pip') return [];
  const args = readArguments(rest);
  const [verb = '', next = ''] = verbsOf(program, rest);
  const action = program === 'yarn' && verb === 'npm' ? next : verb;
  if (names(verbs).includes(action) && !rest.includes('--dry-run')) {
    return [leaves(`${program} ${action} ${verbDoes}.`)];
  }
  const isGlobal = has(args, program === 'pip' ? '--user' : '-g --global');
  const installs = /^(install|i|add|update|uninstall|remove|rm)$/.test(verb);
  return isGlobal && installs
    ? [leaves(`${program} ${verb} changes packages outside the workspace.`)]
    : [];
}

function ofGit(part: Part, around: Surroundings): Concern[] {
  const git = readGit(part);
  const { verb, args } = git;
  if (/^(push|send-pack|send-email|credential)$/.test(verb)) {
    return [leaves(`git ${verb} reaches others with your credentials.`)];
  }
  const remote = remoteOf(git);
  const isLocal = verb === 'clone' ? !remote?.includes(':') : /^[./]/.test(remote ?? '');
  if (remote && !isLocal && !/^(https?|file):\/\//.test(remote)) {
    return [leaves(`git ${verb} reaches a remote with your credentials.`)];
  }
  if (onlyReads(git) || has(args, '--help')) return [];

  const folder = isKnown(git.cwd) ? resolvePath(git.cwd, '.') : around.layout.workspace;
  const isOurs = around.places.inWorkspace(folder);
  const isScratchWork = !isOurs && isScratch(folder, around);
  if (configures(git) && (!isScratchWork || has(args, '--global --system'))) {
    return [leaves(`git ${verb} changes git's configuration, which can make git run programs.`)];
  }
  if (isScratchWork) return [];
  const does = destroys(git);
  const danger = does ? [{ reason: does }] : [];
  if (isOurs || around.isOpened(folder) || verb === 'clone') return danger;
  const reason = `git ${verb} works in ${folder}, outside the workspace.`;
  return [...danger, { ...leaves(reason), settledBy: 'the whole line' }];
}

function ofChange({ use, path, word }: NamedPath, around: Surroundings): Concern | undefined {
  const { layout, places } = around;
  const root = layout.workspace;
  const name = displayPath(root, path);
  const removes = use === 'remove';
  const always = (reason: string): Concern => ({ ...leaves(reason), settledBy: 'none' });

  if (/^\/dev\/(tcp|udp)\//.test(path)) return undefined;
  if (places.inWaymarkHome(path))
    return always(`It changes ${path}, which is Waymark's own state.`);
  if (removes && isBelow(path, root)) return always('It removes the whole workspace.');
  if (!places.inWorkspace(path)) {
    if (around.isOpened(path) || isScratch(path, around)) return undefined;
    const reason = `It ${removes ? 'removes or replaces' : 'writes'} ${path}, outside the workspace.`;
    // A rule sees the words alone, and not where a redirection, a link or a `cd` takes them.
    const isPlain = word !== undefined && resolve(layout.cwd, word) === path;
    return { ...leaves(reason), settledBy: isPlain ? undefined : 'the whole line' };
  }

  const gitFolder = join(root, '.git');
  if (removes && path === gitFolder) return always('It removes .git, and with it the history.');
  const isHit = (place: string): boolean =>
    isBelow(place, path) || (removes && isBelow(path, place) && isEntry(place));
  if (GIT_CONTROL_PATHS.some((one) => isHit(join(gitFolder, one)))) {
    return always(`It changes ${name}, which can make git run programs.`);
  }
  if (TRUSTED_PATHS.some((one) => isHit(join(root, one)))) {
    return always(`It changes ${name}, which decides what Waymark runs and allows.`);
  }
  if (removes && name.split('/').includes('.git') && !path.endsWith('.lock')) {
    return { reason: `It removes ${name}, which undo does not bring back.` };
  }
  const isEverything = removes && basename(path) === '*' && dirname(path) === root;
  return isEverything ? { reason: 'It removes everything in the workspace.' } : undefined;
}

let temporaryFolders: string[] | undefined;

/** A temporary folder that holds the workspace or the user's home is no scratch space. */
function isScratch(path: string, { layout }: Policy): boolean {
  temporaryFolders ??= ['/tmp', '/var/tmp', '/dev/shm', tmpdir()].map((one) =>
    resolvePath('/', one),
  );
  return temporaryFolders.some((folder) => {
    if (!isBelow(folder, path)) return false;
    const top = join(folder, relative(folder, path).split(sep)[0] ?? '');
    return top === folder || ![layout.workspace, layout.userHome].some((own) => isBelow(top, own));
  });
}
