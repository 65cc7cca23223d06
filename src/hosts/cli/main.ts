import manifest from '../../../package.json' with { type: 'json' };
import { InputError, messageOf, StoreError } from '../../core/errors.ts';
import { parseArguments } from './arguments.ts';
import { COMMANDS } from './commands.ts';
import { print, printError, tell } from './output.ts';

/** Runs a command line, and gives its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  try {
    return await dispatch(argv);
  } catch (error) {
    const isExpected = error instanceof InputError || error instanceof StoreError;
    printError(isExpected ? error.message : ((error as Error).stack ?? messageOf(error)));
    return error instanceof InputError ? 2 : 1;
  }
}

async function dispatch([name, ...rest]: readonly string[]): Promise<number> {
  if (name === '--version' || name === '-v') {
    print(manifest.version);
    return 0;
  }
  if (name === 'help' && rest[0]) return dispatch([rest[0], '--help']);
  if (name === undefined || ['--help', '-h', 'help'].includes(name)) {
    const { overview } = await import('./help.ts');
    (name ? print : tell)(overview());
    return name ? 0 : 2;
  }

  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw await unknownCommand(name);
  const given = await parseArguments(rest, name, command);
  if (!given.has('help')) return (await command.load())(given);

  const { helpFor } = await import('./help.ts');
  print(helpFor(command));
  return 0;
}

async function unknownCommand(name: string): Promise<InputError> {
  if (!/^[a-z]+$/i.test(name)) {
    return new InputError(
      'Begin with a command, as in: waymark run "Fix the login test". See: waymark --help',
    );
  }
  const { nearest } = await import('../../machinery/nearest.ts');
  const meant = nearest(name, Object.keys(COMMANDS));
  return new InputError(`Unknown command "${name}". Did you mean "${meant}"? See: waymark --help`);
}
