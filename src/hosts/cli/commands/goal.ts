import { startGoal } from '../../../operations/goal/index.ts';
import type { Arguments } from '../command.ts';
import { follow } from '../headless.ts';
import { startOptions } from './run.ts';

export async function goal(given: Arguments): Promise<number> {
  const options = {
    ...(await startOptions(given)),
    name: given.one('name'),
    worktree: given.has('worktree'),
    rollback: given.has('rollback'),
  };
  return follow(given, (caller) => startGoal(options, caller));
}
