import { codeOf, ModelError } from '../../core/errors.ts';
import { orNothing } from '../../machinery/disk.ts';
import { reportCrash } from '../../operations/crash.ts';
import { printError } from './output.ts';

export function crash(error: unknown, argv: readonly string[]): never {
  // A terminal or a reader that has gone is no fault of Waymark's.
  if (codeOf(error) === 'EPIPE' || codeOf(error) === 'EIO') process.exit(1);
  const cwd = orNothing(() => process.cwd()) ?? '/';
  const message =
    error instanceof ModelError
      ? error.message
      : reportCrash(error, argv, { env: process.env, cwd });
  // Last of all, when the terminal has been restored.
  process.on('exit', () => printError(message));
  process.exit(1);
}
