/** Brings a skill's evidence into the contract, unless the run had a hand in it. */

import { dirname, join } from 'node:path';
import { type Evidence, InputError, type RunContext } from '../../api.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import { type Entry, entriesOf, folderOf, inCommand, inText, MOST_ENTRIES } from './folder.ts';
import type { Skill } from './skill.ts';

/** The moment when the run began, and the skills that had evidence then. */
export type Outset = { readonly at: number; readonly paths: readonly string[] };

export interface Standing {
  readonly isTrusted: boolean;
  /** Absent where the run began with no skills. */
  readonly outset?: Outset;
}

export const UNTRUSTED =
  'the project is not trusted. Read it, then run `waymark trust` or pass --trust';

export async function adoptEvidence(
  skill: Skill,
  standing: Standing,
  run: RunContext,
): Promise<void> {
  const by = `the ${skill.kind} ${skill.name}`;
  if (skill.badEvidence) return leaveOut(`The evidence of ${by}`, skill.badEvidence, run);
  if (!skill.evidence) return;

  const folder = folderOf(skill);
  // Hidden and compiled files count too, since a script may load them.
  const entries = entriesOf(dirname(skill.path), (name) => name === '.git');
  // Before anything has run, only a person can have changed a file.
  const doubt = run.epoch > 0 && doubtAbout(skill, entries, standing.outset);
  if (doubt) return leaveOut(`The evidence of ${by}`, doubt, run);

  const accepted: Evidence[] = [];
  for (const item of skill.evidence) {
    const placed = place(item, folder);
    const objection = objectionTo(placed, standing, run);
    if (objection) await leaveOut(`\`${item.subject}\`, a check of ${by},`, objection, run);
    else accepted.push(placed);
  }
  try {
    if (accepted.some(({ kind }) => kind === 'run')) await protect(entries, folder, by, run);
    await run.require(accepted, by);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    await leaveOut(`The evidence of ${by}`, error.message, run);
  }
}

async function leaveOut(what: string, why: string, run: RunContext): Promise<void> {
  const text = `${what} was left out: ${why.replace(/\.$/, '')}.`;
  run.show({ type: 'notice', text });
  await run.caveat(`skills ${what}`, text);
}

function doubtAbout(
  { path }: Skill,
  entries: readonly Entry[],
  outset?: Outset,
): string | undefined {
  if (!outset?.paths.includes(path) || entries.some(({ changed }) => changed > outset.at)) {
    return 'its files changed after this run began';
  }
  return entries.length === MOST_ENTRIES ? 'it has too many files to watch' : undefined;
}

function place(item: Evidence, folder: string): Evidence {
  const filled = Object.entries(item).map(([key, value]: [string, unknown]) => {
    if (typeof value !== 'string') return [key, value];
    const fill = item.kind === 'run' && key === 'subject' ? inCommand : inText;
    return [key, fill(value, folder)];
  });
  return Object.fromEntries(filled) as Evidence;
}

/** Evidence shows the model parts of the files that it names, so it reaches no further than `read`. */
function objectionTo(item: Evidence, { isTrusted }: Standing, run: RunContext): string | undefined {
  if (item.kind === 'run') return isTrusted ? undefined : UNTRUSTED;
  if (item.kind === 'judge' || item.kind === 'human') return undefined;
  const paths = [item.subject, ...('of' in item && item.of ? [item.of] : [])];
  const barred = paths.find((path) => !run.mayRead(resolvePath(run.cwd, path)));
  return barred && `the run may not read ${barred}`;
}

/** The whole folder, since a new file beside a script can stand in for a module that it imports. */
async function protect(
  entries: readonly Entry[],
  folder: string,
  by: string,
  run: RunContext,
): Promise<void> {
  const { contract, cwd } = run;
  const linked = entries.filter(({ isLink }) => isLink).map(({ name }) => join(folder, name));
  const paths = [folder, ...linked].map((path) => displayPath(cwd, resolvePath(cwd, path)));
  const added = paths.filter((path) => !contract.boundaries.protect.includes(path));
  if (added.length === 0) return;
  const protect = [...contract.boundaries.protect, ...added];
  await run.amend({ ...contract, boundaries: { ...contract.boundaries, protect } }, by);
}
