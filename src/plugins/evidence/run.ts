import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Finding, formatDuration, type RunContext, type RunEvidence } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { failingPart } from '../../machinery/failing-part.ts';
import { vet } from './vetting.ts';

const DEFAULT_TIMEOUT = 20 * 60_000;

/** Characters kept of what a passing check printed: enough for a runner's summary. */
const PASSING_TAIL = 600;

export async function checkRun(
  evidence: RunEvidence,
  run: RunContext,
  unvetted: readonly RunEvidence[],
): Promise<Finding> {
  const refusal = await vet(evidence, unvetted, run);
  if (refusal) return refusal;

  const { subject, timeout = DEFAULT_TIMEOUT } = evidence;
  const cwd = resolve(run.cwd, evidence.cwd ?? '.');
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    return { held: false, output: `The check's folder, ${cwd}, does not exist.` };
  }

  run.show({ type: 'checking', subject });
  const { exitCode, timedOut, output, file } = await run.shell.run({
    script: subject,
    cwd,
    isCheck: true,
    timeout,
    signal: run.signal,
    onOutput: (text) => run.show({ type: 'output', text }),
  });
  if (exitCode === 0 && !timedOut) return { held: true, exitCode, output: lastLines(output) };

  const part = failingPart(file ? readLog(file, output) : output);
  const ending = timedOut ? `\nThe check timed out after ${formatDuration(timeout)}.` : '';
  return { held: false, exitCode, output: (part + ending).trim(), log: file };
}

/** The failure may be in the middle, which the head and tail leave out. */
function readLog(file: string, headAndTail: string): string {
  try {
    return readUserText(file);
  } catch {
    return headAndTail;
  }
}

function lastLines(output: string): string {
  const text = output.trim();
  if (text.length <= PASSING_TAIL) return text;
  const tail = text.slice(-PASSING_TAIL);
  return `…\n${tail.slice(tail.indexOf('\n') + 1)}`;
}
