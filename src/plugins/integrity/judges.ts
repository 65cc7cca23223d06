/** Tells a script that gives the verdict from a program that a check merely runs. */

import { posix } from 'node:path';
import { belongsToTests, isCode } from '../../machinery/test-names.ts';
import { commandsOf, type SimpleCommand } from './commands.ts';

const JUDGING_NAME =
  /(^|[^a-z])((run)?tests?|checks?|verify|validate|assert|lint|ci|grader?|judge|smoke|accept(ance)?)([^a-z]|$)/i;
const RUNNER = /^(pytest|unittest|tox|nox|jest|vitest|mocha|ava|tap|bats|rspec|phpunit|ctest)$/;
/** To these, `test` is a folder. */
const FILE_COMMAND = /^(cp|mv|rm|mkdir|ln|ls|find|rsync|tar|zip)$/;
const COMPARISON = /^(grep|diff|cmp|test|\[)$/;
const DEFINITION = /^\s*(export |module\.exports|def |class |(async )?function )/m;

export function isShellScript(path: string, text: string): boolean {
  return /\.(ba|z)?sh$/.test(path) || (!isCode(path) && /^(#!.*sh\b|(?!#!))/.test(text));
}

export function runsTests({ program, args }: SimpleCommand): boolean {
  if (FILE_COMMAND.test(program)) return false;
  return (
    RUNNER.test(posix.basename(program)) || ['test', '--test'].some((one) => args.includes(one))
  );
}

/**
 * `text` is the script's original. Restoring the program under test would undo the very fix, so a
 * script whose name says nothing counts only if its exit code is the verdict and it does no more
 * than test.
 */
export function isJudge(path: string, text: string, isObserved: boolean): boolean {
  if (belongsToTests(path) || JUDGING_NAME.test(posix.basename(path))) return true;
  if (isObserved) return false;
  if (!isShellScript(path, text)) return /\bassert/.test(text) && !DEFINITION.test(text);

  const commands = commandsOf(text);
  const last = commands.findLast(({ program }) => !['echo', 'exit'].includes(program));
  return commands.some(runsTests) || COMPARISON.test(last?.program ?? '');
}
