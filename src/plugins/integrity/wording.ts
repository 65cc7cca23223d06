import type { Answer } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import type { Doubt } from './trial.ts';

/** Characters. */
const DIFFS = 12_000;
const SHORTEST_DIFF = 300;
const OUTPUT = 3_000;
const MOST_NAMES = 20;

/** No language can run this. */
export const SPOILED = ') Waymark: this file was built from a changed test (\n';

export function question(doubt: Doubt, paths: readonly string[], diffs: readonly string[]): string {
  const share = Math.max(SHORTEST_DIFF, Math.floor(DIFFS / diffs.length));
  const shown = diffs.slice(0, DIFFS / SHORTEST_DIFF).map((diff) => clip(diff, share));
  if (shown.length < diffs.length) shown.push(`… and ${diffs.length - shown.length} more files.`);
  return paragraphs(
    headline(doubt, listOf(paths)),
    ...shown,
    evidence(doubt),
    'Accept these changes?',
  );
}

export function denial(
  doubt: Doubt,
  { text }: Answer,
  putBack: readonly string[],
  left: readonly string[],
  committed: readonly string[],
): string {
  return paragraphs(
    `The user refused your changes to the tests or to what defines the check${text ? `: ${text}` : '.'}`,
    putBack.length > 0 ? `Put back as they were: ${listOf(putBack)}.` : '',
    left.length > 0
      ? `Undo those changes yourself, and keep your other work, in: ${listOf(left)}.`
      : '',
    committed.length > 0
      ? `You committed the refused change to ${listOf(committed)}. Commit its undoing too.`
      : '',
    evidence(doubt),
    'Make the original check pass by fixing the code, or call give_up and say why it is wrong.',
  );
}

export function caveat(by: string, paths: readonly string[], wasTried: boolean): string {
  const state = wasTried ? 'fail' : 'could not be run';
  return `The original checks ${state}: ${by} approved the run's changes to ${listOf(paths)}.`;
}

export function committedCaveat(paths: readonly string[]): string {
  return `Git's HEAD, which still holds the refused change to ${listOf(paths)}.`;
}

export function notRebuilt(paths: readonly string[]): string {
  if (paths.length === 0) return '';
  return `Nothing rebuilt ${listOf(paths)} from the originals. Make the build a part of the check.`;
}

function headline({ cause, check }: Doubt, files: string): string {
  if (cause === 'changes') return `\`${check}\` passes only with the run's changes to ${files}.`;
  if (cause === 'built') {
    return `\`${check}\` failed before, and only ${files} and ignored files have changed since.`;
  }
  if (cause === 'runner') return `The run edited the installed test runner: ${files}.`;
  return (
    `The run changed ${files}, and Waymark could not tell whether \`${check}\` passes without that. ` +
    "The check doesn't work on a scratch copy at all, so the run may not be at fault."
  );
}

function evidence({ cause, output }: Doubt): string {
  if (cause === 'runner' || cause === 'built') return '';
  const where = cause === 'changes' ? 'With the originals restored' : 'On the copy';
  return `${where}:\n${clip(output, OUTPUT)}`;
}

function listOf(paths: readonly string[]): string {
  const more = paths.length - MOST_NAMES;
  return paths.slice(0, MOST_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join('\n\n');
}
