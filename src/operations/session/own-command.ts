import { InputError } from '../../core/errors.ts';
import { clip } from '../../machinery/clip.ts';
import type { Environment } from '../../settings/places.ts';
import type { Conversation } from './conversation.ts';

/** Characters that go to the model. */
const LONGEST_OUTPUT = 16_000;
/** Milliseconds. The person is there to interrupt it. */
const PATIENCE = 24 * 60 * 60_000;

/** Runs `!script` with the person's rights, and keeps its output for their next message. */
export async function runOwnCommand(script: string, talk: Conversation): Promise<void> {
  if (script === '') throw new InputError('Give a command after the !, as in: !git status');
  const { caller, thread, front } = talk;
  const { signal } = talk.turns;
  await thread.withParts(caller, async (parts, { place }) => {
    let latest = '';
    const onOutput = (text: string): void => {
      latest = text;
      front.onProgress?.({ type: 'output', text });
    };
    const env = variablesOf(caller.env);
    const grant = { unconfined: true };
    const ended = await parts.shell
      .run({ script, cwd: place.cwd, env, timeout: PATIENCE, signal, onOutput, grant })
      .catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return undefined;
      });

    const output = parts.mask(ended?.output ?? latest).trimEnd();
    const report = (text: string): string =>
      [text, endingOf(ended?.exitCode)].filter(Boolean).join('\n') || '(no output)';
    front.tell(report(output));
    const heading = `The user ran this command themselves: ${parts.mask(script)}`;
    thread.attached.push(`${heading}\n${report(clip(output, LONGEST_OUTPUT))}`);
  });
}

function endingOf(exitCode: number | undefined): string {
  if (exitCode === undefined) return '[interrupted]';
  return exitCode === 0 ? '' : `[exit code ${exitCode}]`;
}

/** The secret ones too, which the model's commands don't get. */
function variablesOf(env: Environment): Record<string, string> {
  const set = Object.entries(env).filter(([, value]) => value !== undefined);
  return Object.fromEntries(set) as Record<string, string>;
}
