import { examine, type Finding } from '../../../operations/doctor/index.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { taskOptions } from '../headless.ts';
import { harmless, paintFor, print, printJson, STDOUT } from '../output.ts';
import { StatusLine } from '../status-line.ts';

const COLOURS = { ok: 'green', warning: 'yellow', broken: 'red', unknown: 'dim' } as const;
const COLUMN = 9;

export async function doctor(given: Arguments): Promise<number> {
  const status = new StatusLine();
  status.begin('trying the model and the sandbox');
  const checks = await examine(taskOptions(given), new Console()).finally(() => status.end());
  const ok = checks.every((check) => check.status !== 'broken');
  if (given.has('json')) printJson({ ok, checks });
  else print(checks.map(describe).join('\n'));
  return ok ? 0 : 1;
}

function describe({ name, status, text, fix }: Finding): string {
  const details = harmless(fix ? `${text}\nFix: ${fix}` : text);
  const indented = details.replaceAll('\n', `\n${' '.repeat(2 * COLUMN)}`);
  return paintFor(STDOUT)(COLOURS[status], status.padEnd(COLUMN)) + name.padEnd(COLUMN) + indented;
}
