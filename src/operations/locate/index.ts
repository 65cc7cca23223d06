import { resolve } from 'node:path';
import { findKeyedModel, openModel } from '../../compose.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { dotenvVariables } from '../../machinery/dotenv.ts';
import { findSecrets } from '../../machinery/secrets.ts';
import type { Config } from '../../settings/config-file.ts';
import { setupOf } from '../../settings/contract.ts';
import type { TaskOptions } from '../../settings/options.ts';
import { placeOf } from '../../settings/places.ts';
import { type Caller, surroundingsOf } from '../caller.ts';
import { withPluginProviders } from '../plugins.ts';
import { configFor } from '../prepare.ts';
import { type Advice, adviceFor } from './advice.ts';
import type { Placement } from './axes.ts';
import { placeByModel } from './consult.ts';
import { type Facts, factsOf } from './facts.ts';
import { requireFree, writeRecord } from './record.ts';
import { placeByRules } from './rules.ts';

export interface LocateOptions extends Pick<TaskOptions, 'model' | 'baseUrl' | 'trust'> {
  readonly record?: string;
  readonly rulesOnly?: boolean;
}

interface Placed extends Placement {
  readonly by: 'model' | 'rules';
  /** Who placed it, and why no model did. */
  readonly note: string;
}

export type Location = Placed & Advice;

export async function locateTask(
  words: string,
  options: LocateOptions,
  caller: Caller,
): Promise<Location> {
  const place = placeOf(caller.cwd);
  const { mask } = findSecrets(caller.env, [], {
    inFiles: dotenvVariables([place.workspace, place.cwd]),
    known: place.cwd,
  });
  // The task goes into a command to paste, where a control character would act as a key press.
  const task = mask(words.replace(/[^\P{Cc}\n]+/gu, ' ').trim());
  if (task === '')
    throw new InputError('There is no task. Give one: waymark locate "Fix the login"');
  const file = options.record === undefined ? undefined : resolve(place.cwd, options.record);
  if (file) requireFree(file, task);

  const { config } = await configFor(place, options.trust ?? false, caller);
  const facts = await factsOf(task, place, config, caller);
  const placed = await placeTask(task, facts, config, options, caller);
  const location = { ...placed, ...adviceFor(task, placed, facts, options) };
  if (file) writeRecord(file, task, location, placed.note);
  return location;
}

async function placeTask(
  task: string,
  facts: Facts,
  config: Config,
  options: LocateOptions,
  caller: Caller,
): Promise<Placed> {
  const byRules = (cause: string): Placed => ({
    ...placeByRules(task, facts),
    by: 'rules',
    note: `Placed by rules, which go by the wording: ${cause}`,
  });
  if (options.rulesOnly) return byRules('no model was asked.');

  const setup = setupOf(config, options);
  const named =
    setup.model === undefined ? findKeyedModel(surroundingsOf(caller)) : { model: setup.model };
  if (!named) return byRules('no flag, config or key names a model.');

  const choice = { ...setup, ...named, baseUrl: setup.baseUrl ?? named.baseUrl };
  try {
    const placement = await withPluginProviders(config, options, caller, async (surroundings) => {
      const { model } = await openModel({ ...choice, models: config.models ?? {} }, surroundings);
      return placeByModel(task, facts, model).finally(() => model.close?.());
    });
    return { ...placement, by: 'model', note: `Placed by ${named.model}.` };
  } catch (error) {
    const isBadFlag = error instanceof InputError && (options.model ?? options.baseUrl);
    if (isBadFlag) throw error;
    return byRules(`${named.model} gave no placement. ${messageOf(error)}`);
  }
}
