import { has, programOf, readArguments, valuesOf } from './arguments.ts';
import { onlyReads, readGit } from './git.ts';
import { FIND_EFFECTS, READ_ONLY, READ_ONLY_WITHOUT, TOOLCHAINS } from './programs.ts';
import type { Part } from './script.ts';
import { isKnown } from './wildcards.ts';
import { TRANSPARENT } from './wrappers.ts';

const SYSTEM_PROGRAM = /^((\/usr(\/local)?)?\/bin\/)?[^/\\]+$/;
/** Programs take their orders from upper-case variables, such as PATH. These few change only looks. */
const HARMLESS_VARIABLE = /^([a-z][a-z\d_]*|LANG|LC_\w+|TZ|NO_COLOR|COLUMNS)=/;
/** Scripts of sed that print lines or replace text. Its `w` and `e` write files and run commands. */
const SED_ADDRESS = String.raw`(\d+|\$|/[^/\\[\n]*/)`;
const SED_COMMAND = String.raw`(${SED_ADDRESS}(,${SED_ADDRESS})?)?([pdq=]|s/[^/\\[\n]*/[^/\\\n]*/[gip]*)`;
const PLAIN_SED = new RegExp(`^${SED_COMMAND}(; ?${SED_COMMAND})*$`);

export const DEVICES = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/;

/** Whether the part is known to change nothing. What it runs in turn is judged by itself. */
export function isReadOnly(part: Part, globs: ReadonlySet<string>): boolean {
  const { words, assigns, inputs, outputs } = part;
  const [first, ...rest] = words;
  if (!outputs.every((file) => DEVICES.test(file))) return false;
  if (inputs.some((file) => /^\/dev\/(tcp|udp)\//.test(file))) return false;
  if (!assigns.every((assign) => HARMLESS_VARIABLE.test(assign))) return false;
  if (first === undefined) return true;
  if (!SYSTEM_PROGRAM.test(first)) return false;

  const program = programOf(first);
  if (READ_ONLY.has(program)) return true;
  // `test -v` evaluates the index of an array, which can run a command.
  if (program === 'test' || program === '[') return isKnown(rest[0] ?? '') && !rest.includes('-v');
  if (part.wraps && program !== 'find') return isPlainWrapper(program, rest);
  // What a variable holds, or the name of a file, could be an option that writes.
  const couldBeOption = (word: string): boolean =>
    !isKnown(word) || (globs.has(word) && /^[-*?[]/.test(word));
  return !rest.some(couldBeOption) && readsWith(program, rest, part);
}

function isPlainWrapper(program: string, rest: readonly string[]): boolean {
  const loadsProfile = program.endsWith('sh') && rest[0] !== '-c';
  return (TRANSPARENT.has(program) && !loadsProfile) || program === 'xargs';
}

function readsWith(program: string, rest: readonly string[], part: Part): boolean {
  if (TOOLCHAINS.has(program) && rest.join(' ') === '--version') return true;
  const args = readArguments(rest);
  switch (program) {
    case 'git':
      return onlyReads(readGit(part));
    case 'find':
      return !rest.some((word) => FIND_EFFECTS.test(word));
    case 'sed':
      return isPlainSed(rest);
    case 'uniq':
    case 'xxd':
      return args.operands.length < 2;
    case 'date':
      return rest.every((word) => /^(\+|-u$|-I)/.test(word));
    case 'command':
      return has(args, '-v -V');
    case 'set':
      return rest.every((word) => /^([-+][euxo]+|pipefail)$/.test(word));
    default:
      return READ_ONLY_WITHOUT.has(program) && !has(args, READ_ONLY_WITHOUT.get(program));
  }
}

function isPlainSed(rest: readonly string[]): boolean {
  const args = readArguments(rest, '-e');
  const given = valuesOf(args, '-e');
  const scripts = given.length > 0 ? given : args.operands.slice(0, 1);
  return (
    args.options.every(([name]) => /^-[nEre]$/.test(name)) &&
    scripts.every((script) => PLAIN_SED.test(script))
  );
}
