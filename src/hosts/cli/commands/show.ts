import { type RunReport, showRun } from '../../../operations/show.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, type Paint, paintFor, print, printJson, STDOUT } from '../output.ts';
import { markdownReceipt, terminalReceipt } from '../receipt.ts';
import { lineFor } from '../timeline.ts';
import { describeEnding } from '../verdict.ts';

export async function show(given: Arguments): Promise<number> {
  const report = await showRun(given.words[0] ?? '', new Console());
  if (given.has('json')) printJson(report);
  else print(given.has('markdown') ? markdownReceipt(report) : describe(report, paintFor(STDOUT)));
  return 0;
}

function describe(report: RunReport, paint: Paint): string {
  const { model, cwd, started } = report;
  const blocks = [
    paint('dim', harmless(`${model} · ${cwd} · ${started}`)),
    numberedSteps(report, paint).join('\n'),
    terminalReceipt(report, paint),
    describeEnding(report, paint, 'brief'),
  ];
  return blocks.join('\n\n');
}

/** The numbers are those that `undo --step` and `fork --step` take. */
function numberedSteps({ timeline }: RunReport, paint: Paint): string[] {
  let numbered = 0;
  return timeline.flatMap((activity) => {
    const line = lineFor(activity, paint);
    if (line === undefined) return [];
    const label = activity.step > numbered ? String(activity.step) : '';
    numbered = activity.step;
    return `${paint('dim', label.padStart(3))} ${line}`;
  });
}
