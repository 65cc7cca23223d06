import { APPROACHES } from '../../../operations/locate/advice.ts';
import { type Location, locateTask } from '../../../operations/locate/index.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, printJson } from '../output.ts';

export async function locate(given: Arguments): Promise<number> {
  const options = {
    model: given.one('model'),
    baseUrl: given.one('base-url'),
    trust: given.has('trust'),
    record: given.one('record'),
    rulesOnly: given.has('rules'),
  };
  const console = new Console();
  const location = await locateTask(given.words.join(' '), options, console).finally(() =>
    console.close(),
  );
  if (given.has('json')) printJson(location);
  else print(harmless(describe(location, options.record)));
  return 0;
}

function describe(location: Location, record: string | undefined): string {
  const { context, task, autonomy, why, approach, use, skip, command, note } = location;
  return [
    `context ${context} · task ${task} · autonomy ${autonomy}`,
    why,
    APPROACHES[approach],
    '',
    ...use.map((one) => `Use: ${one}`),
    `Leave out: ${skip.join(', ')}`,
    '',
    `  ${command}`,
    '',
    record ? `${note} Recorded in ${record}.` : note,
  ].join('\n');
}
