import { startRun } from '../../../operations/start.ts';
import type { StartOptions } from '../../../settings/options.ts';
import type { Arguments } from '../command.ts';
import { follow, taskOptions } from '../headless.ts';
import { readPipedInput } from '../piped-input.ts';

export async function run(given: Arguments): Promise<number> {
  const options = await startOptions(given);
  return follow(given, (caller) => startRun(options, caller));
}

export async function startOptions(given: Arguments): Promise<StartOptions> {
  const words = given.words.join(' ');
  const taskFile = given.one('task');
  const piped = await readPipedInput(given.has('stdin'));
  // With nothing else to go on, what is piped in is the task itself.
  const [task, material] = given.words.length === 0 && !taskFile ? [piped] : [words, piped];
  const baseline = !given.has('no-baseline');
  return { ...taskOptions(given), task, taskFile, material, baseline };
}
