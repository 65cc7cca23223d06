/** Starts a run that only plans, and later the work that was approved. */

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { APPROVED_PLAN, type ApprovedPlan, PLAN_FILES } from '../core/planning.ts';
import type { Result } from '../core/result.ts';
import { displayPath } from '../machinery/paths.ts';
import { readPlanFiles, readPlanText } from '../machinery/plan-files.ts';
import { Log } from '../runtime/log.ts';
import type { TaskOptions } from '../settings/options.ts';
import { placeOf } from '../settings/places.ts';
import { limitsSetIn } from '../settings/planned.ts';
import { type Caller, notice } from './caller.ts';
import { flags } from './command-line.ts';
import { type GoalOptions, startGoal } from './goal/index.ts';
import { folderOf, freeName } from './goal/task-folder.ts';
import { configFor } from './prepare.ts';
import { resumeRun } from './resume.ts';
import { withStore } from './runs.ts';
import { type OpeningOptions, startRun, taskOf } from './start.ts';

export interface PlanOptions extends OpeningOptions {
  /** Of the folder in `.agents/tasks`. */
  readonly name?: string;
  /** A Markdown file for `plan.md` to fill in. */
  readonly template?: string;
}

export async function startPlan(options: PlanOptions, caller: Caller): Promise<Result> {
  const place = placeOf(resolve(caller.cwd, options.cwd ?? '.'));
  const { cwd } = place;
  if (!options.task?.trim() && !options.taskFile)
    throw new InputError('There is no task. Give one, as in: waymark plan "Add an export to CSV"');
  const taskFile = options.taskFile && resolve(cwd, options.taskFile);
  const { result } = await taskOf(options, { ...place, taskFile });

  const folder = folderOf(options.name ?? freeName(result, undefined, place), place);
  if (PLAN_FILES.some((name) => existsSync(join(folder, name)))) {
    throw new InputError(
      `${displayPath(cwd, folder)} holds a task already. Choose another name, or change that plan with: waymark resume RUN "what to change"`,
    );
  }
  const template = options.template && readPlanText(resolve(cwd, options.template), cwd);
  const given = { steps: options.maxSteps, time: options.maxTime, cost: options.maxCost };
  const limited = (['steps', 'time', 'cost'] as const).filter((key) => given[key] !== undefined);
  const planning = { folder, template, limited, baseline: options.baseline };
  return startRun({ ...options, baseline: false, planning }, caller);
}

/** The work's id follows from the approval, so no crash and no second resume starts it twice. */
export async function startWork(
  planned: Result,
  given: TaskOptions,
  caller: Caller,
): Promise<Result> {
  const log = await withStore(caller, async (store) => new Log(await store.entries(planned.run)));
  const { digest, later, remark } = log.recall(APPROVED_PLAN) as ApprovedPlan;
  const id = createHash('sha256').update(`${planned.run} ${digest}`).digest('hex').slice(0, 8);
  const begun = await withStore(caller, (store) => store.list({ prefix: id, limit: 1 }));
  if (begun.length > 0) return resumeRun(id, given, caller);

  const { place, setup, contract, charter } = log.state;
  const folder = planned.plan ?? '';
  const { config } = await configFor(place, setup.trust, { env: caller.env, cwd: place.cwd });
  const work = {
    ...setup,
    ...limitsSetIn(contract, config, charter.planning),
    name: basename(folder),
    baseline: charter.planning?.baseline,
    constraints: remark === '' ? [] : [remark],
  };
  if (later) {
    notice(caller, `To start the work: ${commandFor(work)}`);
    return planned;
  }
  if (readPlanFiles(folder, place.cwd).digest !== digest) {
    throw new InputError(
      `The plan has changed since it was approved, so nothing was started. To start it as it is now: ${commandFor(work)}`,
    );
  }
  return startGoal({ ...work, id, cwd: place.cwd }, caller);
}

function commandFor(work: GoalOptions): string {
  return [
    'waymark goal',
    ...flags('name', [work.name]),
    ...flags('constraint', work.constraints ?? []),
    ...flags('max-steps', [work.maxSteps?.toString()]),
    ...flags('max-time', [work.maxTime?.toString()]),
    ...flags('max-cost', [work.maxCost?.toString()]),
    ...flags('autonomy', [work.autonomy]),
    ...flags('model', [work.model]),
    ...flags('base-url', [work.baseUrl]),
  ].join(' ');
}
