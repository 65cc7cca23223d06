/** How a run's end is put to a person. */

import type { Status, Wait } from '../../core/events.ts';
import { count, describeUsage } from '../../core/limits.ts';
import type { ChangedFile, EvidenceResult, Result } from '../../core/result.ts';
import { failingPart } from '../../machinery/failing-part.ts';
import { type Colour, harmless, type Paint } from './output.ts';
import { oneLine } from './status-line.ts';

export { describeCost, describeUsage } from '../../core/limits.ts';

type Ending = Omit<Result, 'type' | 'status'> & { readonly status: Status | 'running' };

const COLOURS: Readonly<Record<Ending['status'], Colour>> = {
  verified: 'green',
  answered: 'yellow',
  waiting: 'yellow',
  running: 'yellow',
  cancelled: 'yellow',
  stopped: 'red',
  failed: 'red',
};

const MOST_FILES = 10;
/** Characters. */
const LONGEST_EXCERPT = 900;

/** The model's answer, with the verdict under it. */
export function describeEnding(ending: Ending, paint: Paint, how?: 'brief'): string {
  const { run, answer, steps, usage } = ending;
  const lines = [
    ...(answer === '' ? [] : [harmless(answer), '']),
    describeStatus(ending, paint),
    ...(how === 'brief' ? [] : describeDetails(ending, paint)),
    paint('dim', `  run ${run} · ${count(steps, 'step')} · ${describeUsage(usage)}`),
    ...describeProposals(ending),
    ...nextSteps(ending),
  ];
  return lines.join('\n');
}

export function describeStatus(
  { status, reason }: Pick<Ending, 'status' | 'reason'>,
  paint: Paint,
): string {
  const word = status === 'answered' ? 'answered (unverified)' : status;
  return `${paint(COLOURS[status], word)}: ${harmless(reason)}`;
}

export function describeDetails(
  { evidence, files, status, caveats }: Pick<Ending, 'evidence' | 'files' | 'status' | 'caveats'>,
  paint: Paint,
): string[] {
  // An old failure's output would only bury the question.
  const shown =
    status === 'waiting' ? evidence.map((one) => ({ ...one, output: undefined })) : evidence;
  return [
    ...shown.flatMap((one) => describeEvidence(one, paint)),
    ...describeFiles(files, status),
    ...caveats.map((text) => `  ${paint('yellow', '!')} ${harmless(text)}`),
  ];
}

export function describeEvidence(evidence: EvidenceResult, paint: Paint): string[] {
  const { held, checked, citations = [] } = evidence;
  const name = oneLine(nameOf(evidence), 200);
  if (!checked) return [`  - ${name}: not checked`];

  const mark = held ? paint('green', '✓') : paint('red', '✗');
  const details = held
    ? citations.map(({ file, line, quote }) => oneLine(`${file}:${line} "${quote}"`))
    : excerpt(evidence);
  return [
    `  ${mark} ${name}: ${history(evidence)}`,
    ...details.map((line) => `      ${paint('dim', line)}`),
  ];
}

export function nameOf({ kind, subject }: EvidenceResult): string {
  return kind === 'run' ? subject : `${kind} ${subject}`;
}

export function history({ kind, held, heldBefore, judge }: EvidenceResult): string {
  if (judge === 'person') return held ? 'approved by a person' : 'denied by a person';
  if (judge === 'model')
    return held ? "holds, in a model's opinion" : "fails, in a model's opinion";
  if (kind !== 'run') return held ? 'holds' : 'does not hold';
  if (heldBefore === undefined) return held ? 'passes' : 'fails';
  if (held) return heldBefore ? 'passed already' : 'failed before, passes now';
  return heldBefore ? 'passed before, fails now' : 'failed before, still fails';
}

function excerpt({ output = '', log }: EvidenceResult): string[] {
  // The frames of the runner itself tell a person nothing.
  const telling = output
    .split('\n')
    .filter((line) => line.trim() !== '' && !/^\s+at .*\bnode:/.test(line));
  const part = harmless(failingPart(telling.join('\n'), LONGEST_EXCERPT));
  return [...(part === '' ? [] : part.split('\n')), ...(log ? [`More is in ${log}`] : [])];
}

function describeFiles(files: readonly ChangedFile[], status: Ending['status']): string[] {
  if (files.length === 0) return status === 'stopped' ? ['  The model changed no file.'] : [];
  const names = files.map(({ path, change }) =>
    change === 'changed' ? path : `${path} (${change})`,
  );
  return [`  changed: ${someOf(names)}`];
}

export function someOf(names: readonly string[]): string {
  const more = names.length > MOST_FILES ? `, and ${names.length - MOST_FILES} more` : '';
  return (
    names
      .slice(0, MOST_FILES)
      .map((name) => oneLine(name))
      .join(', ') + more
  );
}

/** In full, since accepting one lets it run. */
function describeProposals({ run, proposed }: Ending): string[] {
  if (proposed.length === 0) return [];
  const checks = proposed.map((command) => `The model proposes the check: ${harmless(command)}`);
  return ['', ...checks, `To accept and run it: waymark resume ${run} --accept`];
}

function nextSteps({ run, status, reason, waiting }: Ending): string[] {
  if (waiting) return ['', ...describeWait(waiting, run)];
  if (reason.startsWith('The time limit'))
    return ['', `To go on: waymark resume ${run} [--max-time LONGER]`];
  const isResumable = status === 'stopped' || status === 'failed' || status === 'cancelled';
  return isResumable ? ['', `To go on: waymark resume ${run} ["what to do differently"]`] : [];
}

function describeWait({ id, kind, text, options, startsWork }: Wait, run: string): string[] {
  // With the wait's id, a command that is run twice can't approve what comes next.
  const resume = `waymark resume ${run} --wait ${id}`;
  const commands =
    kind === 'question'
      ? [`To answer: ${resume} --answer "…"`]
      : [`To approve: ${resume} --approve`, `To deny:    ${resume} --deny "the reason"`];
  return [
    harmless(text),
    ...options.map((option) => `  - ${oneLine(option, 200)}`),
    '',
    ...commands,
    ...(startsWork ? [`To approve without starting: ${resume} --approve --no-start`] : []),
  ];
}
