import { resolve } from 'node:path';
import { findModel, outputsFolder } from '../compose.ts';
import type { Charter } from '../core/children.ts';
import { type Contract, GOAL_LIMITS } from '../core/contract.ts';
import { InputError } from '../core/errors.ts';
import { type Event, JOURNAL_FORMAT, type Place, type Setup } from '../core/events.ts';
import type { Image } from '../core/messages.ts';
import type { Result } from '../core/result.ts';
import { Log } from '../runtime/log.ts';
import { Run } from '../runtime/run.ts';
import type { Config } from '../settings/config-file.ts';
import { contractOf, setupOf } from '../settings/contract.ts';
import type { StartOptions } from '../settings/options.ts';
import { placeOf, waymarkHome } from '../settings/places.ts';
import { readTaskFile } from '../settings/read.ts';
import type { TaskFile } from '../settings/task-file.ts';
import { type Caller, notice, surroundingsOf } from './caller.ts';
import { conduct, nurseryIn } from './conduct.ts';
import { attach } from './material.ts';
import { openingNote } from './opening.ts';
import { checkWords, configFor, requireNoSecret, requirePrice, withParts } from './prepare.ts';
import { newRunId } from './run-id.ts';
import { withStore } from './runs.ts';

export interface OpeningOptions extends StartOptions {
  /** Attached to the task. */
  readonly images?: readonly Image[];
  /** Makes it a goal, whose task file lies in the folder of that name. */
  readonly goal?: Charter['goal'];
  /** Makes it a read-only run that writes a plan. */
  readonly planning?: Charter['planning'];
  /** By default, a new one. */
  readonly id?: string;
  /** Changes the contract in ways that no flag can. */
  readonly revise?: (contract: Contract) => Contract;
}

/** Throws an `InputError`, with nothing stored and no request sent, if the task can't start. */
export async function startRun(options: OpeningOptions, caller: Caller): Promise<Result> {
  const folder = placeOf(resolve(caller.cwd, options.cwd ?? '.'));
  const { goal, planning, id = newRunId() } = options;
  const taskFile = options.taskFile && resolve(folder.cwd, options.taskFile);
  const place = { ...folder, taskFile, notes: goal && `.agents/tasks/${goal.name}` };
  const task = await taskOf(options, place);
  const { config, allChecks } = await configFor(place, options.trust ?? false, caller);
  const stop = { ...(goal && GOAL_LIMITS), ...config.stop };
  // An untrusted check is part of the contract, but waits for approval before it runs.
  const written = contractOf(task, { ...config, stop, checks: allChecks }, options);
  const contract = options.revise?.(written) ?? written;
  const setup = await chooseSetup(config, options, caller);
  const charter = planning ? { planning, readOnly: true } : goal && { goal };

  return withParts({ run: id, place, setup, contract, config, charter }, caller, async (parts) => {
    const costLimit = options.maxCost ?? task.stop?.cost ?? config.stop?.cost;
    if (costLimit ?? contract.stop.cost !== written.stop.cost) requirePrice(parts, setup.model);
    requireNoSecret(contract, parts);
    await checkWords(contract.result, parts);
    const outputs = outputsFolder(waymarkHome(caller.env), id);
    const material = attach(options.material, parts, outputs);
    const baseline = options.baseline ?? true;
    const opening: Event[] = [
      { type: 'run.opened', format: JOURNAL_FORMAT, place, setup, contract, baseline, charter },
      {
        type: 'user.said',
        text: contract.result,
        ...(material && { material }),
        images: options.images,
      },
      await openingNote(contract, place, parts, charter),
    ];
    if (goal) {
      const { outsetOf } = await import('./goal/outset.ts');
      for (const line of outsetOf({ contract, setup, place }, config, parts.priced))
        notice(caller, line);
    }

    return withStore(caller, async (store) => {
      const journal = await store.hold(id);
      return conduct(
        new Run(
          id,
          new Log(),
          { ...parts, journal, nursery: nurseryIn(store, config, caller) },
          caller,
        ),
        opening,
        config,
        caller,
      );
    });
  });
}

/** Words given beside a task file add to its `result`. */
export async function taskOf({ task }: StartOptions, { taskFile, cwd }: Place): Promise<TaskFile> {
  const file = taskFile ? await readTaskFile(taskFile, cwd) : undefined;
  const result = [file?.result.trim(), task?.trim()].filter(Boolean).join('\n\n');
  if (result !== '') return { ...file, result };
  throw new InputError('There is no task. Give one, as in: waymark run "Fix the login test"');
}

async function chooseSetup(config: Config, options: StartOptions, caller: Caller): Promise<Setup> {
  const setup = setupOf(config, options);
  if (setup.model !== undefined) return { ...setup, model: setup.model };
  const found = await findModel(surroundingsOf(caller));
  if (setup.baseUrl !== undefined && found.model.startsWith('local/')) {
    throw new InputError(
      `An address needs a model too. Add --model compatible/ID, with the id that ${setup.baseUrl} serves.`,
    );
  }
  return { ...setup, model: found.model, baseUrl: setup.baseUrl ?? found.baseUrl };
}
