import { execFile } from 'node:child_process';
import { existsSync, type Stats, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { codeOf, ToolError } from '../core/errors.ts';
import { kindOf } from './encoding.ts';

const TIME_LIMIT_SECONDS = 30;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const NARROW = 'Search a smaller folder with path.';

const ALWAYS = [
  '--no-config',
  '--hidden',
  '--glob=!.git',
  // A pipeline's state repeats its input and answers, so its stages would find themselves.
  '--glob=!**/.agents/tasks/*/state.json',
  '--null',
  '--path-separator=/',
  '--color=never',
  // These would name files that the model may not read.
  '--no-messages',
  '--no-ignore-messages',
];

export interface Output {
  readonly bytes: Buffer;
  /** Whether some file or folder could not be opened. */
  readonly partial: boolean;
}

export const PARTIAL_NOTE = '[Some files or folders could not be opened.]';

let binary: string | undefined;

/** The wrapper package is an ES module that only looks this path up, which is quicker done here. */
function findBinary(): string {
  const name = process.platform === 'win32' ? 'rg.exe' : 'rg';
  try {
    const wrapper = createRequire(import.meta.url).resolve('@vscode/ripgrep');
    const platform = `@vscode/ripgrep-${process.platform}-${process.arch}`;
    return createRequire(wrapper).resolve(`${platform}/bin/${name}`);
  } catch {
    return name;
  }
}

/** Runs ripgrep in `folder`. Each path in its output is followed by a NUL. */
export function ripgrep(
  args: readonly string[],
  folder: string,
  signal: AbortSignal,
  seconds = TIME_LIMIT_SECONDS,
): Promise<Output> {
  const program = (binary ??= findBinary());
  // Inside a repository, this flag would also bring in .gitignore files from above its root.
  const ignoring = isInRepository(folder) ? [] : ['--no-require-git'];
  const options = {
    cwd: folder,
    signal,
    encoding: 'buffer',
    timeout: seconds * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  } as const;

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    execFile(program, [...ALWAYS, ...ignoring, ...args], options, (error, bytes, stderr) => {
      const complaint = stderr.toString().trim();
      const partial = error?.code === 2 && complaint === '';
      if (signal.aborted) reject(signal.reason);
      else if (!error || error.code === 1 || partial) resolve({ bytes, partial });
      else reject(explain(error, complaint, seconds));
    });
  });
}

function explain(error: Error & { killed?: boolean }, complaint: string, seconds: number): Error {
  if (codeOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
    return new ToolError('too_large', 'Too many files match.', { suggestion: NARROW });
  }
  if (error.killed) {
    return new ToolError('timeout', `The search took over ${seconds} s.`, { suggestion: NARROW });
  }
  if (complaint) {
    return new ToolError('invalid_pattern', complaint.slice(0, 600), {
      suggestion:
        'The pattern is a regex for one line. Put \\ before a literal ( [ { . * + ? or |.',
      where: 'pattern',
    });
  }
  return new ToolError('unavailable', `ripgrep did not run (${codeOf(error) ?? 'it crashed'}).`, {
    suggestion: 'Search with bash. The user can reinstall Waymark, or put rg on the PATH.',
  });
}

function isInRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return true;
  return folder !== dirname(folder) && isInRepository(dirname(folder));
}

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Refuses what is missing, and a pipe or device, on which ripgrep would wait. */
export function checkSearchable(path: string, name: string): Stats {
  const stats = statsOf(path);
  if (stats?.isFile() || stats?.isDirectory()) return stats;
  const advice = {
    suggestion: 'Give a file or folder that exists, or leave path out.',
    where: name,
  };
  if (stats) throw new ToolError('not_a_file', `${name} is ${kindOf(stats)}.`, advice);
  throw new ToolError('not_found', `${name} does not exist.`, advice);
}
