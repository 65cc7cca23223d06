/** Runs an argument list through the run's shell, and so within its sandbox. */

import { randomUUID } from 'node:crypto';
import { type Ended, ToolError } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { textOf } from '../../machinery/disk.ts';
import type { Call, Page } from './contract.ts';
import { declared, timedOut, tooLarge } from './failures.ts';
import { badArgument, variableIn } from './template.ts';

/** Linux takes 128 KB in one argument. */
const LONGEST_WORD = 120_000;
const GAP = /\n\[\.\.\. \d+ bytes left out \.\.\.\]\n/;

export async function runProgram(words: readonly string[], call: Call): Promise<Page> {
  const { contract, env, run } = call;
  if (run.shell.name === 'powershell') {
    throw new ToolError('unsupported', "PowerShell can't pass arguments on unchanged.", {
      suggestion: 'Tell the user to install Git Bash, or to run Waymark in WSL 2.',
    });
  }
  if (words.some((word) => word.includes('\0') || Buffer.byteLength(word) > LONGEST_WORD))
    throw badArgument('arguments', 'A program takes no NUL byte, and at most 120 KB in one value.');

  const variables = words.map((word, index) => [`WAYMARK_WORD_${index}`, word] as const);
  const credentials = contract.credentials.map((name) => [name, variableIn(env, name)] as const);
  const divider = randomUUID();
  const ended = await run.shell.run({
    script: scriptFor(
      variables.map(([name]) => name),
      divider,
    ),
    env: Object.fromEntries([...variables, ...credentials]),
    cwd: run.cwd,
    readOnly: contract.permission === 'read-only',
    grant: run.grant,
    timeout: Math.max(1, call.deadline - Date.now()),
    signal: run.signal,
  });
  if (ended.timedOut) throw timedOut(contract);

  const whole = (ended.file && textOf(ended.file)) || ended.output;
  const [stdout = '', stderr = ''] = whole.split(`\n${divider}\n`);
  if (ended.exitCode !== 0) throw failureOf(ended, stdout, stderr, call);
  if (ended.file && GAP.test(stdout)) throw tooLarge('The output passes the limit of 4 MB.');
  return { text: stdout };
}

/**
 * The words come in variables, so the shell never reads one as its own text. It has one stream for
 * output, so stderr is held back and follows the divider.
 */
function scriptFor(variables: readonly string[], divider: string): string {
  return [
    `set -- ${variables.map((name) => `"$${name}"`).join(' ')}`,
    `unset ${variables.join(' ')}`,
    '{ errors=$(exec "$@" 2>&1 >&3 3>&-); code=$?; } 3>&1',
    `printf '\\n${divider}\\n%s\\n' "$errors"`,
    'exit $code',
  ].join('\n');
}

function failureOf(ended: Ended, stdout: string, stderr: string, { contract }: Call): ToolError {
  const said = [stderr.trim(), stdout.trim()].filter(Boolean).join('\n');
  const message = `Exit code ${ended.exitCode}.\n${clip(said, 8000)}`;
  const code = /^\s*([\p{L}\p{N}_-]+(\.\w+)*)/u.exec(stderr)?.[1] ?? '';
  return (
    declared(contract, [code, `${ended.exitCode}`], message) ??
    new ToolError('command_failed', message, {
      suggestion: 'Read the output, and check the arguments.',
    })
  );
}
