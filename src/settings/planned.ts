/** What carries over from the run that planned to the work, beside the plan's files. */

import { type Contract, DEFAULT_LIMITS, GOAL_LIMITS, type Limits } from '../core/contract.ts';
import { InputError } from '../core/errors.ts';
import type { Planning } from '../core/planning.ts';
import type { Config } from './config-file.ts';
import { contractOf } from './contract.ts';
import type { TaskOptions } from './options.ts';
import { parseTaskFile } from './task-file.ts';

/** The limits that the user set for the planning bound the work too, whatever the planner wrote. */
export function limitsSetIn({ stop }: Contract, config: Config, planning?: Planning): TaskOptions {
  const usual = { ...DEFAULT_LIMITS, ...config.stop };
  const own = (key: keyof Limits): number | undefined =>
    planning?.limited.includes(key) || stop[key] !== usual[key] ? stop[key] : undefined;
  const time = own('time');
  return { maxSteps: own('steps'), maxTime: time && `${time}ms`, maxCost: own('cost') };
}

interface Setting {
  readonly asked: Contract;
  readonly config: Config;
  readonly planning: Planning;
  readonly priced: boolean;
}

/** The contract that a goal would have from this task file. */
export function plannedContract(source: string, name: string, setting: Setting): Contract {
  const { asked, config, planning, priced } = setting;
  const file = parseTaskFile(source, name);
  if (file.stop?.cost !== undefined && !priced)
    throw new InputError(`${name}: the model's price is unknown, so leave out stop.cost.`);
  const ofGoal = { ...config, stop: { ...GOAL_LIMITS, ...config.stop } };
  const contract = contractOf(file, ofGoal, limitsSetIn(asked, config, planning));
  const stop = priced ? contract.stop : { ...contract.stop, cost: Infinity };
  return { ...contract, stop, onChange: asked.onChange };
}
