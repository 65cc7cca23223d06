import { cpSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { outputsFolder } from '../compose.ts';
import type { Entry, Event } from '../core/events.ts';
import { fileHistoryOf } from '../core/file-history.ts';
import {
  differingNote,
  entriesUpTo,
  LATER_EFFECTS_NOTE,
  movedOutputsNote,
  standDown,
  tellModel,
} from '../core/rewind.ts';
import type { State } from '../core/state.ts';
import { fromWaymark } from '../core/wording.ts';
import { Log } from '../runtime/log.ts';
import { amend, setupOf } from '../settings/contract.ts';
import type { TaskOptions } from '../settings/options.ts';
import type { Caller } from './caller.ts';
import { newRunId } from './run-id.ts';
import { putBack, reportOf, stopped, type UndoReport } from './undo.ts';
import { appender, atSite, stepOf } from './undo-site.ts';
import { type Site, type Survey, surveyUndo, unrecordedChanges } from './undo-survey.ts';
import { changingCallsAfter } from './undo-warnings.ts';

export interface ForkOptions {
  /** The last step that the branch keeps. By default, all. */
  readonly step?: number | string;
  readonly restore?: boolean;
  /** What the branch is about to be resumed with. If that is bad, no branch is made. */
  readonly resumeWith?: TaskOptions;
}

export interface ForkReport {
  /** Null where the files could not be restored, so that no branch was made. */
  readonly run: string | null;
  readonly from: string;
  readonly step: number;
  /** The files that are not as they were at that step. */
  readonly differing: readonly string[];
  readonly restore?: UndoReport;
}

/** Makes a stopped run with the first steps of another. The other's journal is only read. */
export function forkRun(name: string, options: ForkOptions, caller: Caller): Promise<ForkReport> {
  return atSite(name, caller, async (site, _append, store) => {
    const step = stepOf(options.step ?? site.state.steps, site);
    const kept = options.step === undefined ? site.entries : entriesUpTo(site.entries, step);
    const history = copyOf(kept);
    const { state } = new Log(history);
    setupOf(state.setup, options.resumeWith ?? {});
    amend(state.contract, options.resumeWith ?? {});

    const origin = { from: site.run, step };
    const survey = await surveyUndo(site, options.step === undefined ? step + 1 : step);
    if (options.restore && survey.conflicts.length > 0) {
      const restore = await reportOf('refused', site, survey, step);
      return { run: null, ...origin, differing: [], restore };
    }

    const run = newRunId();
    const opening = [
      ...(kept === site.entries ? survey.recovery : []),
      ...standDown(state, 'the run was forked first', origin),
      ...laterSnapshots(site.entries, kept.length),
      ...(kept === site.entries ? [] : survey.recovery),
      stopped(`Forked from run ${site.run} after step ${step}.`),
    ];
    const journal = await store.hold(run);
    try {
      await journal.append([...history, ...numbered(opening, history.length)]);
      const append = appender(journal, history.length + opening.length);
      const isRestoring = options.restore && survey.reversals.length > 0;
      const done = isRestoring ? await putBack(site, survey, append) : survey;
      const differing = await differingFiles(site, state, done, options);
      await append(notesFor(run, site, state, differing));

      const status = isRestoring ? 'undone' : 'unchanged';
      const restore = options.restore ? await reportOf(status, site, done, step) : undefined;
      return { run, ...origin, differing, restore };
    } finally {
      await journal.release();
    }
  });
}

/** Without the waits, since an approval holds for one run only. */
function copyOf(entries: readonly Entry[]): Entry[] {
  return entries
    .filter(({ event }) => event.type !== 'wait.opened' && event.type !== 'wait.answered')
    .map(({ at, event }, seq) => ({ seq, at: seq === 0 ? Date.now() : at, event }));
}

function numbered(events: readonly Event[], first: number): Entry[] {
  return events.map((event, index) => ({ seq: first + index, at: Date.now(), event }));
}

/**
 * The original's later edits are on the disk, so the branch answers for them: a test that was
 * weakened in a later step must not pass for the user's work. Not so where the author is in doubt.
 */
function laterSnapshots(entries: readonly Entry[], first: number): Event[] {
  const { edits } = fileHistoryOf(entries);
  const doubtful = new Set(edits.filter(({ spell }) => spell).map(({ seq }) => seq));
  return entries.slice(first).flatMap(({ seq, event }): Event[] => {
    if (event.type !== 'tree.recorded') return [];
    return [doubtful.has(seq) ? { ...event, by: 'outside', changes: [] } : event];
  });
}

/** The run's own later edits are known even where the step has no snapshot to compare with. */
async function differingFiles(
  { workspace }: Site,
  state: State,
  { reversals, conflicts, unrestorable }: Survey,
  { restore }: ForkOptions,
): Promise<string[]> {
  const found = await unrecordedChanges({ state, workspace });
  const standing = restore ? [] : reversals.filter(({ isDue }) => isDue);
  const all = [...(found?.changes ?? []), ...standing, ...conflicts, ...unrestorable];
  return [...new Set(all.map(({ path }) => path))].sort();
}

function notesFor(run: string, site: Site, state: State, differing: readonly string[]): Event[] {
  const hasGoneOn = changingCallsAfter(site.entries, state.steps).length > 0;
  const sentences = [...(hasGoneOn ? [LATER_EFFECTS_NOTE] : []), ...copyOutputs(site, run)];
  if (differing.length > 0) return [tellModel(state, [...sentences, differingNote(differing)])];
  if (sentences.length === 0) return [];
  return [{ type: 'note.added', topic: 'fork', text: fromWaymark(sentences.join('\n')) }];
}

/** A run may read only its own outputs. Gives what the model must be told of that. */
function copyOutputs({ home, run, entries }: Site, branch: string): string[] {
  const [from, to] = [outputsFolder(home, run), outputsFolder(home, branch)];
  const asStored = JSON.stringify(from).slice(1, -1);
  const isNamed = entries.some(({ event }) => JSON.stringify(event).includes(asStored));
  if (!isNamed || !existsSync(from)) return [];
  try {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    cpSync(from, to, { recursive: true, filter: isCopyable });
  } catch {
    // The model is told of a missing output when it reads it, as it is of a pruned one.
  }
  return [movedOutputsNote(from, to)];
}

function isCopyable(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isFile() || stats.isDirectory();
}
