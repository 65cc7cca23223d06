import { InputError } from '../../../core/errors.ts';
import { forkRun } from '../../../operations/fork.ts';
import { resumeRun } from '../../../operations/resume.ts';
import { describeFork } from '../../../operations/undo-text.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { follow, taskOptions } from '../headless.ts';
import { print, printJson, tell } from '../output.ts';

export async function fork(given: Arguments): Promise<number> {
  const [name = '', ...words] = given.words;
  const message = words.join(' ').trim();
  const resumeWith = taskOptions(given);
  const hasFlags = Object.values(resumeWith)
    .flat()
    .some((value) => value !== undefined);
  if (hasFlags && message === '') {
    throw new InputError(
      'Flags for the task need a message. Add one, or fork first and give them to: waymark resume',
    );
  }

  const options = { step: given.one('step'), restore: given.has('restore'), resumeWith };
  const report = await forkRun(name, options, new Console());
  const { run } = report;
  if (run !== null && message !== '') {
    tell(describeFork(report));
    return follow(given, (caller) => resumeRun(run, { ...resumeWith, message }, caller));
  }

  if (given.has('json')) printJson(report);
  else if (run === null) print(describeFork(report));
  else print(`${describeFork(report)}\nTo go on: waymark resume ${run} "what to do next"`);
  return run === null ? 4 : 0;
}
