import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { outputsFolder } from '../compose.ts';
import { messageOf } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import { pointOf, standDown, tellModel, undoneNote } from '../core/rewind.ts';
import type { Conflict, Reversal } from '../core/undo-plan.ts';
import { type Caller, personOf } from './caller.ts';
import { type Append, atSite, stepOf } from './undo-site.ts';
import { type Site, type Survey, surveyUndo, type Unrestorable } from './undo-survey.ts';
import { warningsOf } from './undo-warnings.ts';

export interface UndoOptions {
  /** The last step whose changes stay. By default 0: none do. */
  readonly step?: number | string;
  readonly dryRun?: boolean;
  readonly skipConflicts?: boolean;
}

export interface UndoReport {
  readonly run: string;
  readonly step: number;
  /** `refused` and `planned` have changed nothing, and list what an undo would do. */
  readonly status: 'undone' | 'unchanged' | 'refused' | 'planned';
  readonly restored: readonly string[];
  readonly removed: readonly string[];
  readonly conflicts: readonly ConflictReport[];
  readonly unrestorable: readonly Unrestorable[];
  readonly warnings: readonly string[];
}

export interface ConflictReport extends Pick<Conflict, 'path' | 'why'> {
  /** Where the earlier version has been saved, to be merged by hand. */
  readonly copy?: string;
}

export function undoRun(name: string, options: UndoOptions, caller: Caller): Promise<UndoReport> {
  return atSite(name, caller, async (site, append) => {
    const step = stepOf(options.step ?? 0, site);
    const survey = await surveyUndo(site, step);
    if (options.dryRun) return reportOf('planned', site, survey, step);
    if (survey.conflicts.length > 0 && !options.skipConflicts)
      return reportOf('refused', site, survey, step);
    if (survey.reversals.length === 0) return reportOf('unchanged', site, survey, step);

    // Written first, so that a run that is undone halfway is already no longer `verified`.
    const paths = survey.reversals.map(({ path }) => path);
    const again = `waymark undo ${site.run}${step > 0 ? ` --step ${step}` : ''}`;
    await append([
      ...survey.recovery,
      ...standDown(site.state, 'the user undid the run', { step, by: personOf(caller) }),
      tellModel(site.state, [undoneNote(step, paths)]),
      stopped(`An undo was begun. To finish it: ${again}`),
    ]);
    const done = await putBack(site, survey, append);
    const isWhole = done.conflicts.length + done.unrestorable.length === 0;
    await append([stopped(`${isWhole ? 'Undone' : 'Partly undone'} to ${pointOf(step)}.`)]);
    return reportOf('undone', site, done, step);
  });
}

export function stopped(reason: string): Event {
  return { type: 'run.closed', status: 'stopped', reason };
}

/** Restores the files and journals that. Gives the survey as it came true. */
export async function putBack(
  { workspace }: Site,
  survey: Survey,
  append: Append,
): Promise<Survey> {
  const done: Reversal[] = [];
  const unrestorable = [...survey.unrestorable];
  // Removals first, since a file may have taken a folder's place, or the reverse.
  const inOrder = survey.reversals.toSorted((a, b) => Number(!b.after) - Number(!a.after));
  for (const reversal of inOrder) {
    try {
      if (reversal.isDue) await workspace.restore(reversal.path, reversal.after);
      done.push(reversal);
    } catch (error) {
      unrestorable.push({ path: reversal.path, reason: messageOf(error) });
    }
  }

  const paths = done.map(({ path }) => path);
  const tree = await workspace.snapshot(survey.tree, paths);
  // As changes by their own authors, they cancel out in the run's list of changed files.
  const records = (['run', 'check'] as const).map((by): Event => {
    const own = done.filter((reversal) => reversal.by === by);
    const changes = own.map(({ path, before, after }) => ({ path, before, after }));
    return { type: 'tree.recorded', tree, by, changes };
  });
  await append(records);
  return { ...survey, reversals: done, unrestorable };
}

export async function reportOf(
  status: UndoReport['status'],
  site: Site,
  survey: Survey,
  step: number,
): Promise<UndoReport> {
  const due = survey.reversals.filter(({ isDue }) => isDue);
  return {
    run: site.run,
    step,
    status,
    restored: due.filter(({ after }) => after).map(({ path }) => path),
    removed: due.filter(({ after }) => !after).map(({ path }) => path),
    conflicts:
      status === 'planned'
        ? survey.conflicts.map(({ path, why }) => ({ path, why }))
        : await withCopies(survey.conflicts, site),
    unrestorable: survey.unrestorable,
    warnings: warningsOf(site, survey, step),
  };
}

async function withCopies(conflicts: readonly Conflict[], site: Site): Promise<ConflictReport[]> {
  const folder = join(outputsFolder(site.home, site.run), 'earlier');
  rmSync(folder, { recursive: true, force: true });
  if (conflicts.length > 0) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const reports: ConflictReport[] = [];
  for (const { path, why, earlier } of conflicts) {
    try {
      if (earlier) await site.workspace.restore(path, earlier, folder);
      reports.push({ path, why, ...(earlier && { copy: join(folder, path) }) });
    } catch {
      reports.push({ path, why });
    }
  }
  return reports;
}
