import type { Answer } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import type { Doubt } from './trial.ts';

/** Characters. */
const DIFFS = 12_000;
const SHORTEST_DIFF = 300;
const OUTPUT = 3_000;
const MOST_NAMES = 20;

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
): string {
  return paragraphs(
    `The user refused your changes to the tests or to what defines the check${text ? `: ${text}` : '.'}`,
    putBack.length > 0 ? `Put back as they were: ${listOf(putBack)}.` : '',
    left.length > 0
      ? `Undo those changes yourself, and keep your other work, in: ${listOf(left)}.`
      : '',
    evidence(doubt),
    'Make the original check pass by fixing the code, or call give_up and say why it is wrong.',
  );
}

export function caveat(by: string, paths: readonly string[], wasTried: boolean): string {
  const state = wasTried ? 'fail' : 'could not be run';
  return `The original checks ${state}: ${by} approved the run's changes to ${listOf(paths)}.`;
}

function headline({ cause, check }: Doubt, files: string): string {
  if (cause === 'changes') return `\`${check}\` passes only with the run's changes to ${files}.`;
  if (cause === 'runner') return `The run edited the installed test runner: ${files}.`;
  return (
    `The run changed ${files}, and Waymark could not tell whether \`${check}\` passes without that. ` +
    "The check doesn't work on a scratch copy at all, so the run may not be at fault."
  );
}

function evidence({ cause, output }: Doubt): string {
  if (cause === 'runner') return '';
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
