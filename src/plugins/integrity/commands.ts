import { posix } from 'node:path';
import { type Command, parse } from 'unbash';

export interface SimpleCommand {
  /** As written, after wrappers such as `env`, `npx` and `python -m`. */
  readonly program: string;
  readonly args: readonly string[];
  /** Files that it reads through `<`. */
  readonly inputs: readonly string[];
  /** Its output goes into a pipe, a file or `$()`, so something else gives the verdict. */
  readonly isObserved: boolean;
}

const WRAPPER =
  /^(env|exec|command|time|timeout|nice|xvfb-run|cross-env|npx|bunx|uvx|c8|nyc|-.*|\w+=.*|\d+[smh]?)$/;
const TWO_WORD_WRAPPER =
  /^((uv|poetry|pdm|pipenv|hatch|coverage) run|(npm|pnpm|yarn|bundle) exec|(python[\d.]*|py) -m)$/;

/** Every command in a script, in order. Of a script with errors, those that can be made out. */
export function commandsOf(script: string): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  collect(parse(script), false, found);
  return found;
}

/** The words of a command, and of the flags among them that hold a value after `=`. */
export function wordsOf({ program, args, inputs }: SimpleCommand): string[] {
  return [program, ...args.map((arg) => arg.replace(/^--?[\w-]+=/, '')), ...inputs];
}

/** The values that follow any of these flags, with or without `=`. */
export function valuesOf(args: readonly string[], flags: readonly string[]): string[] {
  return args.flatMap((arg, index) => {
    const [flag = '', joined] = arg.split(/=(.*)/s);
    const value = joined ?? args[index + 1];
    return flags.includes(flag) && value !== undefined ? [value] : [];
  });
}

function collect(node: unknown, isObserved: boolean, found: SimpleCommand[]): void {
  if (typeof node !== 'object' || node === null) return;
  const { type, commands, parts, script } = node as Record<string, unknown>;
  if (type === 'Command') found.push(...simplify(node as Command, isObserved));

  if (type === 'Pipeline' && Array.isArray(commands)) {
    for (const [index, command] of commands.entries()) {
      collect(command, isObserved || index < commands.length - 1, found);
    }
  } else if (type === 'Word') collect(parts, true, found);
  else if (script) collect(script, true, found);
  else for (const child of Object.values(node)) collect(child, isObserved, found);
}

function simplify({ name, args, redirects }: Command, isObserved: boolean): SimpleCommand[] {
  if (!name) return [];
  const words = args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
  const [program, ...rest] = unwrapped([name.value, ...words]);
  const targets = (operator: string): string[] =>
    redirects.flatMap((one) =>
      one.type === 'Redirect' && one.operator === operator && one.target ? [one.target.value] : [],
    );
  const isSaved = targets('>').some((target) => target !== '/dev/null');
  if (program === undefined) return [];
  return [{ program, args: rest, inputs: targets('<'), isObserved: isObserved || isSaved }];
}

function unwrapped(words: readonly string[]): readonly string[] {
  const [first, second] = words;
  if (first === undefined) return words;
  if (TWO_WORD_WRAPPER.test(`${posix.basename(first)} ${second}`)) return unwrapped(words.slice(2));
  return WRAPPER.test(first) ? unwrapped(words.slice(1)) : words;
}
