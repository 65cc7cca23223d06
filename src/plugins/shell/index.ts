import { readFileSync, statSync } from 'node:fs';
import { type CallContext, type Ended, type Plugin, ToolError } from '../../api.ts';
import { type Aftermath, trackAftermath } from './aftermath.ts';

const DEFAULT_TIMEOUT = 120;

/** Bytes. Of more output, the shell's file holds only the head and the tail. */
const LARGEST_WHOLE = 3_900_000;

interface Input {
  readonly command: string;
  readonly timeout?: number;
  readonly background?: boolean;
}

export const shell: Plugin = (host) => {
  const aftermath = trackAftermath(host);
  host.tool<Input>({
    name: 'bash',
    description: 'Run a command in a fresh shell, without input. Long output is cut.',
    input: {
      type: 'object',
      properties: {
        command: { type: 'string' },
        timeout: { type: 'number', description: `Seconds, default ${DEFAULT_TIMEOUT}` },
        background: {
          type: 'boolean',
          description: 'For servers: returns at once with a log file',
        },
        network: {
          type: 'array',
          items: { type: 'string' },
          description: 'Hosts or host:port to ask for',
        },
        unsandboxed: { type: 'boolean' },
      },
      required: ['command'],
    },
    permission: 'write',
    touches: ({ command }) => [{ kind: 'exec', target: command }],
    run: (input, context) => {
      if (input.command.trim() === '')
        throw invalid('command', 'The command is empty.', 'Give one.');
      return (input.background ? startJob : runCommand)(input, context, aftermath);
    },
  });
};

async function runCommand(
  input: Input,
  context: CallContext,
  aftermath: Aftermath,
): Promise<string> {
  const seconds = input.timeout ?? DEFAULT_TIMEOUT;
  if (seconds <= 0) {
    throw invalid('timeout', 'The timeout must be above 0.', 'Give seconds, or leave it out.');
  }
  let latest = '';
  const stopWatching = aftermath.watch(context, () => latest);
  const ended = await context.shell
    .run({
      script: input.command,
      cwd: context.cwd,
      timeout: seconds * 1000,
      signal: context.signal,
      grant: context.grant,
      onOutput: (text) => {
        latest = text;
        context.show({ type: 'output', text });
      },
    })
    .finally(stopWatching);
  if (input.command.includes('&') && context.shell.busy()) await aftermath.jobStarted(context);

  if (ended.timedOut) {
    const message = `Ended after ${seconds} s, with exit code ${ended.exitCode}.`;
    throw new ToolError('timeout', `${message}\n${outputOf(ended)}`, {
      suggestion: 'Give a larger timeout, or set background if it is meant to keep running.',
    });
  }
  if (ended.exitCode !== 0) {
    throw new ToolError('command_failed', `Exit code ${ended.exitCode}.\n${outputOf(ended)}`, {
      suggestion: 'Read the output before you run it again.',
    });
  }
  return context.uncut ? wholeOutputOf(ended) : outputOf(ended);
}

async function startJob(
  { command }: Input,
  context: CallContext,
  aftermath: Aftermath,
): Promise<string> {
  const { cwd, grant } = context;
  const { pid, file } = await context.shell.start({ script: command, cwd, grant });
  await aftermath.jobStarted(context);
  return `Started with pid ${pid}, until you kill it or the run ends. Its output goes to ${file}`;
}

function outputOf({ output, file }: Ended): string {
  if (file) return `${output.trimEnd()}\n[More of the output is in ${file}]`;
  return output.trim() === '' ? '(no output)' : output;
}

/** For a program, which must not take a part of the output for all of it. */
function wholeOutputOf({ output, file }: Ended): string {
  if (!file) return output;
  if (statSync(file).size < LARGEST_WHOLE) return readFileSync(file, 'utf8');
  throw new ToolError('too_large', 'The command succeeded, but printed too much to keep it all.', {
    suggestion: 'Send its output to a file, and read that.',
  });
}

function invalid(where: string, message: string, suggestion: string): ToolError {
  return new ToolError('invalid_arguments', message, { where, suggestion });
}
