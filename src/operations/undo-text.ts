/** How an undo and a fork are put to a person. */

import { count } from '../core/limits.ts';
import { pointOf } from '../core/rewind.ts';
import { harmless } from '../machinery/terminal-text.ts';
import type { ForkReport } from './fork.ts';
import type { ConflictReport, UndoReport } from './undo.ts';

const MOST_FILES = 50;

const CONFLICTS: Readonly<Record<ConflictReport['why'], string>> = {
  edited_since: 'edited since the run changed it',
  edited_between: "edited by someone else between the run's changes",
  author_unknown: "the run was killed, and it can't be told who changed this",
  in_the_way: 'other files are in its place',
};

export function describeFork({ run, from, step, differing, restore }: ForkReport): string {
  const lines = [
    run === null ? 'No run was made.' : `Run ${run} is a fork of ${from} after step ${step}.`,
  ];
  if (restore?.status === 'refused') lines.push(describeUndo(restore));
  else if (restore) lines.push(...describeUndo(restore).split('\n').slice(1));
  if (differing.length > 0) {
    lines.push(`The model is told of ${count(differing.length, 'file')} changed since that step.`);
  }
  return lines.join('\n');
}

export function describeUndo(report: UndoReport): string {
  const { run, step, status, restored, removed, conflicts, unrestorable, warnings } = report;
  const isRefused = status === 'refused';
  const theRest = `waymark undo ${run}${step > 0 ? ` --step ${step}` : ''} --skip-conflicts`;
  const lines = [
    headline(report),
    ...(isRefused ? [] : fileLines(status === 'planned' ? 'restore ' : 'restored', restored)),
    ...(isRefused ? [] : fileLines(status === 'planned' ? 'remove  ' : 'removed ', removed)),
    ...conflicts.flatMap(({ path, why, copy }) => [
      `  conflict ${path}: ${CONFLICTS[why]}`,
      ...(copy ? [`           its earlier version: ${copy}`] : []),
    ]),
    ...unrestorable.map(({ path, reason }) => `  can't restore ${path}: ${reason}`),
    ...warnings,
    ...(isRefused ? [`To leave these files and undo the rest: ${theRest}`] : []),
  ];
  return lines.map((line) => harmless(line).replaceAll('\n', '\\n')).join('\n');
}

function headline({ run, step, status, conflicts, unrestorable }: UndoReport): string {
  const isWhole = conflicts.length + unrestorable.length === 0;
  switch (status) {
    case 'undone':
      return `Run ${run} is ${isWhole ? '' : 'partly '}undone to ${pointOf(step)}.`;
    case 'planned':
      return `Nothing was changed. An undo of run ${run} to ${pointOf(step)} would come to this:`;
    case 'refused':
      return `Nothing was changed, because of ${count(conflicts.length, 'conflict')}:`;
    case 'unchanged':
      return isWhole
        ? `Run ${run} has nothing to undo after ${pointOf(step)}.`
        : 'Nothing was changed.';
  }
}

function fileLines(verb: string, paths: readonly string[]): string[] {
  const more = paths.length > MOST_FILES ? [`${paths.length - MOST_FILES} more`] : [];
  return [...paths.slice(0, MOST_FILES), ...more].map((path) => `  ${verb} ${path}`);
}
