import {
  count,
  type Finding,
  InputError,
  type MutationEvidence,
  type RunContext,
} from '../../api.ts';
import { claimEquivalents, reasonFor } from './equivalents.ts';
import { type Mutant, parseMutants } from './mutants.ts';
import { filesInScope } from './scope.ts';
import { evasions, isOfProduct, strykerModule, targetsOf } from './stryker.ts';
import { installed, type Ran, runTool } from './tool-run.ts';
import { bullets, EQUIVALENTS, mutationRule, NO_MUTANTS, NO_STRYKER } from './wording.ts';

export function describeMutation(evidence: MutationEvidence, cwd: string): string {
  if (!evidence.command && !installed('@stryker-mutator/core', cwd))
    throw new InputError(NO_STRYKER);
  return mutationRule(evidence);
}

export async function checkMutation(evidence: MutationEvidence, run: RunContext): Promise<Finding> {
  const { subject, command, timeout } = evidence;
  const evading = await evasions(run);
  if (evading.length > 0) {
    const output = `These new lines get around mutation testing. Remove them:\n${bullets(evading)}`;
    return { held: false, output: `${output}\n${EQUIVALENTS}` };
  }
  if (command) {
    const files = (await filesInScope(evidence, run)).map(({ file }) => file).filter(isOfProduct);
    const env = { WAYMARK_FILES: files.join('\n') };
    const ran = await runTool({ script: command, label: command, timeout, env }, parseMutants, run);
    return ran.hasReport ? judgeMutants(ran, subject, run) : judgeExit(ran, subject, run);
  }

  const targets = await targetsOf(evidence, run);
  if (targets.length === 0) return { held: false, output: NO_MUTANTS };
  const launch = { module: strykerModule(targets), label: 'Stryker', timeout };
  return judgeMutants(await runTool(launch, parseMutants, run), subject, run);
}

async function judgeMutants(ran: Ran<Mutant>, subject: string, run: RunContext): Promise<Finding> {
  if (!ran.items || !ran.hasReport) return ran.fails('Mutation testing gave no result.');
  const { killed = [], alive = [], untried = [] } = Object.groupBy(ran.items, ({ fate }) => fate);
  const tried = count(killed.length + alive.length, 'mutant');
  const left = alive.filter((mutant) => reasonFor(mutant, run.answer) === undefined);
  if (left.length > 0) {
    const list = bullets(left.map(({ id, text }) => `${id} ${text}`));
    const work = `${left.length} of ${tried} survived. Add or sharpen tests so that each makes one fail:`;
    return { held: false, output: `${work}\n${list}\n${EQUIVALENTS}` };
  }
  if (killed.length === 0) return ran.fails(NO_MUTANTS);

  await claimEquivalents(subject, alive, run);
  const caveat = `Left out, as excluded by the project or unable to run: ${count(untried.length, 'mutant')}.`;
  await run.caveat(`specs.mutants ${subject}`, untried.length > 0 ? caveat : undefined);
  return { held: true, output: `${killed.length} of ${tried} killed.` };
}

/** A tool that writes no report has only its exit code to give. */
async function judgeExit(ran: Ran<Mutant>, subject: string, run: RunContext): Promise<Finding> {
  if (ran.exitCode !== 0 || !ran.items) return ran.fails('The mutation command did not pass.');
  const caveat = 'The mutation command exited 0 but wrote no report, so no mutant was counted.';
  await run.caveat(`specs.mutants ${subject}`, caveat);
  await claimEquivalents(subject, [], run);
  return { held: true };
}
