import manifest from '../../../package.json' with { type: 'json' };
import { InputError, messageOf, StoreError } from '../../core/errors.ts';
import { parseArguments } from './arguments.ts';
import { COMMANDS } from './commands.ts';
import { print, printError } from './output.ts';

/** Runs a command line, and gives its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  const crash = (error: unknown): Promise<never> =>
    import('./crash.ts').then(
      (loaded) => loaded.crash(error, argv),
      () => {
        printError(messageOf(error));
        process.exit(1);
      },
    );
  // An unhandled rejection arrives here too.
  process.on('uncaughtException', (error) => void crash(error));
  try {
    return await dispatch(argv);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof StoreError)) return crash(error);
    printError(error.message);
    return error instanceof InputError ? 2 : 1;
  }
}

async function dispatch(argv: readonly string[]): Promise<number> {
  const [name = '', ...rest] = argv;
  if (name === '--version' || name === '-v') {
    print(manifest.version);
    return 0;
  }
  if (name === 'help' && rest[0]) return dispatch([rest[0], '--help']);
  if (['--help', '-h', 'help'].includes(name)) {
    print((await import('./help.ts')).overview());
    return 0;
  }

  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) return (await import('./bare.ts')).bare(argv);
  const given = await parseArguments(rest, name, command);
  if (!given.has('help')) return (await command.load())(given);

  const { helpFor } = await import('./help.ts');
  print(helpFor(command));
  return 0;
}
