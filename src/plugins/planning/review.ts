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
import { keepInterview, remarksIn } from './interview.ts';
import { describeProposal, nameOf } from './proposal.ts';
import { gapsIn, openPointsIn } from './template.ts';
import { denied, sentBack } from './wording.ts';

/** The contract that work from a task file would have. Throws `InputError`. */
export type ContractFrom = (source: string, name: string, asked: Contract) => Promise<Contract>;

interface Draft extends PlanFiles {
  readonly contract: Contract;
}

/** Gives why the plan goes back to the planner, or nothing once it is approved. */
export async function review(
  { folder, template }: Planning,
  contractFrom: ContractFrom,
  run: RunContext,
): Promise<string | undefined> {
  const path = (name: string): string => displayPath(run.cwd, join(folder, name));
  const read = async (): Promise<Draft> => {
    const files = readPlanFiles(folder, run.cwd);
    return { ...files, contract: await contractFrom(files.task, path('task.yaml'), run.contract) };
  };
  try {
    const { task, plan, contract } = await read();
    const faults = [
      ...omissions(contract, run.contract).map((one) => `${path('task.yaml')} lacks ${one}`),
      ...gapsIn(plan, template ?? '').map((gap) => `${path('plan.md')} ${gap}`),
    ];
    if (faults.length > 0) return sentBack(faults);
    const failure = await keepInterview(path('task.yaml'), task, contract.result, run);
    return failure ? sentBack([failure]) : await propose(await read(), path('plan.md'), run);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return sentBack([error.message]);
  }
}

async function propose(
  { task, plan, digest, contract }: Draft,
  planPath: string,
  run: RunContext,
): Promise<string | undefined> {
  // A decision is about this answer and these very files, and no others.
  const answer = run.ask({
    key: `plan ${run.step} ${digest}`,
    kind: 'approval',
    text: describeProposal(planPath, contract, run.contract, openPointsIn(`${task}\n${plan}`)),
    startsWork: true,
  });
  if (!answer.approved) return denied(answer.text);
  await run.record(APPROVED_PLAN, {
    digest,
    later: answer.later ?? false,
    remark: remarksIn(run.history),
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
    // Other places are a proposal, which the user sees. None at all would open the whole workspace.
    ...(asked.boundaries.write && !planned.boundaries.write
      ? [`the user's boundaries.write: ${JSON.stringify(asked.boundaries.write)}`]
      : []),
  ];
}

/** A block of YAML ends its text with a line break, which changes nothing. */
function keyOf(item: unknown): string {
  return typeof item === 'string' ? item.trim() : canonical(item);
}
