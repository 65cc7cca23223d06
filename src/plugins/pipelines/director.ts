/** Takes a pipeline through its stages, one group in each step. */

import { count, type Report, type RunContext } from '../../api.ts';
import { holds } from './conditions.ts';
import { obtainConsent } from './consent.ts';
import { Course, type Verdict } from './course.ts';
import { forEach } from './each.ts';
import type { Stage } from './format.ts';
import { conclude, savedAnswer } from './gate.ts';
import { gateOrder, gatesOf, workOrder } from './orders.ts';
import { carryOut, type Outcome } from './outcome.ts';
import { attemptsOf, type Plan } from './plan.ts';
import { inPool } from './pool.ts';
import { mayRunAgain, NOT_AGAIN } from './program.ts';
import { noteChanges } from './unaudited.ts';
import { ACTIVE, type PipelinesOptions, REMARKS } from './wiring.ts';

/** `triesAgain`: a person has just let the run go on, so every gate has its attempts anew. */
export async function advance(
  plan: Plan,
  run: RunContext,
  options: PipelinesOptions,
  triesAgain: boolean,
): Promise<Report | undefined> {
  const course = new Course(plan, run, options);
  const refusal = await obtainConsent(course);
  if (refusal) return { answer: '', stop: refusal };

  if (triesAgain) for (const stage of course.stages) course.of(stage).failures = 0;
  course.noticeEdits();
  course.progress.working = true;
  await noteChanges(course);
  const remarks = (run.recall(REMARKS) ?? []) as string[];
  course.progress.said.push(...remarks);
  await course.save();
  if (remarks.length > 0) await run.record(REMARKS, []);

  try {
    const group = plan.groups.find((stages) => stages.some((stage) => course.isDue(stage)));
    const halt = exhausted(course) ?? (await workOn(group ?? [], course));
    if (halt) return halt;
    return course.stages.some((stage) => course.isDue(stage)) ? undefined : await finish(course);
  } finally {
    course.progress.working = false;
    await course.save();
  }
}

function exhausted(course: Course): Report | undefined {
  const stage = course.stages.find(
    (one) => course.isDue(one) && course.of(one).failures >= attemptsOf(one),
  );
  if (!stage) return undefined;
  const { failures, complaint } = course.of(stage);
  return stopAt(stage, `Its gate failed ${count(failures, 'time')}.\n${complaint}`, course);
}

/** Files are saved only once all of the group's children rest, or those would be blamed for it. */
async function workOn(group: readonly Stage[], course: Course): Promise<Report | undefined> {
  const due: Stage[] = [];
  for (const stage of group.filter((one) => course.isDue(one))) {
    if (!holds(stage.when, course.lookup)) course.of(stage).status = 'skipped';
    else if (mayBegin(stage, course)) due.push(stage);
    else return stopAt(stage, NOT_AGAIN, course);
  }
  await course.save();

  const keys = due.map((stage) => course.keyOf(stage));
  const outcomes = await inPool(due, (stage) => perform(stage, course));
  let halt: Report | undefined;
  for (const [index, stage] of due.entries()) {
    const outcome = outcomes[index];
    // A neighbour's gate may have sent the whole group back.
    if (!outcome || keys[index] !== course.keyOf(stage)) continue;
    const reason = await conclude(stage, outcome, course);
    if (reason !== undefined) halt ??= stopAt(stage, reason, course);
    await course.save();
  }
  return halt;
}

/** A child sees to it that its program runs at most once. This does, from one child to another. */
function mayBegin(stage: Stage, course: Course): boolean {
  const standing = course.of(stage);
  if (stage.run === undefined || standing.status === 'changed') return true;
  const key = course.keyOf(stage);
  if ((standing.begun ?? key) !== key && !mayRunAgain(key, stage.run, course.run)) return false;
  standing.begun = key;
  return true;
}

async function perform(stage: Stage, course: Course): Promise<Outcome | undefined> {
  const { status, answer = '', summary, verdict } = course.of(stage);
  if (status !== 'changed') {
    if (stage.for_each) return forEach(stage, course);
    return carryOut(await workOrder(stage, course), course);
  }
  // A person's edit is not done over. It only has to pass the gate.
  if (stage.for_each) return { answer, summary, verdict, files: [] };
  const gates = gatesOf(stage, course).filter(({ kind }) => kind !== 'human');
  const proof = { gates, answer: savedAnswer(stage, course) ?? answer };
  const outcome = await carryOut(gateOrder('again', stage, course, proof), course);
  return { ...outcome, content: undefined };
}

async function finish(course: Course): Promise<Report> {
  const { run } = course;
  const passed = course.stages.filter((stage) => course.of(stage).status === 'passed');
  // A review can hold work up, but a model's word never vouches for it.
  const work = passed.filter((stage) => stage.objects_when === undefined);
  const last = work.at(-1) ?? passed.at(-1);
  // Where there are no checks, an earlier gate must not stand in for them.
  const isGated = (stage: Stage): boolean =>
    Boolean(stage.checks || course.of(stage).verdict?.evidence.length);
  const decisive = work.findLast(isGated) ?? work.at(-1);
  const complaint = decisive && (await witness(decisive, course));
  if (decisive && complaint) return stopAt(decisive, complaint, course);

  const later = passed.slice(decisive ? passed.indexOf(decisive) + 1 : 0);
  const writers = later.filter((stage) => course.of(stage).files?.length).map(({ name }) => name);
  const unchecked = `After the last gate, files were changed by: ${writers.join(', ')}.`;
  await run.caveat('pipelines.unchecked', writers.length > 0 ? unchecked : undefined);
  const asksForChecks = passed.find((stage) => stage.checks);
  const hasChecks = run.contract.onChange.length + run.dueChecks().length > 0;
  const missing = 'The project has no checks, so none were run. `waymark init` finds them.';
  await run.caveat('pipelines.checks', asksForChecks && !hasChecks ? missing : undefined);

  course.progress.finished = true;
  await run.record(ACTIVE, false);
  const { summary, answer = '' } = last ? course.of(last) : {};
  return { answer: summary ?? answer, restsOn: groundOf(decisive && course.of(decisive).verdict) };
}

/** A run is `verified` only on what a child of its own saw, and not on an earlier run's word. */
async function witness(stage: Stage, course: Course): Promise<string | undefined> {
  const standing = course.of(stage);
  const { verdict } = standing;
  const isOwn = verdict?.runs.at(-1)?.startsWith(`${course.run.id}-`);
  if (verdict?.status !== 'verified' || isOwn) return undefined;
  const seen = await carryOut(gateOrder('witness', stage, course, verdict.proof), course);
  if (seen.complaint === undefined)
    standing.verdict = { ...verdict, runs: [...verdict.runs, ...(seen.verdict?.runs ?? [])] };
  else course.reopen([stage, ...course.after(stage)]);
  return seen.complaint;
}

function stopAt(stage: Stage, reason: string, course: Course): Report {
  const { summary, answer = '', verdict } = course.of(stage);
  const stop = `/${course.plan.name} stopped at the stage "${stage.name}". ${reason}`;
  return { answer: summary ?? answer, stop, restsOn: groundOf(verdict) };
}

function groundOf(verdict: Verdict | undefined): Report['restsOn'] {
  const run = verdict?.runs.at(-1);
  if (!verdict || run === undefined) return undefined;
  return { run, evidence: verdict.evidence, others: verdict.runs.slice(0, -1) };
}
