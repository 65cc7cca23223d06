import { undoRun } from '../../../operations/undo.ts';
import { describeUndo } from '../../../operations/undo-text.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { print, printJson } from '../output.ts';

export async function undo(given: Arguments): Promise<number> {
  const options = {
    step: given.one('step'),
    dryRun: given.has('dry-run'),
    skipConflicts: given.has('skip-conflicts'),
  };
  const report = await undoRun(given.words[0] ?? '', options, new Console());
  if (given.has('json')) printJson(report);
  else print(describeUndo(report));

  const isBlocked = report.conflicts.length > 0 && !options.skipConflicts;
  return isBlocked || report.unrestorable.length > 0 ? 4 : 0;
}
