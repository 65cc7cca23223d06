/** Brings a skill's evidence into the contract, unless the run had a hand in it. */

import { dirname, join } from 'node:path';
import { type Evidence, InputError, type RunContext, runsCode } from '../../api.ts';
import { withRoot } from '../../machinery/packs/contents.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import {
  type Entry,
  entriesOf,
  folderOf,
  inCommand,
  inText,
  MOST_ENTRIES,
  withRootInCommand,
} from './folder.ts';
import type { Skill } from './skill.ts';
import { CHANGED, isDue, leftOut, type Outset, outsetOf, topicOf, type Want } from './standing.ts';

/** A command's script, as in `node "$SKILL_DIR/check.js"`. No folder has been changed to by then. */
const SCRIPT_FOLDER = /(?<=^(?:\w+ )?"?)\$SKILL_DIR(?=\/)/;

/** May be called again: what was left out then joins if it can, and its caveat goes. */
export async function adoptEvidence(
  skill: Skill,
  isTrusted: boolean,
  run: RunContext,
): Promise<void> {
  const { path, evidence, badEvidence } = skill;
  if (!evidence && !badEvidence) return;
  const by = `the ${skill.kind} ${skill.name}`;
  const folder = folderOf(skill);
  // Hidden and compiled files count too, since a script may load them.
  const entries = entriesOf(dirname(path), (name) => name === '.git');
  // Before anything has run, only a person can have changed a file.
  const doubt = badEvidence ?? (run.epoch > 0 && doubtAbout(skill, entries, outsetOf(run)));
  if (doubt) return conclude(path, [leftOut(`The evidence of ${by}`, doubt)], 'nothing', run);

  const hasScript = evidence?.some(runsCode);
  if (hasScript && isTrusted) await protect(entries, folder, by, run);
  if (!isDue(skill, run)) return conclude(path, [], 'file', run);

  const accepted: Evidence[] = [];
  const gaps: string[] = [];
  for (const item of evidence ?? []) {
    const placed = place(item, skill, run.cwd);
    const objection = objectionTo(placed, isTrusted, run);
    if (objection) gaps.push(leftOut(`\`${item.subject}\`, a check of ${by},`, objection));
    else accepted.push(placed);
  }
  try {
    await run.require(accepted, by);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    gaps.push(leftOut(`The evidence of ${by}`, error.message));
  }
  await conclude(path, gaps, hasScript && !isTrusted ? 'trust' : 'nothing', run);
}

async function conclude(
  path: string,
  gaps: readonly string[],
  awaited: Want,
  run: RunContext,
): Promise<void> {
  for (const text of gaps) run.show({ type: 'notice', text });
  await run.caveat(topicOf(path), gaps.join(' ') || undefined);
  await run.record(topicOf(path), awaited);
}

function doubtAbout(
  { path }: Skill,
  entries: readonly Entry[],
  outset?: Outset,
): string | undefined {
  if (!outset?.paths.includes(path) || entries.some(({ changed }) => changed > outset.at)) {
    return CHANGED;
  }
  return entries.length === MOST_ENTRIES ? 'it has too many files to watch' : undefined;
}

function place(item: Evidence, skill: Skill, cwd: string): Evidence {
  const folder = folderOf(skill);
  const inScript = (script: string): string =>
    withRootInCommand(inCommand(script, folder), skill.pack);
  const filled = Object.entries(item).map(([key, value]: [string, unknown]) => {
    if (typeof value !== 'string') return [key, value];
    if (key === 'command') return [key, inScript(value)];
    if (item.kind !== 'run' || key !== 'subject')
      return [key, inText(withRoot(value, skill.pack), folder)];
    const near = displayPath(cwd, folder);
    const isPlain = !item.cwd && /^[\w.][\w./-]*$/.test(near);
    return [key, inScript(isPlain ? value.replace(SCRIPT_FOLDER, near) : value)];
  });
  return Object.fromEntries(filled) as Evidence;
}

/** Evidence shows the model parts of the files that it names, so it reaches no further than `read`. */
function objectionTo(item: Evidence, isTrusted: boolean, run: RunContext): string | undefined {
  const advice = `Read it, then run \`waymark resume ${run.id} "Go on" --trust\``;
  if (runsCode(item) && !isTrusted) return `the project is not trusted. ${advice}`;
  if (item.kind === 'run' || item.kind === 'judge' || item.kind === 'human') return undefined;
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
