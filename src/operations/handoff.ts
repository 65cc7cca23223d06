/** Writes the state of a run's work to a file, from which a fresh run can go on. */

import {
  accessSync,
  constants,
  lstatSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import type { Journal } from '../core/ports.ts';
import { type Result, resultOf } from '../core/result.ts';
import { pastOf } from '../runtime/compact.ts';
import { Log } from '../runtime/log.ts';
import { Run } from '../runtime/run.ts';
import { COMPACTORS } from '../runtime/slots.ts';
import { type Caller, notice } from './caller.ts';
import { commandFor, TASK_TITLE, taskPathFor, taskTextFor } from './handoff-command.ts';
import { handoffText, TITLE } from './handoff-text.ts';
import { configFor, withParts } from './prepare.ts';
import { withStore } from './runs.ts';

/** Milliseconds that the model has for its summary. */
const PATIENCE = 120_000;

/** Refuses a bad path before `operate` begins. After that, nothing can cost the caller its result. */
export async function withHandoff(
  name: string,
  caller: Caller,
  operate: () => Promise<Result>,
): Promise<Result> {
  const file = handoffPath(name, caller);
  const result = await operate();
  try {
    const usage = await handOff(result.run, file, caller);
    return { ...result, usage };
  } catch (error) {
    const retry = `waymark resume ${result.run} --handoff FILE`;
    notice(caller, `No handoff was written: ${messageOf(error)} For another try: ${retry}`);
    return result;
  }
}

export function handoffPath(name: string, { cwd }: Caller): string {
  const file = usablePath(resolve(cwd, name));
  usablePath(taskPathFor(file));
  return file;
}

function usablePath(file: string): string {
  let problem: string;
  try {
    const folder = realpathSync(dirname(file));
    accessSync(folder, constants.W_OK);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats || (stats.isFile() && mayReplace(file))) return join(folder, basename(file));
    problem = stats.isFile() ? 'holds something else than a handoff' : 'is not a plain file';
  } catch {
    problem = 'is not in a folder that exists and can be written';
  }
  throw new InputError(`--handoff: ${file} ${problem}. Name another file.`);
}

function mayReplace(file: string): boolean {
  const text = readFileSync(file, 'utf8').trim();
  return text === '' || text.startsWith(TITLE) || text.startsWith(TASK_TITLE);
}

/** Gives the run's usage, with the summary's. */
export function handOff(id: string, file: string, caller: Caller): Promise<Result['usage']> {
  return withStore(caller, async (store) => {
    const journal = await store.hold(id);
    try {
      const log = new Log(await store.entries(id));
      const compose = (withModel: boolean): Promise<string> =>
        composed({ id, log, journal, file, withModel }, caller);
      const text = await compose(!caller.signal?.aborted).catch((error: unknown) => {
        notice(caller, `The handoff has no new summary: ${messageOf(error)}`);
        return compose(false);
      });
      const task = taskTextFor(log.state.contract);
      if (task) replace(taskPathFor(file), task);
      replace(file, text);
      notice(caller, `The handoff is in ${file}. Go on with: ${commandFor(log.state, file)}`);
      return log.state.usage;
    } finally {
      await journal.release();
    }
  });
}

interface Job {
  readonly id: string;
  readonly log: Log;
  readonly journal: Journal;
  readonly file: string;
  readonly withModel: boolean;
}

async function composed(job: Job, caller: Caller): Promise<string> {
  const { id, log, journal, file, withModel } = job;
  const { place, setup, contract, steps } = log.state;
  // The run has said all that there is to say of the config.
  const quiet = { env: caller.env, cwd: caller.cwd };
  const { config } = await configFor(place, setup.trust, quiet);
  const plan = { run: id, place, setup, contract, config, withoutModel: !withModel || steps === 0 };
  return withParts(plan, caller, async (parts) => {
    const run = new Run(id, log, { ...parts, journal }, caller);
    run.signal = AbortSignal.any([AbortSignal.timeout(PATIENCE), caller.signal ?? run.signal]);
    const past = await pastOf(run);
    const compactor = plan.withoutModel ? undefined : run.slots.get(COMPACTORS).at(-1);
    const summary = (await compactor?.summarise(past, run)) ?? past.summary;
    return handoffText(resultOf(id, log.state), log.state, { ...past, summary }, file);
  });
}

/** The run may have put a link at the path or above it, and this writes with the user's rights. */
function replace(file: string, text: string): void {
  if (usablePath(file) !== file) throw new Error(`The folder of ${file} has become a link.`);
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { flag: 'wx' });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
