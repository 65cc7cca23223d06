/** What a new task's folder is called, and what it holds. */

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../core/errors.ts';
import type { Place } from '../../core/events.ts';
import { formatDuration } from '../../core/limits.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { contractOf } from '../../settings/contract.ts';
import type { TaskOptions } from '../../settings/options.ts';
import type { TaskFile } from '../../settings/task-file.ts';
import { asWritten } from '../handoff-command.ts';

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u;

/** Empty, so that a round is shown only what somebody wrote. */
export const NOTES = { 'plan.md': '', 'progress.md': '', 'decision-log.md': '' };

export function folderOf(name: string, { workspace }: Place): string {
  if (!NAME.test(name)) {
    throw new InputError(
      `--name must be up to 64 letters, digits, dots and dashes, such as port-parser, not "${name}".`,
    );
  }
  const folder = join(workspace, '.agents', 'tasks', name);
  if (resolvePath(folder, '.') === folder) return folder;
  throw new InputError(`${folder} is behind a link. A goal needs a real folder for its notes.`);
}

export function worktreeOf(name: string, { workspace }: Place): string {
  return join(workspace, '.agents', 'worktrees', name);
}

/** A task file that already lies in a task's folder keeps that name. */
export function freeName(result: string, source: string | undefined, place: Place): string {
  const tasks = join(place.workspace, '.agents', 'tasks');
  if (source && basename(source) === 'task.yaml' && dirname(dirname(source)) === tasks) {
    return basename(dirname(source));
  }
  const words = result.toLowerCase().match(/[\p{L}\p{N}]{1,12}/gu) ?? ['goal'];
  const stem = words.slice(0, 4).join('-');
  const isTaken = (name: string): boolean =>
    existsSync(join(tasks, name)) || existsSync(worktreeOf(name, place));
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}

/** The task with all that the flags add to it, so that the folder alone is enough to go on. */
export function taskText(task: TaskFile, options: TaskOptions): string {
  const { result, evidence, constraints, boundaries, stop } = contractOf(task, {}, options);
  const ifAny = <Item>(list: readonly Item[]): readonly Item[] | undefined =>
    list.length > 0 ? list : undefined;
  const ifSet = (part: object): object | undefined =>
    Object.values(part).some((value) => value !== undefined) ? part : undefined;
  const time = stop.time % 1000 === 0 ? formatDuration(stop.time) : `${stop.time}ms`;
  return stringify({
    version: 1,
    result,
    evidence: ifAny(evidence.map(asWritten)),
    constraints: ifAny(constraints),
    boundaries: ifSet({
      write: boundaries.write,
      protect: ifAny(boundaries.protect),
      network: ifAny(boundaries.network),
      services: ifAny(boundaries.services),
      env: ifAny(boundaries.env),
    }),
    stop: ifSet({
      steps: (options.maxSteps ?? task.stop?.steps) === undefined ? undefined : stop.steps,
      time: (options.maxTime ?? task.stop?.time) === undefined ? undefined : time,
      cost: (options.maxCost ?? task.stop?.cost) === undefined ? undefined : stop.cost,
    }),
  });
}
