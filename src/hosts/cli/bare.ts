/** `waymark [TASK]`, with no command: the terminal where there is one, and else a headless run. */

import { distance } from 'fastest-levenshtein';
import { InputError } from '../../core/errors.ts';
import { parseArguments } from './arguments.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './commands.ts';
import { helpFor, overview } from './help.ts';
import { isTerminal, print, STDOUT, tell } from './output.ts';

const TERMINAL: Command = {
  usage: '[TASK]',
  summary: 'Open the terminal. Without one, TASK runs headless.',
  words: [0, Number.POSITIVE_INFINITY],
  flags: { resume: { value: 'RUN', help: 'Take up an earlier run' }, ...COMMANDS.run?.flags },
  load: async () => (await import('../terminal/index.ts')).terminal,
};

/** These mean something only for a run that ends by itself. */
const HEADLESS_FLAGS = ['json', 'stdin', 'handoff', 'require-verified'];

/** Were these taken as tasks, a script would change its meaning once they become commands. */
const RESERVED = ['replay', 'lint', 'memory', 'kb', 'learn', 'eval', 'export', 'serve', 'worker'];

export async function bare(argv: readonly string[]): Promise<number> {
  if (RESERVED.includes(argv[0] ?? '')) {
    throw new InputError(
      `This version has no command "${argv[0]}". If it is a task, put it last, after "--". See: waymark --help`,
    );
  }
  refuseMistypedCommand(argv);
  const given = await parseArguments(argv, '', TERMINAL);
  if (given.has('help')) {
    print(helpFor(TERMINAL));
    return 0;
  }
  const hasTerminal = isTerminal(0) && isTerminal(STDOUT) && process.env.TERM !== 'dumb';
  if (hasTerminal && !HEADLESS_FLAGS.some((flag) => given.has(flag)))
    return (await TERMINAL.load())(given);

  if (given.has('resume'))
    throw new InputError('--resume opens the terminal. Without one, use: waymark resume RUN');
  if (given.words.length > 0 || given.has('task'))
    return (await import('./commands/run.ts')).run(given);
  tell(`${overview()}\n\nThe terminal can't open here, so give a task: waymark run "…"`);
  return 2;
}

/** A slip of the finger must not become a task, and cost money. */
function refuseMistypedCommand([word = '', ...rest]: readonly string[]): void {
  const meant = [...Object.keys(COMMANDS), 'help'].find((name) => isSlip(word.toLowerCase(), name));
  const firstFlag = rest.findIndex((argument) => argument.startsWith('-'));
  const furtherWords = firstFlag < 0 ? rest.length : firstFlag;
  if (!meant || furtherWords > 2) return;
  throw new InputError(
    `Unknown command "${word}". Did you mean "${meant}"? If it is a task, put it last, after "--". See: waymark --help`,
  );
}

/** Another first letter makes another word: "how" is no slip for "show". */
function isSlip(typed: string, name: string): boolean {
  const letters = (text: string): string => text.split('').toSorted().join('');
  return letters(typed) === letters(name) || (typed[0] === name[0] && distance(typed, name) <= 1);
}
