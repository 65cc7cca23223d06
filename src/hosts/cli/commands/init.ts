import { type InitReport, initProject } from '../../../operations/init.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, printJson } from '../output.ts';

export async function init(given: Arguments): Promise<number> {
  const report = initProject(new Console());
  if (given.has('json')) printJson(report);
  else print(harmless(describe(report)));
  return 0;
}

function describe({ workspace, commands, checks, written, kept }: InitReport): string {
  const found = Object.entries(commands).map(([kind, command]) => `  ${kind.padEnd(6)}${command}`);
  return [
    `Found ${found.length > 0 ? 'these commands' : 'no test, lint or build command'} in ${workspace}`,
    ...found,
    ...written.map((path) => `Wrote ${path}`),
    ...kept.map((path) => `Kept ${path} as it is`),
    ...checks.map((check) => `From now on, a run that changes a file must pass: ${check}`),
  ].join('\n');
}
