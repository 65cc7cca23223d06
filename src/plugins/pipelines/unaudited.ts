/** Keeps the changes that no gate has looked at for cheating, so that the next gate does. */

import { codeOf } from '../../api.ts';
import type { Course } from './course.ts';
import type { Stage } from './format.ts';
import { gatesOf } from './orders.ts';

export async function noteChanges({ progress, run }: Course): Promise<void> {
  const { tree: previous } = progress;
  try {
    const tree = await run.workspace.snapshot(previous);
    progress.tree = tree;
    progress.origin ??= tree;
    const known = new Map(progress.unaudited.map((change) => [change.path, change]));
    for (const change of previous ? await run.workspace.diff(previous, tree) : []) {
      const { before } = known.get(change.path) ?? change;
      if (!change.path.startsWith('.agents/tasks/')) known.set(change.path, { ...change, before });
    }
    progress.unaudited = [...known.values()].filter(({ before, after }) => before !== after);
  } catch (error) {
    if (!['WORKSPACE_TOO_LARGE', 'SNAPSHOT_GONE'].includes(codeOf(error) ?? '')) throw error;
    await run.caveat('pipelines.audit', 'Changes to tests were not followed from stage to stage.');
  }
}

/**
 * What a passed stage added is an original from here on. What it altered stays in question, unless
 * it was audited against every check that is still to come.
 */
export async function noteAudit(stage: Stage, course: Course): Promise<void> {
  await noteChanges(course);
  const checksOf = (one: Stage): string[] =>
    gatesOf(one, course).flatMap(({ kind, subject }) => (kind === 'run' ? subject : []));
  const audited = checksOf(stage);
  const toCome = course.stages.filter((one) => course.isDue(one)).flatMap(checksOf);
  const isCleared = audited.length > 0 && toCome.every((check) => audited.includes(check));
  const { progress } = course;
  progress.unaudited = isCleared ? [] : progress.unaudited.filter(({ before }) => before);
}
