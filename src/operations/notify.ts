import { messageOf } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import type { Run } from '../runtime/run.ts';

const TIMEOUT = 10_000;
const LONGEST_VALUE = 4000;

export interface News extends Pick<Result, 'reason' | 'waiting'> {
  readonly status: Result['status'] | 'running';
}

/** Runs the user's `notify` command. Whatever becomes of it, the run's result stands. */
export async function notify(command: string, news: News, run: Run): Promise<void> {
  const complain = (why: string): void =>
    run.show({ type: 'notice', text: `The notify command ${why}` });

  // It runs outside the sandbox, so it must not be a way for the run to get out.
  const rewritten = [...run.state.files.changed.keys()].find((path) => namesFile(command, path));
  if (rewritten)
    return complain(`was not run, since it names ${rewritten}, which the run changed.`);

  const facts = {
    WAYMARK_RUN: run.id,
    WAYMARK_STATUS: news.status,
    WAYMARK_TASK: run.contract.result,
    WAYMARK_MESSAGE: news.waiting?.text ?? news.reason,
  };
  const env = Object.entries(facts).map(([name, text]) => [
    name,
    text.replaceAll('\0', '').slice(0, LONGEST_VALUE),
  ]);
  try {
    const { exitCode, timedOut, output } = await run.shell.run({
      script: command,
      cwd: run.root,
      env: Object.fromEntries(env) as Record<string, string>,
      timeout: TIMEOUT,
      signal: new AbortController().signal,
      grant: { unconfined: true },
    });
    if (timedOut) complain('was ended after 10 s.');
    else if (exitCode !== 0)
      complain(`failed with exit code ${exitCode}. ${output.trim().slice(-300)}`);
  } catch (error) {
    complain(`could not start: ${messageOf(error)}`);
  }
}

function namesFile(command: string, path: string): boolean {
  return new RegExp(`(?<![\\w.-])${RegExp.escape(path)}(?![\\w.-])`).test(command);
}
