/** Where each skill's evidence stands in a run: in the contract, waiting for something, or lost. */

import { statSync } from 'node:fs';
import type { RunContext, Touch } from '../../api.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import type { Skill } from './skill.ts';

/** The moment when the run began, and the skills that had evidence then. */
export type Outset = { readonly at: number; readonly paths: readonly string[] };

/** What a loaded skill's evidence waits for before it joins the contract. */
export type Want = 'trust' | 'file' | 'nothing';

export const OUTSET = 'skills.outset';
export const CHANGED = 'its files changed after this run began';

export function topicOf(path: string): string {
  return `skills.evidence ${path}`;
}

/** Undefined where the skill was never loaded. */
export function awaitedBy(path: string, run: RunContext): Want | undefined {
  return run.recall(topicOf(path)) as Want | undefined;
}

/** To call a skill by name is to ask for its file, anew. */
export function orderFile({ path }: Skill, run: RunContext): Promise<void> {
  return run.record(`skills.ordered ${path}`, Date.now());
}

/** The file tools leave a file alone, and so its time, when its text stays the same. */
export async function noteWrites(
  skills: readonly Skill[],
  touches: readonly Touch[],
  run: RunContext,
): Promise<void> {
  for (const { kind, target } of touches) {
    if (kind === 'write' && skills.some((skill) => fileOf(skill, run) === target)) {
      await run.record(`skills.wrote ${target}`, Date.now());
    }
  }
}

/** A skill that makes a file may also be loaded just to answer a question. */
export function isDue(skill: Skill, run: RunContext): boolean {
  return !skill.makes || orderedAt(skill, run) !== undefined || hasMade(skill, run);
}

/** Why the claim fails, where the skill's evidence would hold for an earlier run's file. */
export function objectionToOldFile(skill: Skill, run: RunContext): string | undefined {
  if (!skill.makes || orderedAt(skill, run) === undefined || hasMade(skill, run)) return undefined;
  return `Not done: you have not written ${skill.makes} since /${skill.name} was called. Write it anew, or call give_up.`;
}

/** Names the evidence that never joined, where the verdict could be taken to cover it. */
export async function noteAbsent(skills: readonly Skill[], run: RunContext): Promise<void> {
  const { at = 0, paths = [] } = outsetOf(run) ?? {};
  const byPath = new Map(skills.map((skill) => [skill.path, skill]));
  const isChecked = run.contract.evidence.length + run.dueChecks().length > 0;
  for (const path of paths) {
    const [skill, awaited] = [byPath.get(path), awaitedBy(path, run)];
    if (awaited === 'nothing') continue;
    const what = `The evidence of ${displayPath(run.cwd, path)}`;
    if (!skill || (run.epoch > 0 && timeOf(path, 'ctimeMs') > at)) {
      await run.caveat(topicOf(path), leftOut(what, CHANGED));
    } else if (awaited === 'file' && isChecked) {
      await run.caveat(topicOf(path), leftOut(what, `the run did not write ${skill.makes}`));
    }
  }
}

function orderedAt({ path }: Skill, run: RunContext): number | undefined {
  return run.recall(`skills.ordered ${path}`) as number | undefined;
}

function fileOf({ makes }: Skill, run: RunContext): string | undefined {
  return makes && resolvePath(run.cwd, makes);
}

/** Goes by the time, which also shows a file that git ignores. */
function hasMade(skill: Skill, run: RunContext): boolean {
  const file = fileOf(skill, run);
  if (!file || run.epoch === 0) return false;
  const since = orderedAt(skill, run) ?? outsetOf(run)?.at ?? Infinity;
  const time = Math.max(timeOf(file, 'mtimeMs'), Number(run.recall(`skills.wrote ${file}`) ?? 0));
  return time >= since && time !== Infinity;
}

/** Infinity for a file that is gone. */
function timeOf(path: string, which: 'ctimeMs' | 'mtimeMs'): number {
  try {
    return statSync(path)[which];
  } catch {
    return Infinity;
  }
}

export function outsetOf(run: RunContext): Outset | undefined {
  return run.recall(OUTSET) as Outset | undefined;
}

export function leftOut(what: string, why: string): string {
  return `${what} was left out: ${why.replace(/\.$/, '')}.`;
}
