/** Checks a plan's files, and puts them to the user. */

import { join } from 'node:path';
import {
  APPROVED_PLAN,
  type Contract,
  canonical,
  InputError,
  type Planning,
  type RunContext,
} from '../../api.ts';
import { displayPath } from '../../machinery/paths.ts';
import { type PlanFiles, readPlanFiles } from '../../machinery/plan-files.ts';
import { describeProposal, nameOf } from './proposal.ts';
import { gapsIn, openPointsIn } from './template.ts';
import { denied, sentBack } from './wording.ts';

/** The contract that work from a task file would have. Throws `InputError`. */
export type ContractFrom = (source: string, name: string, asked: Contract) => Promise<Contract>;

/** Gives why the plan goes back to the planner, or nothing once it is approved. */
export async function review(
  { folder, template }: Planning,
  contractFrom: ContractFrom,
  run: RunContext,
): Promise<string | undefined> {
  const path = (name: string): string => displayPath(run.cwd, join(folder, name));
  let files: PlanFiles;
  let contract: Contract;
  try {
    files = readPlanFiles(folder, run.cwd);
    contract = await contractFrom(files.task, path('task.yaml'), run.contract);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return sentBack([error.message]);
  }
  const faults = [
    ...omissions(contract, run.contract).map((one) => `${path('task.yaml')} lacks ${one}`),
    ...gapsIn(files.plan, template ?? '').map((gap) => `${path('plan.md')} ${gap}`),
  ];
  if (faults.length > 0) return sentBack(faults);

  const openPoints = openPointsIn(`${files.task}\n${files.plan}`);
  const { digest } = files;
  // A decision is about this answer and these very files, and no others.
  const answer = run.ask({
    key: `plan ${run.step} ${digest}`,
    kind: 'approval',
    text: describeProposal(path('plan.md'), contract, run.contract, openPoints),
    startsWork: true,
  });
  if (!answer.approved) return denied(answer.text);
  await run.record(APPROVED_PLAN, {
    digest,
    later: answer.later ?? false,
    remark: answer.text ?? '',
  });
  return undefined;
}

/** What the user asked for, and the task file leaves out. */
function omissions(planned: Contract, asked: Contract): string[] {
  const lacking = <Item>(wanted: readonly Item[], found: readonly Item[]): Item[] =>
    wanted.filter((one) => !found.map(keyOf).includes(keyOf(one)));
  return [
    ...lacking(asked.evidence, planned.evidence).map(
      (one) => `the user's evidence: ${nameOf(one)}`,
    ),
    ...lacking(asked.constraints, planned.constraints).map(
      (text) => `the user's constraint, word for word: ${text}`,
    ),
    ...lacking(asked.boundaries.protect, planned.boundaries.protect).map(
      (glob) => `the user's glob under boundaries.protect: ${glob}`,
    ),
  ];
}

/** A block of YAML ends its text with a line break, which changes nothing. */
function keyOf(item: unknown): string {
  return typeof item === 'string' ? item.trim() : canonical(item);
}
