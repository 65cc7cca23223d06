/** Starts a goal from a task's folder, which it writes first if there is none. */

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../core/errors.ts';
import type { Place } from '../../core/events.ts';
import type { Result } from '../../core/result.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { parseHandoff } from '../../machinery/handoff-file.ts';
import { displayPath } from '../../machinery/paths.ts';
import { Log } from '../../runtime/log.ts';
import { placeOf } from '../../settings/places.ts';
import { readTaskFile } from '../../settings/read.ts';
import type { TaskFile } from '../../settings/task-file.ts';
import type { Caller } from '../caller.ts';
import { isFinished, resumeRun } from '../resume.ts';
import { findRun, withStore } from '../runs.ts';
import { type OpeningOptions, startRun, taskOf } from '../start.ts';
import { folderOf, freeName, NOTES, taskText, worktreeOf } from './task-folder.ts';

export interface GoalOptions extends OpeningOptions {
  /** Of the folder in `.agents/tasks`. Given without a task, it continues from that folder. */
  readonly name?: string;
  /** Evidence, constraints and boundaries that go with the task. */
  readonly terms?: Partial<TaskFile>;
  readonly worktree?: boolean;
  /** Takes back a round that breaks a check. */
  readonly rollback?: boolean;
}

export async function startGoal(options: GoalOptions, caller: Caller): Promise<Result> {
  const place = placeOf(resolve(caller.cwd, options.cwd ?? '.'));
  const source = options.taskFile && resolve(place.cwd, options.taskFile);
  const isGiven = Boolean(source || options.task?.trim());
  if (!isGiven && options.name === undefined) {
    throw new InputError(
      'There is no task. Give one, as in: waymark goal "Port the parser" --check "npm test". Or continue one with --name NAME.',
    );
  }
  const task = isGiven
    ? { ...options.terms, ...(await taskOf(options, { ...place, taskFile: source })) }
    : undefined;
  const name = options.name ?? freeName(task?.result ?? '', source, place);
  const ownFile = join(folderOf(name, place), 'task.yaml');
  if (!options.worktree && !existsSync(worktreeOf(name, place))) {
    const protect = [...(options.protect ?? []), ...(source && source !== ownFile ? [source] : [])];
    return startIn(place, { name, task, protect }, options, caller);
  }
  const { inWorktree } = await import('./worktree.ts');
  return inWorktree(name, place, caller, (copy, isTrusted) => {
    const there = { ...options, cwd: copy.cwd, trust: options.trust ?? (isTrusted || undefined) };
    return startIn(copy, { name, task, protect: options.protect }, there, caller);
  });
}

interface Brief {
  readonly name: string;
  readonly task?: TaskFile;
  readonly protect?: readonly string[];
}

async function startIn(
  place: Place,
  { name, task, protect }: Brief,
  options: GoalOptions,
  caller: Caller,
): Promise<Result> {
  const folder = folderOf(name, place);
  const taskFile = join(folder, 'task.yaml');
  await requireOneTask(task, taskFile, place);

  const unfinished = !options.id && (await unfinishedRun(folder, taskFile, caller));
  if (unfinished) return resumeRun(unfinished, options, caller);

  const missing = Object.entries({
    ...NOTES,
    ...(task && { 'task.yaml': taskText(task, options) }),
  })
    .map(([file, text]) => ({ path: join(folder, file), text }))
    .filter(({ path }) => !existsSync(path));
  const made = mkdirSync(folder, { recursive: true });
  for (const { path, text } of missing) writeFileSync(path, text, { flag: 'wx' });

  const goal = { name, rollback: options.rollback };
  try {
    const opening = { ...options, task: undefined, taskFile, protect, goal };
    return await startRun(opening, caller);
  } catch (error) {
    // Nothing was started, so nothing is left behind.
    if (!(error instanceof InputError)) throw error;
    for (const { path } of missing) rmSync(path, { force: true });
    if (made) rmSync(made, { recursive: true, force: true });
    throw error;
  }
}

async function requireOneTask(
  given: TaskFile | undefined,
  taskFile: string,
  { cwd }: Place,
): Promise<void> {
  const name = displayPath(cwd, taskFile);
  if (!existsSync(taskFile)) {
    if (given) return;
    throw new InputError(`${name} does not exist. Check the name, or give the task too.`);
  }
  if (!given || (await readTaskFile(taskFile, cwd)).result.trim() === given.result) return;
  throw new InputError(
    `${name} holds another task. Give --name alone to continue that one, or choose another name.`,
  );
}

/** Where this machine has the folder's run, going on with it keeps its limits, waits and undo. */
async function unfinishedRun(
  folder: string,
  taskFile: string,
  caller: Caller,
): Promise<string | undefined> {
  const file = join(folder, 'handoff.md');
  const { run } = parseHandoff(existsSync(file) ? readUserText(file) : '', file);
  if (!run) return undefined;
  return withStore(caller, async (store) => {
    const found = await findRun(run, store, caller).catch(() => undefined);
    const state = found && new Log(await store.entries(found.run)).state;
    const isOurs = state?.charter.goal && state.place.taskFile === taskFile;
    return isOurs && !isFinished(state) ? found?.run : undefined;
  });
}
