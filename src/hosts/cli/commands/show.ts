import { type RunReport, showRun } from '../../../operations/show.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, paintFor, print, printJson, STDOUT } from '../output.ts';
import { lineFor } from '../timeline.ts';
import { describeEnding } from '../verdict.ts';

export async function show(given: Arguments): Promise<number> {
  const report = await showRun(given.words[0] ?? '', new Console());
  if (given.has('json')) printJson(report);
  else print(describe(report));
  return 0;
}

function describe(report: RunReport): string {
  const { task, model, cwd, started, constraints, timeline, answer } = report;
  const paint = paintFor(STDOUT);
  const finalWords = timeline.findLast(
    (activity) => activity.type === 'text' && activity.text === answer,
  );
  const steps = timeline.slice(1).filter((activity) => activity !== finalWords);
  return [
    paint('bold', harmless(task)),
    ...constraints.map((constraint) => `constraint: ${harmless(constraint)}`),
    paint('dim', harmless(`${model} · ${cwd} · ${started}`)),
    '',
    ...steps.flatMap((activity) => lineFor(activity, paint) ?? []),
    '',
    describeEnding(report, paint),
  ].join('\n');
}
