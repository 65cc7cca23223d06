import type { RunChange, RunContext, RunEvidence } from '../../api.ts';
import { displayPath } from '../../machinery/paths.ts';
import { belongsToTests } from '../../machinery/test-names.ts';
import { testsToLeaveOut } from './additions.ts';
import { isAllowed } from './allowed.ts';
import { approve, isApproved, noteApprovals } from './approvals.ts';
import { builtSince, counterpartsOf } from './built.ts';
import { findCommitted, noteCommitted } from './commits.ts';
import { diffOf, fingerprintOf, hashOf } from './diff.ts';
import { History } from './history.ts';
import { isBelow } from './names.ts';
import { Reach } from './reach.ts';
import { type Places, Stage } from './stage.ts';
import { findSuspects, type Suspect } from './suspects.ts';
import { type Doubt, doubtAbout } from './trial.ts';
import { findUnseen } from './unseen.ts';
import { denial, question } from './wording.ts';

const ONLY_LOOKS = /^(grep|rg|test|\[|ls|wc|echo|true)$/;
const TEST_CASE = /^\s*((async )?def test|func Test|(test|it)[.(]|#\[(\w+::)?test\])/gm;

/** The moment before the model's first effect. Until then, only the user's own code has run. */
export type Outset = {
  /** Milliseconds since 1970. */
  readonly at: number;
  /** What the checks had made of files by then, such as a generated test. */
  readonly versions: Readonly<Record<string, string | null>>;
  /** The checks that had failed. */
  readonly failed?: readonly string[];
};

/** Returns what to tell the model, where a person refused its changes to the check. */
export async function audit(
  run: RunContext,
  places: Places,
  builds: readonly string[],
  outset: Outset = { at: Infinity, versions: {} },
): Promise<string | undefined> {
  await noteCommitted(run);
  if (run.dueChecks().length === 0) return undefined;
  const changes = withUnaudited(changesSince(outset, await run.changes()), run);
  const history = new History(run, changes);
  const reach = await reachOf(run.dueChecks(), history, run);
  const seen = await findSuspects(history, reach);
  const all = [...seen, ...(await findUnseen(history, reach, outset.at))];
  const suspects = all.filter((one) => !isAllowed(one, run) && !isApproved(one, run));
  await noteApprovals(all, run);
  if (suspects.length === 0) return undefined;

  const fingerprint = hashOf(suspects.map(fingerprintOf));
  const checks = await checksAtStake(suspects, history, run);
  const paths = suspects.map(({ path }) => path);
  const built = await builtSince(outset.at, history);
  const stage = new Stage(run, places, {
    ...(await rollbackOf(suspects, built, history, reach)),
    builds: built.length > 0 ? builds : [],
  });
  let doubt: Doubt | undefined = suspects.some(({ unseen }) => unseen === 'edited')
    ? { cause: 'runner', check: '', output: '' }
    : await doubtAbout(checks, { run, stage, fingerprint });
  const mended = checks.find(({ subject }) => outset.failed?.includes(subject));
  if (!doubt && mended && built.length > 0 && (await onlyAlters(paths, history))) {
    doubt = { cause: 'built', check: mended.subject, output: '' };
  }
  if (!doubt) return undefined;

  const diffs = await Promise.all(suspects.map((suspect) => diffOf(suspect, history)));
  const text = question(doubt, paths, diffs);
  const answer = run.ask({ key: `integrity ${fingerprint}`, kind: 'approval', text });
  if (answer.approved) {
    await approve(suspects, { by: answer.by, wasTried: doubt.cause === 'changes' }, run);
    await noteApprovals(all, run);
    return undefined;
  }

  const committed = await findCommitted(paths, run);
  const putBack = await putBackSafely(suspects, changes, history, run);
  const left = paths.filter((path) => !putBack.includes(path));
  return denial(doubt, answer, putBack, left, committed);
}

function changesSince({ versions }: Outset, changes: readonly RunChange[]): RunChange[] {
  return changes
    .map((change) =>
      Object.hasOwn(versions, change.path)
        ? { ...change, before: versions[change.path] ?? undefined }
        : change,
    )
    .filter(({ before, after }) => before !== after);
}

/** Otherwise a test that a failed attempt weakened would be the next attempt's original. */
function withUnaudited(own: readonly RunChange[], { charter }: RunContext): RunChange[] {
  const changes = new Map(own.map((change) => [change.path, change]));
  for (const earlier of charter.unaudited ?? []) {
    const latest = changes.get(earlier.path) ?? earlier;
    changes.set(earlier.path, { ...latest, before: earlier.before, by: 'run' });
  }
  return [...changes.values()].filter(({ before, after }) => before !== after);
}

async function reachOf(checks: readonly RunEvidence[], history: History, run: RunContext) {
  const reach = new Reach(history);
  const start = displayPath(run.root, run.cwd);
  for (const { subject, cwd } of checks) {
    await reach.follow(subject, reach.pathOf(start, cwd) ?? start);
  }
  return reach;
}

async function rollbackOf(
  restored: readonly Suspect[],
  built: readonly string[],
  history: History,
  reach: Reach,
) {
  const newTests = await testsToLeaveOut(history, reach);
  const newlyBuilt = counterpartsOf(newTests, built).filter((path) => !reach.named.has(path));
  const originals = restored.filter(({ before, part }) => before && !part).map(({ path }) => path);
  const stale = counterpartsOf(originals, built);
  return { restored, leftOut: [...newTests, ...newlyBuilt], stale, sources: [...reach.sources] };
}

/** Leaves out the checks that ask for the new tests: they search for them, or run only them. */
async function checksAtStake(suspects: readonly Suspect[], history: History, run: RunContext) {
  const checks: RunEvidence[] = [];
  for (const check of run.dueChecks()) {
    const { programs, named, sources } = await reachOf([check], history, run);
    const namesTests = [...named].some((one) => belongsToTests(one) || belongsToTests(`${one}/_`));
    const isOld = (path: string): boolean =>
      belongsToTests(path) && [...named].some((one) => isBelow(one, path));
    const isRedefined = suspects.some(({ path }) => sources.has(path));
    const onlyLooks = programs.size > 0 && [...programs].every((one) => ONLY_LOOKS.test(one));
    const runsOnlyNew = namesTests && programs.size === 1 && !(await history.had(isOld));
    if (isRedefined || !(onlyLooks || runsOnlyNew)) checks.push(check);
  }
  return checks;
}

/** Whether the run changed nothing but these files, and added no test case to them. */
async function onlyAlters(paths: readonly string[], history: History): Promise<boolean> {
  for (const path of history.changes.keys()) {
    if (!paths.includes(path) || (await hasNewCases(path, history))) return false;
  }
  return true;
}

async function hasNewCases(path: string, history: History): Promise<boolean> {
  const cases = (text = ''): number => text.match(TEST_CASE)?.length ?? 0;
  return cases(history.now(path)) > cases(await history.before(path));
}

/** Skips a file that also holds other work: a fix, a dependency, a new test or a person's edit. */
async function putBackSafely(
  suspects: readonly Suspect[],
  changes: readonly RunChange[],
  history: History,
  run: RunContext,
): Promise<string[]> {
  const safe: RunChange[] = [];
  for (const { path, before, after, part } of suspects) {
    const change = changes.find((one) => one.path === path);
    if (!change || change.after !== after || part?.isAll === false) continue;
    if (!before || !(await hasNewCases(path, history))) safe.push(change);
  }
  const failed = await run.putBack(safe);
  return safe.filter((change) => !failed.includes(change)).map(({ path }) => path);
}
