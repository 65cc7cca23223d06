/** The end of a stage: its answer is saved, a person is asked, and it passes or goes back. */

import { resolve } from 'node:path';
import { digest, type RunContext } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { orNothing } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { matchBroadly } from '../../machinery/globs.ts';
import { displayPath } from '../../machinery/paths.ts';
import { asText, holds, pathsIn, valuesAt } from './conditions.ts';
import type { Course, Verdict } from './course.ts';
import type { Stage } from './format.ts';
import { gateOrder, gatesOf, mendsItself } from './orders.ts';
import { carryOut, type Outcome } from './outcome.ts';
import { placed } from './plan.ts';
import { noteAudit } from './unaudited.ts';

/** Characters of one file. */
const LONGEST_SHOWN = 12_000;

/** Gives why the pipeline can't go on, if so. */
export async function conclude(
  stage: Stage,
  outcome: Outcome,
  course: Course,
): Promise<string | undefined> {
  const { answer, summary, content, files, caveats = [], verdict, complaint, cause } = outcome;
  const standing = course.of(stage);
  if (cause === 'provider') throw new Error(`${stage.name}: ${complaint}`);
  Object.assign(standing, { answer, summary, verdict });
  standing.files = [...new Set([...(standing.files ?? []), ...files])];
  const refusal = content === undefined ? undefined : await save(stage, content, course);
  if (refusal) return refusal;

  if (complaint !== undefined) {
    // A stage that mends itself has used up its attempts in its own context.
    const isFinal = cause !== 'gate' || (mendsItself(stage) && standing.status !== 'changed');
    if (isFinal) return complaint;
    const { round } = standing;
    sendBack(stage, complaint, course);
    // The items that have passed stay done, unless an earlier stage is done again.
    if (stage.back_to === undefined) standing.round = round;
    return undefined;
  }
  const objection = objectionOf(stage, course) ?? (await askPerson(stage, course));
  if (objection !== undefined) {
    sendBack(stage, objection, course);
    return undefined;
  }

  standing.answer = savedAnswer(stage, course) ?? answer;
  course.pass(stage);
  await noteAudit(stage, course);
  const remarks = caveats.map((caveat) => `${stage.name}: ${caveat}`).join(' ');
  await course.run.caveat(`pipelines.stage ${stage.name}`, remarks || undefined);
  return undefined;
}

function objectionOf({ objects_when: condition }: Stage, { lookup }: Course): string | undefined {
  if (condition === undefined || !holds(condition, lookup)) return undefined;
  const objections = pathsIn(condition).flatMap((path) => valuesAt(path, lookup));
  return ['It objects:', ...objections.map(asText)].join('\n- ');
}

/** The file has the last word, since a person may have edited it. */
export function savedAnswer(stage: Stage, { plan, run }: Course): string | undefined {
  if (stage.save === undefined || stage.for_each) return undefined;
  return orNothing(() =>
    readUserText(resolve(run.cwd, ...placed([stage.save ?? ''], plan))).trim(),
  );
}

/** Through the `write` tool, so that boundaries hold and `undo` knows of it. */
async function save(stage: Stage, content: string, course: Course): Promise<string | undefined> {
  if (stage.save === undefined) return undefined;
  const [path = ''] = placed([stage.save], course.plan);
  const id = `save-${digest(`${course.keyOf(stage)} ${content}`)}`;
  const failure = await write(id, path, content, course.run);
  return failure && `Its answer could not be saved in ${path}.\n${failure}`;
}

async function write(
  id: string,
  path: string,
  content: string,
  run: RunContext,
): Promise<string | undefined> {
  let result = await run.invoke(id, 'write', { path, content });
  if (result.error === 'file_changed' || result.error === 'outcome_unknown') {
    await run.invoke(`${id}-look`, 'read', { path });
    result = await run.invoke(`${id}-again`, 'write', { path, content });
  }
  return result.error && result.text;
}

/** Gives the denial, if there is one. */
async function askPerson(stage: Stage, course: Course): Promise<string | undefined> {
  const standing = course.of(stage);
  const all = gatesOf(stage, course);
  const asked = all
    .filter(({ kind, when }) => kind === 'human' && holds(when, course.lookup))
    .map(({ when: _when, ...gate }) => gate);
  if (asked.length === 0) return undefined;
  // `for_each` keeps its own account of what is done, file by file.
  if (!stage.for_each) course.deliver(stage);

  // The files may be gone by the time that the person answers.
  const files = stage.for_each ? [] : all.filter(({ kind }) => kind === 'file');
  const saved = placed(stage.save && !standing.summary ? [stage.save] : [], course.plan);
  const answer = [
    standing.summary ?? standing.answer,
    ...saved.map((path) => `(Saved in ${path})`),
    ...toBeFrozen(stage, course),
  ];
  const proof = { gates: [...files, ...asked], answer: answer.join('\n\n') };
  const { verdict, complaint } = await carryOut(gateOrder('person', stage, course, proof), course);
  for (const { kind, output = '' } of verdict?.evidence ?? []) {
    const [, words] = /^(?:Approved|Denied) by [^:]*: (.*)/s.exec(output) ?? [];
    if (kind === 'human' && words) course.progress.said.push(`On "${stage.name}": ${words}`);
  }
  standing.verdict = together(standing.verdict, verdict);
  return complaint;
}

/** A person who freezes a file sees the file itself, and not only the model's account of it. */
function toBeFrozen(stage: Stage, course: Course): string[] {
  const { cwd, root } = course.run;
  const isFrozen = matchBroadly(placed(stage.freeze ?? [], course.plan), cwd);
  const paths = (course.of(stage).files ?? []).map((file) => resolve(root, file)).filter(isFrozen);
  return paths.map((path) => {
    const text = orNothing(() => readUserText(path).trimEnd()) ?? '(removed, or not text)';
    return `${displayPath(cwd, path)}:\n${clip(text, LONGEST_SHOWN)}`;
  });
}

function together(programs: Verdict | undefined, person: Verdict | undefined): Verdict | undefined {
  if (!programs || !person) return person ?? programs;
  const opinions = person.evidence.filter(({ kind }) => kind === 'human');
  return {
    status: person.status,
    runs: [...programs.runs, ...person.runs],
    evidence: [...programs.evidence, ...opinions],
    proof: programs.status === 'verified' ? programs.proof : person.proof,
  };
}

function sendBack(stage: Stage, complaint: string, course: Course): void {
  const standing = course.of(stage);
  const { verdict, answer } = standing;
  const target = course.stages.find(({ name }) => name === stage.back_to) ?? stage;
  const again = [...new Set([target, stage, ...course.after(target)])];
  course.reopen(again);
  for (const one of again) course.of(one).begun = undefined;
  Object.assign(standing, { complaint, verdict, failures: standing.failures + 1 });

  const report = target !== stage && answer ? `\n\nThat stage answered:\n${answer}` : '';
  course.of(target).feedback = `The gate of "${stage.name}" failed.\n${complaint}${report}`;
  course.tell(`${stage.name}: its gate failed (${standing.failures}).`);
}
