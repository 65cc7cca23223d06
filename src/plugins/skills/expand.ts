/** Fills in what the user called for with `/name input`, as Claude Code does. */

import { digest, type RunContext } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { splitAtCommands } from '../../machinery/inline-commands.ts';
import { type Pack, withRoot } from '../../machinery/packs/contents.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { inCommand, inText, SHELL_PIECE, withRootInCommand } from './folder.ts';

export interface Invocation {
  readonly input: string;
  readonly folder: string;
  readonly pack?: Pack;
  readonly isTrusted: boolean;
  /** Whether `$1` stands for a word of the input. */
  readonly isPositional: boolean;
}

/** Which word a placeholder stands for, from the digits in `$ARGUMENTS[1]` or in `$1`. */
type Numbering = (index?: string, short?: string) => number | undefined;

const TIMEOUT = 2 * 60_000;

/** One digit, but not in an amount such as `$0.50`, nor in a program for awk. */
const POSITION = /(\d)\b(?![.,]\d)(?<!awk\b.{0,80}'[^']{0,200}\{[^'}]{0,200})/;
const PLACEHOLDER = new RegExp(
  String.raw`\\?\$(?:ARGUMENTS\[(\d+)\]|ARGUMENTS\b|${POSITION.source})`,
  'g',
);
const ARGUMENT = /"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g;
/** A name ends with its extension where Chinese or punctuation follows without a space. */
const MENTION = /(?<![\w.@-])@(\S*?\.\w+(?![\w/-]|\.\w)|\S*[^\s.,;:!?)，。])/g;
const MOST_ATTACHED = 10;

/** One pass: neither the input nor a command's output is ever looked into. */
export async function expand(
  body: string,
  invocation: Invocation,
  run: RunContext,
): Promise<string> {
  const { input, folder, isPositional } = invocation;
  const numbering = numberingOf(body);
  const words = wordsOf(input);
  let isUsed = false;
  const fill = (text: string): string =>
    inText(withRoot(text, invocation.pack), folder).replace(
      PLACEHOLDER,
      (whole, index?: string, short?: string) => {
        if (!isPositional) return whole;
        if (whole.startsWith('\\')) return whole.slice(1);
        const position = numbering(index, short);
        const value = position === undefined ? input : words[position];
        isUsed ||= value !== undefined;
        return value ?? whole;
      },
    );

  let text = '';
  const mentioned = new Set<string>();
  for (const [index, piece] of splitAtCommands(body).entries()) {
    const isCommand = index % 2 === 1;
    text += isCommand ? await outputOf(piece, numbering, invocation, run) : fill(piece);
    if (isCommand) continue;
    for (const [, name = ''] of piece.matchAll(MENTION)) mentioned.add(fill(name));
  }
  await attach([...mentioned], run);
  return isUsed || input === '' ? text : `${text}\n\nARGUMENTS: ${input}`;
}

/** Claude Code counts from `$0`, but once counted from `$1`, and many files are written so. */
function numberingOf(body: string): Numbering {
  const used = new Set(body.match(PLACEHOLDER));
  const first = used.has('$1') && !used.has('$0') && !used.has('$ARGUMENTS[0]') ? 1 : 0;
  return (index, short) => {
    if (short !== undefined) return Number(short) - first;
    return index === undefined ? undefined : Number(index);
  };
}

function wordsOf(input: string): string[] {
  return Array.from(
    input.matchAll(ARGUMENT),
    ([whole, double, single]) => double ?? single ?? whole,
  );
}

/** The start is journaled first, so that a run that is resumed doesn't repeat the command. */
async function outputOf(
  command: string,
  numbering: Numbering,
  invocation: Invocation,
  run: RunContext,
): Promise<string> {
  const { input, folder, isTrusted, isPositional } = invocation;
  if (!isTrusted) {
    const why = 'the project is not trusted. Read it, then run `waymark trust` and call it again';
    run.show({ type: 'notice', text: `\`${command}\` was not run: ${why}.` });
    return `[\`${command}\` was not run: the project is not trusted.]`;
  }
  const key = `skills.ran ${run.step} ${digest(JSON.stringify([folder, command, input]))}`;
  const earlier = run.recall(key);
  if (typeof earlier === 'string') return earlier;

  await run.record(key, `[\`${command}\` was interrupted, and its outcome is unknown.]`);
  const numbered = wordsOf(input).map((word, index) => [`ARGUMENT_${index}`, word] as const);
  const script = inCommand(isPositional ? withVariables(command, numbering) : command, folder);
  const { exitCode, timedOut, output } = await run.shell.run({
    script: withRootInCommand(script, invocation.pack),
    cwd: run.cwd,
    env: { ARGUMENTS: input, WAYMARK_INPUT: input, ...Object.fromEntries(numbered) },
    timeout: TIMEOUT,
    signal: run.signal,
  });
  const ending = timedOut ? 'timed out' : `exited with ${exitCode}`;
  const failure = exitCode === 0 ? '' : `\n[\`${command}\` ${ending}.]`;
  const text = bounded(output.trim(), run) + failure;
  await run.record(key, text);
  return text;
}

/** Input reaches a command only through variables. In single quotes, `$1` is awk's. */
function withVariables(command: string, numbering: Numbering): string {
  const variable = (whole: string, index?: string, short?: string): string => {
    const position = numbering(index, short);
    return position === undefined || whole.startsWith('\\') ? whole : `\${ARGUMENT_${position}}`;
  };
  return command.replace(SHELL_PIECE, (piece) =>
    piece.startsWith("'") ? piece : piece.replace(PLACEHOLDER, variable),
  );
}

/** What names no file that may be read, such as @types/node, is only a word. */
async function attach(names: readonly string[], run: RunContext): Promise<void> {
  const files = names.values().flatMap((name) => {
    const text = textOf(name, run);
    return text === undefined ? [] : [{ name, text }];
  });
  const attached = files.take(MOST_ATTACHED).toArray();
  for (const { name, text } of attached)
    await run.attach(name, bounded(text, run, attached.length));
}

function textOf(name: string, run: RunContext): string | undefined {
  try {
    const path = resolvePath(run.cwd, name);
    return run.mayRead(path) ? readUserText(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Masks first, since a secret that has been cut in two is no longer recognised. */
function bounded(text: string, run: RunContext, sharers = 1): string {
  return clip(run.mask(text), Math.min(30_000, Math.floor(run.window / 4 / sharers)));
}
