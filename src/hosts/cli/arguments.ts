import { parseArgs } from 'node:util';
import { InputError } from '../../core/errors.ts';
import type { Arguments, Command, Flags } from './command.ts';

export const HELP_FLAG: Flags = { help: { help: 'Show this help' } };

export async function parseArguments(
  argv: readonly string[],
  name: string,
  command: Command,
): Promise<Arguments> {
  const flags: Flags = { ...command.flags, ...HELP_FLAG };
  const options = Object.fromEntries(
    Object.entries(flags).map(([flag, { value, short }]) => [
      flag,
      { type: value ? 'string' : 'boolean', ...(short && { short }) } as const,
    ]),
  );
  const flagsEnd = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const args = argv.map((word, index) => (word === '-h' && index < flagsEnd ? '--help' : word));
  const { tokens } = parseArgs({ args, options, tokens: true, strict: false });

  const words: string[] = [];
  const values = new Map<string, string[]>();
  const seeHelp = name ? `See: waymark ${name} --help` : 'See: waymark --help';
  const takesTask = name === 'run' || name === '';
  for (const [position, token] of tokens.entries()) {
    if (token.kind === 'positional') {
      if (takesTask && words.length > 0 && tokens[position - 1]?.kind === 'option')
        throw strayWord(token.value);
      words.push(token.value);
    }
    if (token.kind !== 'option') continue;

    const flag = Object.hasOwn(flags, token.name) ? flags[token.name] : undefined;
    if (!flag) throw await unknownFlag(args[token.index] ?? '', flags, seeHelp);
    const tookNextFlag = !token.inlineValue && /^--[a-z-]+$/.test(token.value ?? '');
    if (flag.value && (token.value === undefined || tookNextFlag)) {
      throw new InputError(`--${token.name} needs a value: ${flag.value}. ${seeHelp}`);
    }
    if (!flag.value && token.value !== undefined)
      throw new InputError(`--${token.name} takes no value. ${seeHelp}`);
    values.set(token.name, [...(values.get(token.name) ?? []), token.value ?? '']);
  }

  const [fewest, most] = command.words;
  if (!values.has('help') && (words.length < fewest || words.length > most)) {
    throw new InputError(`Usage: waymark ${command.usage}. ${seeHelp}`);
  }
  return {
    words,
    has: (flag) => values.has(flag),
    one: (flag) => values.get(flag)?.at(-1),
    all: (flag) => values.get(flag) ?? [],
  };
}

async function unknownFlag(typed: string, flags: Flags, seeHelp: string): Promise<InputError> {
  if (/\s/.test(typed.split('=')[0] ?? '')) {
    return new InputError(
      'Text that begins with "-" must come last, after "--": waymark run -- "- first item"',
    );
  }
  const { nearest } = await import('../../machinery/nearest.ts');
  const [flag = ''] = typed.split('=');
  return new InputError(
    `Unknown flag ${flag}. Did you mean --${nearest(flag, Object.keys(flags))}? ${seeHelp}`,
  );
}

/** `--check npm test` would otherwise check `npm`, and add "test" to the task. */
function strayWord(word: string): InputError {
  return new InputError(
    `"${word}" belongs to neither the task nor a flag. Put quotes around a value with spaces, as in --check "npm test".`,
  );
}
