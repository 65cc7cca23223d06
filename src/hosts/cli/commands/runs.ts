import { InputError } from '../../../core/errors.ts';
import type { RunSummary } from '../../../core/ports.ts';
import { COUNT } from '../../../machinery/values.ts';
import { listRuns } from '../../../operations/runs.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { print, printJson } from '../output.ts';
import { oneLine } from '../status-line.ts';
import { describeCost } from '../verdict.ts';

export async function runs(given: Arguments): Promise<number> {
  const limit = COUNT.parse(given.one('limit') ?? '50');
  if (limit === undefined) throw new InputError(`--limit must be ${COUNT.expected}.`);
  const found = await listRuns(new Console(), { all: given.has('all'), limit });

  if (given.has('json')) {
    printJson({
      runs: found.map((run) => ({ ...run, started: new Date(run.started).toISOString() })),
    });
  } else if (found.length === 0) {
    print(
      given.has('all')
        ? 'No runs yet.'
        : 'No runs in this workspace yet. --all lists those of others.',
    );
  } else {
    print(
      [row('RUN', 'STATUS', 'STARTED', 'STEPS', 'COST', 'TASK'), ...found.map(describe)].join('\n'),
    );
  }
  return 0;
}

function describe({ run, status, started, steps, cost, task }: RunSummary): string {
  const local = new Date(started - new Date(started).getTimezoneOffset() * 60_000);
  const when = local.toISOString().slice(0, 16).replace('T', ' ');
  return row(
    run,
    status,
    when,
    String(steps),
    cost === null ? '?' : describeCost(cost),
    oneLine(task, 50),
  );
}

function row(...cells: string[]): string {
  const widths = [8, 9, 16, 5, 7];
  return cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
}
