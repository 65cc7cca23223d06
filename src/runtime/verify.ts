import { type Evidence, type Finding, type Judge, judgeOf, keyOf } from '../core/contract.ts';
import { dueEvidence, groundOfFailure, standingFinding } from '../core/findings.ts';
import { STOP_AT_FAILED_CLAIM } from '../core/habits.ts';
import { CLAIM_WARNING, fromWaymark } from '../core/wording.ts';
import { baselineReport, type Failed, failureReport, kindOf } from './briefing.ts';
import type { Run } from './run.ts';
import { AFTER_WRITE, AUDITS, BEFORE_WRITE } from './slots.ts';

/** Runs the task's checks before the work, so that the verdict can say what the work changed. */
export async function takeBaseline(run: Run): Promise<void> {
  await run.tracker.refresh();
  const checks = run.contract.evidence.filter(({ kind }) => kind === 'run');
  const failed = await checkAll(checks, 'baseline', run);
  const text = fromWaymark(baselineReport(failed));
  await run.append({ type: 'baseline.taken' }, { type: 'note.added', topic: 'baseline', text });
}

/** Tests the model's claim. Nobody's opinion is asked for until the programs are content. */
export async function verifyClaim(run: Run): Promise<void> {
  await lookAtFiles(run);
  const objection =
    (await objectionOf('program', run)) ??
    (await objectionOfAudits(run)) ??
    (await objectionOf('model', run)) ??
    (await objectionOf('person', run));
  if (objection === undefined) return run.append({ type: 'claim.upheld' });

  const { failedClaims, ground } = run.state.habits;
  const isLastChance =
    ground === groundOfFailure(run.state) && failedClaims === STOP_AT_FAILED_CLAIM - 2;
  const text = isLastChance ? `${objection}\n\n${CLAIM_WARNING}` : objection;
  await run.append({ type: 'claim.rejected', text: fromWaymark(text) });
}

/** Finds out what holds as a run stops. The run is `stopped` all the same. */
export async function takeStock(run: Run): Promise<void> {
  await lookAtFiles(run);
  await objectionOf('program', run);
}

/** A plain question has no evidence and has changed nothing, so it never pays for a snapshot. */
async function lookAtFiles(run: Run): Promise<void> {
  const { files, contract } = run.state;
  if (files.tree !== undefined || contract.evidence.length > 0) await run.tracker.refresh();
}

async function objectionOf(judge: Judge, run: Run): Promise<string | undefined> {
  const evidence = dueEvidence(run.state).filter((one) => judgeOf(one) === judge);
  const failed = await checkAll(evidence, 'claim', run);
  // A person who is asked whether a check may run can strike it from the contract.
  const stillDue = new Set(dueEvidence(run.state).map(keyOf));
  const standing = failed.filter((one) => stillDue.has(keyOf(one.evidence)));
  return standing.length > 0 ? failureReport(standing) : undefined;
}

async function objectionOfAudits(run: Run): Promise<string | undefined> {
  for (const audit of run.slots.get(AUDITS)) {
    const objection = await audit(run);
    if (objection !== undefined) return objection;
  }
  return undefined;
}

async function checkAll(
  all: readonly Evidence[],
  when: 'baseline' | 'claim',
  run: Run,
): Promise<Failed[]> {
  const failed: Failed[] = [];
  for (const evidence of all) {
    const finding = reusableFinding(evidence, run) ?? (await check(evidence, when, run));
    if (!finding.held) failed.push({ evidence, finding });
  }
  return failed;
}

/** Real suites take minutes. A job that still runs could change a result at any moment. */
function reusableFinding(evidence: Evidence, run: Run): Finding | undefined {
  if (!kindOf(evidence, run.slots).costly || run.shell.busy()) return undefined;
  return standingFinding(run.state, evidence);
}

async function check(evidence: Evidence, when: 'baseline' | 'claim', run: Run): Promise<Finding> {
  const isCommand = evidence.kind === 'run';
  // Before the work, a check runs only the user's own code, and may change what it likes.
  const isWatched = isCommand && when === 'claim';
  if (isWatched) for (const hook of run.slots.get(BEFORE_WRITE)) await hook(run);
  const finding = await kindOf(evidence, run.slots).check(evidence, run);
  if (isCommand) await run.tracker.afterCheck();
  await run.append({ type: 'evidence.checked', when, evidence, finding });
  if (isWatched) for (const hook of run.slots.get(AFTER_WRITE)) await hook(run);
  return finding;
}
