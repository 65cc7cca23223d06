/** How a run's end is put to a person. */

import type { Status, Wait } from '../../core/events.ts';
import { count } from '../../core/limits.ts';
import type { Usage } from '../../core/messages.ts';
import type { ChangedFile, EvidenceResult, Result } from '../../core/result.ts';
import { type Colour, harmless, type Paint } from './output.ts';
import { oneLine } from './status-line.ts';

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
const MOST_OUTPUT_LINES = 12;

/** The model's answer, with the verdict under it. */
export function describeEnding(ending: Ending, paint: Paint): string {
  const { run, status, reason, answer, evidence, files, steps, usage } = ending;
  const word = status === 'answered' ? 'answered (unverified)' : status;
  const lines = [
    ...(answer === '' ? [] : [harmless(answer), '']),
    `${paint(COLOURS[status], word)}: ${harmless(reason)}`,
    ...evidence.flatMap((one) => describeEvidence(one, paint)),
    ...describeFiles(files, status),
    paint('dim', `  run ${run} · ${count(steps, 'step')} · ${describeUsage(usage)}`),
    ...nextSteps(ending),
  ];
  return lines.join('\n');
}

export function describeEvidence(evidence: EvidenceResult, paint: Paint): string[] {
  const { kind, subject, held, checked, output, citations = [] } = evidence;
  const name = oneLine(kind === 'run' ? subject : `${kind} ${subject}`, 200);
  if (!checked) return [`  - ${name}: not checked`];

  const mark = held ? paint('green', '✓') : paint('red', '✗');
  const details = held
    ? citations.map(({ file, line, quote }) => oneLine(`${file}:${line} "${quote}"`))
    : excerpt(output ?? '');
  return [
    `  ${mark} ${name}: ${history(evidence)}`,
    ...details.map((line) => `      ${paint('dim', line)}`),
  ];
}

function history({ kind, held, heldBefore, judge }: EvidenceResult): string {
  if (judge === 'person') return held ? 'approved by a person' : 'denied by a person';
  if (judge === 'model')
    return held ? "holds, in a model's opinion" : "fails, in a model's opinion";
  if (kind !== 'run') return held ? 'holds' : 'does not hold';
  if (heldBefore === undefined) return held ? 'passes' : 'fails';
  if (held) return heldBefore ? 'passed already' : 'failed before, passes now';
  return heldBefore ? 'passed before, fails now' : 'failed before, still fails';
}

function excerpt(output: string): string[] {
  const lines = harmless(output)
    .split('\n')
    .filter((line) => line.trim() !== '');
  return lines.length > MOST_OUTPUT_LINES ? ['…', ...lines.slice(-MOST_OUTPUT_LINES)] : lines;
}

function describeFiles(files: readonly ChangedFile[], status: Ending['status']): string[] {
  if (files.length === 0) return status === 'stopped' ? ['  No file was changed.'] : [];
  const names = files
    .slice(0, MOST_FILES)
    .map(({ path, change }) => oneLine(change === 'changed' ? path : `${path} (${change})`));
  const more = files.length > MOST_FILES ? `, and ${files.length - MOST_FILES} more` : '';
  return [`  changed: ${names.join(', ')}${more}`];
}

export function describeUsage({ input, cached, output, cost }: Usage): string {
  const share = cached > 0 ? ` (${Math.round((100 * cached) / input)}% cached)` : '';
  return `${input} tokens in${share}, ${output} out · ${describeCost(cost)}`;
}

export function describeCost(cost: number | null): string {
  if (cost === null) return 'cost unknown';
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}

function nextSteps({ run, status, waiting }: Ending): string[] {
  if (waiting) return ['', ...describeWait(waiting, run)];
  const isResumable = status === 'stopped' || status === 'failed' || status === 'cancelled';
  return isResumable ? ['', `To go on: waymark resume ${run} ["what to do differently"]`] : [];
}

function describeWait({ kind, text, options }: Wait, run: string): string[] {
  const commands =
    kind === 'question'
      ? [`To answer: waymark resume ${run} --answer "…"`]
      : [
          `To approve: waymark resume ${run} --approve`,
          `To deny:    waymark resume ${run} --deny "the reason"`,
        ];
  return [
    harmless(text),
    ...options.map((option) => `  - ${oneLine(option, 200)}`),
    '',
    ...commands,
  ];
}
