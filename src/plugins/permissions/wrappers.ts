/** Programs that run other commands, and what it is that they run. */

import { has, names, programOf, readArguments, table, valuesOf } from './arguments.ts';
import { isKnown, UNKNOWN } from './wildcards.ts';

export type Inner =
  | {
      readonly words: readonly string[];
      readonly assigns?: readonly string[];
      readonly cwd?: string;
    }
  | { readonly script: string };

interface Wrapper {
  /** The options that take a value. */
  readonly valued?: string;
  /** The number of operands before the command. */
  readonly skips?: number;
  /** The subcommand that does the running. */
  readonly verb?: string;
  /** The options that name the command's folder. */
  readonly folder?: string;
}

const WRAPPERS = table<Wrapper>({
  'command builtin nohup setsid busybox unbuffer chronic': {},
  exec: { valued: '-a' },
  env: { valued: '-u --unset -C --chdir -S --split-string -a --argv0 -P', folder: '-C --chdir' },
  'timeout gtimeout': { valued: '-s --signal -k --kill-after', skips: 1 },
  'nice ionice': { valued: '-n --adjustment -c --class' },
  stdbuf: { valued: '-i -o -e' },
  time: { valued: '-f --format -o --output' },
  'sudo doas pkexec': {
    valued: '-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t',
    folder: '-D --chdir',
  },
  'taskset chrt chroot': { skips: 1 },
  flock: { valued: '-w --timeout -E', skips: 1 },
  'strace ltrace': { valued: '-e -o -p -s' },
  'caffeinate xvfb-run cross-env corepack': {},
  'npx bunx pnpx uvx': { valued: '-p --package --from --with --python' },
  'uv poetry pipenv pdm hatch': { verb: 'run', valued: '--with --python -p --group --extra' },
  'npm pnpm yarn bundle': { verb: 'exec' },
});

/** These add nothing of their own to what they run. */
export const TRANSPARENT = new Set(
  names('command builtin exec env nohup timeout gtimeout nice stdbuf eval sh bash dash'),
);

const SHELLS = new Set(names('sh bash dash ash zsh ksh mksh fish csh tcsh'));
const INTERPRETERS = new Set(names('python node perl ruby php deno bun pwsh powershell'));
const FIND_ACTIONS = new Set(names('-exec -execdir -ok -okdir'));
const XARGS_VALUED = '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s -j';
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/\d+|\/proc\/self\/fd\/\d+)$/;

/** `input` is the text on the command's standard input, if it has any. */
export function innerOf(words: readonly string[], input: string | undefined): Inner[] {
  const program = programOf(words[0]);
  const rest = words.slice(1);
  if (SHELLS.has(program) || program === 'su') return ofShell(rest, input);
  switch (program) {
    case 'eval':
      return [{ script: (rest[0] === '--' ? rest.slice(1) : rest).join(' ') }];
    case 'watch':
      return [{ script: readArguments(rest, '-n --interval', 'leading').operands.join(' ') }];
    case 'trap':
      return readArguments(rest).operands.slice(0, -1).slice(0, 1).map(asScript);
    case 'alias':
      return rest.map((word) => ({ script: `${word.replace(/^[^=]*=?/, '')} ${UNKNOWN}` }));
    case 'source':
    case '.':
      return ofFile(rest[0], input);
    case 'xargs':
    case 'parallel':
      return ofXargs(rest);
    case 'find':
      return ofFind(rest);
    default:
      return ofWrapper(program, rest);
  }
}

/** Whether an interpreter takes its program from standard input, as in `curl URL | python`. */
export function interpretsInput([first, ...rest]: readonly string[]): boolean {
  if (!INTERPRETERS.has(programOf(first))) return false;
  const [file = '-'] = readArguments(rest, '', 'leading').operands;
  return STANDARD_INPUT.test(file) && !rest.some((word) => /^-[a-z]*[cmepr]./.test(word));
}

/** The folders that `find` starts from. */
export function startsOf(rest: readonly string[]): string[] {
  const words = rest.filter((word) => !/^-[HLP]$/.test(word));
  const end = words.findIndex((word) => /^[-(!]/.test(word));
  const starts = end < 0 ? words : words.slice(0, end);
  return starts.length > 0 ? starts : ['.'];
}

const asScript = (script: string): Inner => ({ script });

function ofShell(rest: readonly string[], input: string | undefined): Inner[] {
  const plain = rest.map((word) => word.replace(/^\+(?=[a-zA-Z]+$)/, '-'));
  const args = readArguments(plain, '-o -O --rcfile --init-file', 'leading');
  if (has(args, '-c --command')) return [{ script: args.operands[0] ?? UNKNOWN }];
  return ofFile(has(args, '-s') ? '-' : (args.operands[0] ?? '-'), input);
}

/** What a script file holds is not looked into. One that is made on the spot could hold anything. */
function ofFile(file: string | undefined, input: string | undefined): Inner[] {
  if (file === UNKNOWN) return [{ script: UNKNOWN }];
  return STANDARD_INPUT.test(file ?? '') && input !== undefined ? [{ script: input }] : [];
}

function ofXargs(rest: readonly string[]): Inner[] {
  const args = readArguments(rest, XARGS_VALUED, 'leading');
  if (args.operands.length === 0) return [];
  const [slot = '{}'] = valuesOf(args, '-I -J --replace');
  const words = args.operands.map((word) => word.replaceAll(slot, UNKNOWN));
  return [{ words: words.every(isKnown) ? [...words, UNKNOWN] : words }];
}

function ofFind(rest: readonly string[]): Inner[] {
  const found = `${startsOf(rest)[0]}/${UNKNOWN}`;
  return rest.flatMap((word, index) => {
    if (!FIND_ACTIONS.has(word)) return [];
    const tail = rest.slice(index + 1);
    const end = tail.findIndex((one) => one === ';' || one === '+');
    const words = end < 0 ? tail : tail.slice(0, end);
    return [{ words: words.map((one) => one.replaceAll('{}', () => found)) }];
  });
}

function ofWrapper(program: string, rest: readonly string[]): Inner[] {
  if (program === 'python' && rest[0] === '-m') return [{ words: rest.slice(1) }];
  const wrapper = WRAPPERS.get(program);
  if (!wrapper || (wrapper.verb && rest[0] !== wrapper.verb)) return [];
  const args = readArguments(wrapper.verb ? rest.slice(1) : rest, wrapper.valued, 'leading');
  if (program === 'command' && has(args, '-v -V')) return [];

  const operands = args.operands.slice(wrapper.skips ?? 0).filter((word, at) => at || word !== '-');
  const [split] = program === 'env' ? valuesOf(args, '-S --split-string') : [];
  if (split) return [{ script: [split, ...operands].join(' ') }];
  if (operands[0] === '-c') return operands.slice(1, 2).map(asScript);

  const start = operands.findIndex((word) => !/^[^=/]+=/.test(word));
  if (start < 0) return [];
  const [cwd] = valuesOf(args, wrapper.folder);
  return [{ words: operands.slice(start), assigns: operands.slice(0, start), cwd }];
}
