/** Which changes to guarded files may stay. That depends on who could have made them. */

import { dirname, join } from 'node:path';
import type { ClearedCall, Sandbox } from '../../api.ts';
import { inspect } from '../../machinery/disk.ts';
import { isControl } from './fence.ts';
import { isPlainConfig } from './git.ts';
import type { Breach } from './versions.ts';
import type { Suspect, Watch } from './watch.ts';

export interface Judged {
  readonly allowed: readonly Breach[];
  readonly forbidden: readonly Breach[];
}

interface Circumstances {
  readonly sandbox: Sandbox | undefined;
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
  { suspect, ground, since, diedAt }: Watch,
  { sandbox, filesOfChecks }: Circumstances,
): Judged {
  const root = ground.fence.layout.workspace;
  function mayStay(breach: Breach): boolean {
    const { path, reason, before } = breach;
    if (sandbox?.held(path, since) || cameAfter(diedAt, breach)) return true;
    if (reason === 'control') return suspect === 'approved' || isRepositoryMadeOrRemoved(breach);
    if (!isCheck(suspect)) return false;
    if (isControl(path, ground.controls, root)) return false;
    return filesOfChecks.has(path) || (before === undefined && suspect === 'check');
  }
  const { allowed = [], forbidden = [] } = Object.groupBy(breaches, (breach) =>
    mayStay(breach) ? 'allowed' : 'forbidden',
  );
  return { allowed, forbidden };
}

/** Only its folder's time tells of a removal, and that is too little to let a protected file go. */
function cameAfter(time: number, { path, reason, after }: Breach): boolean {
  const isBarred = reason === 'protected' || reason === 'denied';
  return !(isBarred && after === undefined) && changedAt(path) > time;
}

function changedAt(path: string): number {
  return inspect(path)?.ctimeMs ?? (path === dirname(path) ? 0 : changedAt(dirname(path)));
}

/** `git init` writes a config, and a repository that is gone has no hooks left to run. */
function isRepositoryMadeOrRemoved({ path, before }: Breach): boolean {
  const gitFolder = /^.*[\\/]\.git(?=[\\/]|$)/.exec(path)?.[0];
  if (gitFolder === undefined) return false;
  if (before === undefined) return path === join(gitFolder, 'config') && isPlainConfig(path);
  return !inspect(gitFolder === path ? dirname(path) : gitFolder);
}
