import { ToolError } from '../../core/errors.ts';
import type { Command } from '../../core/ports.ts';
import { statOf } from '../../machinery/disk.ts';
import type { Environment, Launch, ShellOptions } from './options.ts';
import type { Program } from './program.ts';

/** Linux takes 128 KB in one argument. A longer script goes in on standard input. */
const LONGEST_ARGUMENT = 64 * 1024;

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  AWS_PAGER: '',
  EDITOR: 'false',
  VISUAL: 'false',
  // Git then keeps the message or plan that it proposed, so `rebase --continue` goes on.
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  PIP_NO_INPUT: '1',
  // A blocked look for updates would pass for the cause of any failure.
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  // Keeps Python's two streams in order, and its output where a time limit ends it.
  PYTHONUNBUFFERED: '1',
  // Python's cache goes by size and whole seconds, so a check could run the code from before an edit.
  PYTHONDONTWRITEBYTECODE: '1',
  FORCE_COLOR: undefined,
};

const POWERSHELL_READER = [
  '[Console]::OutputEncoding = [Text.UTF8Encoding]::new()',
  "$ProgressPreference = 'SilentlyContinue'",
  '$bytes = [Convert]::FromBase64String([Console]::In.ReadToEnd())',
  'Invoke-Expression ([Text.Encoding]::UTF8.GetString($bytes))',
].join('; ');
const POWERSHELL_EXIT = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }';

export interface Invocation {
  readonly argv: Launch['argv'];
  /** What the shell reads before its input is closed. */
  readonly input?: string;
}

export function invocationOf({ name, path }: Program, script: string): Invocation {
  if (name === 'powershell') {
    const input = Buffer.from(`${script}\n${POWERSHELL_EXIT}`).toString('base64');
    return { argv: [path, '-NoProfile', '-NonInteractive', '-Command', POWERSHELL_READER], input };
  }
  // Without --norc, bash reads ~/.bashrc when it believes that ssh started it.
  const flags = name === 'bash' ? ['--norc', '-c'] : ['-c'];
  // Git Bash takes backslashes and quotes in its arguments apart by rules of its own.
  if (process.platform === 'win32' || Buffer.byteLength(script) > LONGEST_ARGUMENT) {
    return { argv: [path, ...flags, 'eval "$(cat)" </dev/null 2>&1', name], input: script };
  }
  return { argv: [path, ...flags, '--', script, name] };
}

/** Waymark's own variables, less the secrets that were not granted. */
export function environmentOf({ env, granted, secrets }: ShellOptions): Environment {
  const allowed = Object.entries(env).filter(
    ([name]) => granted.includes(name) || !secrets.isSecret(name),
  );
  return { ...Object.fromEntries(allowed), ...UNATTENDED };
}

export function assertRunnable({
  script,
  cwd,
  env = {},
}: Pick<Command, 'script' | 'cwd' | 'env'>): void {
  if (script.includes('\0')) {
    throw new ToolError('invalid_command', 'The command holds a NUL byte, which no shell takes.', {
      suggestion: "Remove it, or write it as printf '\\0'.",
    });
  }
  for (const [name, value] of Object.entries(env)) {
    if (!value.includes('\0')) continue;
    throw new ToolError('invalid_command', `The variable ${name} holds a NUL byte.`, {
      suggestion: 'Remove it, or pass the value in a file.',
    });
  }
  if (!statOf(cwd)?.isDirectory()) {
    throw new ToolError(
      'not_found',
      `The command can't start in ${cwd}: there is no such folder.`,
      {
        suggestion: 'Create the folder, or run the command in another one.',
        where: cwd,
      },
    );
  }
}
