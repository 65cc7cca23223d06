import {
  type Evidence,
  type Finding,
  type Judge,
  judgeOf,
  keyOf,
  runsCode,
} from '../core/contract.ts';
import { dueEvidence, groundOfFailure, standingFinding } from '../core/findings.ts';
import { claimsLeft, failClaim } from '../core/habits.ts';
import { CLAIM_WARNING, fromWaymark } from '../core/wording.ts';
import { baselineReport, type Failed, failureReport, kindOf } from './briefing.ts';
import type { Run } from './run.ts';
import { AFTER_WRITE, AUDITS, BEFORE_WRITE, INTERCEPTORS } from './slots.ts';

/** Runs the task's checks before the work, so that the verdict can say what the work changed. */
export async function takeBaseline(run: Run): Promise<void> {
  // The sandbox starts in other processes, while this one takes the snapshot.
  await Promise.all([run.shell.sandbox(), run.tracker.refresh()]);
  const checks = run.contract.evidence.filter(({ kind }) => kind === 'run');
  const failed = await checkAll(checks, 'baseline', run);
  const text = fromWaymark(baselineReport(failed));
  await run.append({ type: 'baseline.taken' }, { type: 'note.added', topic: 'baseline', text });
}

/** Tests the model's claim. Nobody's opinion is asked for until the programs are content. */
export async function verifyClaim(run: Run): Promise<void> {
  await lookAtFiles(run);
  const objection =
    (await objectionOfInterceptors(run)) ??
    (await objectionOfPrograms(run)) ??
    (await objectionOfAudits(run)) ??
    (await objectionOf('model', run)) ??
    (await objectionOf('person', run));
  if (objection === undefined) return run.append({ type: 'claim.upheld' });

  const isLastChance = claimsLeft(failClaim(run.state.habits, groundOfFailure(run.state))) === 1;
  const text = isLastChance ? `${objection}\n\n${CLAIM_WARNING}` : objection;
  await run.append({ type: 'claim.rejected', text: fromWaymark(text) });
}

/** Finds out what holds as a run stops. The run is `stopped` all the same. */
export async function takeStock(run: Run): Promise<void> {
  await lookAtFiles(run);
  await objectionOfPrograms(run);
}

/** A plain question has no evidence and has changed nothing, so it never pays for a snapshot. */
async function lookAtFiles(run: Run): Promise<void> {
  const { files, contract } = run.state;
  if (files.tree !== undefined || contract.evidence.length > 0) await run.tracker.refresh();
}

/** Commands go first, so that the other evidence sees the files as the commands leave them. */
export async function objectionOfPrograms(run: Run, how?: 'afresh'): Promise<string | undefined> {
  const due = dueEvidence(run.state).filter((one) => judgeFor(one, run) === 'program');
  const inOrder = due.toSorted((a, b) => Number(runsCode(b)) - Number(runsCode(a)));
  const before = { work: editedFiles(run), epoch: run.epoch, hadJobs: run.shell.busy() };
  let failed = await checkAll(inOrder, 'claim', run, how);

  // A formatter, a job or a person may have changed files that a check had already looked at.
  const hasMoved =
    editedFiles(run) !== before.work || (before.hadJobs && run.epoch !== before.epoch);
  const isOvertaken = stillDue(inOrder, run).some((one) => !standingFinding(run.state, one));
  if (failed.length === 0 && (hasMoved || isOvertaken)) {
    failed = await checkAll(inOrder, 'claim', run, hasMoved ? 'afresh' : undefined);
  }
  return failed.length > 0 ? failureReport(failed) : undefined;
}

/** The present versions of the files that were there before the run, and that the model changed. */
function editedFiles({ state }: Run): string {
  const edited = state.files.changed.values().filter(({ by, before }) => by === 'run' && before);
  return Array.from(edited, ({ after }) => after).join();
}

function judgeFor(evidence: Evidence, run: Run): Judge {
  return kindOf(evidence, run.slots).judge === 'model' ? 'model' : judgeOf(evidence);
}

async function objectionOf(judge: Judge, run: Run): Promise<string | undefined> {
  const evidence = dueEvidence(run.state).filter((one) => judgeFor(one, run) === judge);
  const failed = await checkAll(evidence, 'claim', run);
  return failed.length > 0 ? failureReport(failed) : undefined;
}

async function objectionOfInterceptors(run: Run): Promise<string | undefined> {
  for (const interceptor of run.slots.get(INTERCEPTORS)) {
    const objection = await interceptor.beforeVerify(run);
    if (objection !== undefined) return objection;
  }
  return undefined;
}

export async function objectionOfAudits(run: Run): Promise<string | undefined> {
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
  how?: 'afresh',
): Promise<Failed[]> {
  const failed: Failed[] = [];
  for (const evidence of all) {
    const earlier = how === 'afresh' ? undefined : reusableFinding(evidence, run);
    const finding = earlier ?? (await check(evidence, when, run));
    if (!finding.held && stillDue([evidence], run).length > 0) failed.push({ evidence, finding });
  }
  return failed;
}

/** A person who is asked whether a check may run can strike it from the contract. */
function stillDue(all: readonly Evidence[], run: Run): Evidence[] {
  const due = new Set(dueEvidence(run.state).map(keyOf));
  return all.filter((one) => due.has(keyOf(one)));
}

/** Real suites take minutes. A job that still runs could change a result at any moment. */
function reusableFinding(evidence: Evidence, run: Run): Finding | undefined {
  if (!kindOf(evidence, run.slots).costly || run.shell.busy()) return undefined;
  return standingFinding(run.state, evidence);
}

async function check(evidence: Evidence, when: 'baseline' | 'claim', run: Run): Promise<Finding> {
  const isCommand = runsCode(evidence);
  // Before the work, a check runs only the user's own code, and may change what it likes.
  const isWatched = isCommand && when === 'claim';
  if (isWatched) for (const hook of run.slots.get(BEFORE_WRITE)) await hook(run);
  const finding = await kindOf(evidence, run.slots).check(evidence, run);
  if (isCommand) await run.tracker.afterCheck();
  await run.append({ type: 'evidence.checked', when, evidence, finding });
  if (isWatched) for (const hook of run.slots.get(AFTER_WRITE)) await hook(run);
  return finding;
}
