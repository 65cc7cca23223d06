import { startPlan } from '../../../operations/plan.ts';
import type { Arguments } from '../command.ts';
import { follow, taskOptions } from '../headless.ts';
import { readPipedInput } from '../piped-input.ts';

export async function plan(given: Arguments): Promise<number> {
  const piped = await readPipedInput(given.has('stdin'));
  const taskFile = given.one('task');
  const isBare = given.words.length === 0 && !taskFile;
  const [task, material] = isBare ? [piped] : [given.words.join(' '), piped];
  const own = { name: given.one('name'), template: given.one('template') };
  const baseline = !given.has('no-baseline');
  return follow(given, (caller) =>
    startPlan({ ...taskOptions(given), ...own, task, taskFile, material, baseline }, caller),
  );
}
