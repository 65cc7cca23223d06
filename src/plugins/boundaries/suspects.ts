/** Which changes to guarded files may stay. That depends on who could have made them. */

import { dirname, join } from 'node:path';
import type { ClearedCall } from '../../api.ts';
import { inspect } from '../../machinery/disk.ts';
import { isInside } from '../../machinery/paths.ts';
import { isControl } from './fence.ts';
import { isPlainConfig } from './git.ts';
import type { Breach } from './versions.ts';
import type { Suspect, Watch } from './watch.ts';

export interface Judged {
  readonly allowed: readonly Breach[];
  readonly forbidden: readonly Breach[];
}

interface Circumstances {
  readonly isConfined: boolean;
  readonly filesOfChecks: ReadonlySet<string>;
}

export function suspectIn(call: ClearedCall | undefined, hasJob: boolean): Suspect {
  if (call) return call.approved ? 'approved' : 'command';
  return hasJob ? 'check or job' : 'check';
}

export function isCheck(suspect: Suspect): boolean {
  return suspect === 'check' || suspect === 'check or job';
}

export function judge(
  breaches: readonly Breach[],
  { suspect, ground }: Watch,
  { isConfined, filesOfChecks }: Circumstances,
): Judged {
  const root = ground.fence.layout.workspace;
  function mayStay(breach: Breach): boolean {
    const { path, reason, before } = breach;
    if (reason === 'control') {
      // Other worktrees share git's config, and other runs share Waymark's.
      const isOutOfReach = isConfined && before !== undefined && !isInside(root, path);
      return suspect === 'approved' || isOutOfReach || isRepositoryMadeOrRemoved(breach);
    }
    if (!isCheck(suspect)) return false;
    if (isControl(path, ground.controls, root)) return false;
    return filesOfChecks.has(path) || (before === undefined && suspect === 'check');
  }
  const { allowed = [], forbidden = [] } = Object.groupBy(breaches, (breach) =>
    mayStay(breach) ? 'allowed' : 'forbidden',
  );
  return { allowed, forbidden };
}

/** `git init` writes a config, and a repository that is gone has no hooks left to run. */
function isRepositoryMadeOrRemoved({ path, before }: Breach): boolean {
  const gitFolder = /^.*[\\/]\.git(?=[\\/]|$)/.exec(path)?.[0];
  if (gitFolder === undefined) return false;
  if (before === undefined) return path === join(gitFolder, 'config') && isPlainConfig(path);
  return !inspect(gitFolder === path ? dirname(path) : gitFolder);
}
