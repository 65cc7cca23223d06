/** Runs the contracts' examples, which are their tests. */

import type { Example, ShelvedContract } from '../compose.ts';
import { InputError } from '../core/errors.ts';
import type { CallResult } from '../core/events.ts';
import { isObject, type Json } from '../core/json.ts';
import { clip } from '../machinery/clip.ts';
import { orNothing } from '../machinery/disk.ts';
import { nearest } from '../machinery/nearest.ts';
import { Waiting } from '../runtime/waiting.ts';
import type { TaskOptions } from '../settings/options.ts';
import type { Caller } from './caller.ts';
import { type Contracts, findContracts, quieted } from './tools.ts';
import { type Workbench, withWorkbench } from './workbench.ts';

export interface TestOptions extends TaskOptions {
  /** Empty for all the tools. */
  readonly names: readonly string[];
  /** Says yes to whatever a call asks. */
  readonly approve: boolean;
}

interface Outcome {
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly reason?: string;
}

export interface TestReport extends Record<Outcome['status'], number> {
  readonly examples: readonly (Outcome & { readonly tool: string; readonly name: string })[];
  /** The tools that have no example. */
  readonly untested: readonly string[];
  readonly problems: Contracts['problems'];
}

export async function testContracts(options: TestOptions, caller: Caller): Promise<TestReport> {
  const found = await findContracts(
    options,
    quieted(caller, () => true),
  );
  const contracts = chosen(found, options.names);
  const problems = options.names.length === 0 ? found.problems : [];
  const told = quieted(caller, (text) => found.problems.some(({ message }) => message === text));

  const examples: TestReport['examples'][number][] = [];
  await withWorkbench({ ...options, isApproved: () => options.approve }, told, async (bench) => {
    for (const contract of contracts) {
      for (const example of contract.examples) {
        const name = example.name ?? JSON.stringify(example.input);
        const outcome = await attempt(contract, example, bench, options.approve);
        examples.push({ tool: contract.name, name, ...outcome });
      }
    }
  });
  const countOf = (status: Outcome['status']): number =>
    examples.filter((one) => one.status === status).length;
  return {
    passed: countOf('passed'),
    failed: countOf('failed') + problems.length,
    skipped: countOf('skipped'),
    examples,
    untested: contracts.filter((one) => one.examples.length === 0).map(({ name }) => name),
    problems,
  };
}

function chosen({ contracts, problems }: Contracts, names: readonly string[]): ShelvedContract[] {
  const all = contracts.map(({ name }) => name);
  const unknown = names.find((name) => !all.includes(name));
  if (unknown === undefined)
    return contracts.filter(({ name }) => names.length === 0 || names.includes(name));
  const guess = all.length > 0 ? ` Did you mean ${nearest(unknown, all)}?` : '';
  const lines = problems.map(({ message }) => message);
  throw new InputError([`No contract has the name "${unknown}".${guess}`, ...lines].join('\n'));
}

async function attempt(
  { name, permission, confirmation }: ShelvedContract,
  example: Example,
  bench: Workbench,
  isApproved: boolean,
): Promise<Outcome> {
  // Whatever the autonomy and the rules allow a run, a test must be asked for.
  if (!isApproved && (permission === 'dangerous' || confirmation)) {
    const why = confirmation ? 'needs confirmation' : 'is dangerous';
    return {
      status: 'skipped',
      reason: `It ${why}. To run it: waymark tools test ${name} --approve`,
    };
  }
  try {
    const result = await bench.call(name, example.input);
    const fault = faultOf(result, example);
    if (fault === undefined) return { status: 'passed' };
    return { status: 'failed', reason: `${fault} It gave:\n${clip(result.text, 1000)}` };
  } catch (error) {
    if (!(error instanceof Waiting)) throw error;
    return { status: 'failed', reason: `It needs approval. Pass --approve.\n${error.message}` };
  }
}

function faultOf({ text, error }: CallResult, example: Example): string | undefined {
  if (error !== example.error)
    return example.error ? `It should fail with ${example.error}.` : 'It should succeed.';
  const missing = example.contains?.find((part) => !text.includes(part));
  if (missing !== undefined) return `It should contain "${missing}".`;
  if (example.json === undefined) return undefined;
  // A paged result has one line of its own above the items.
  const texts = [text, text.slice(text.indexOf('\n') + 1)];
  const isMet = texts.some((one) =>
    holds(
      orNothing(() => JSON.parse(one) as Json),
      example.json,
    ),
  );
  return isMet ? undefined : `Its JSON should hold ${JSON.stringify(example.json)}.`;
}

/** An object may have more keys than are expected. A list must have the same length. */
function holds(actual: Json | undefined, expected: Json | undefined): boolean {
  if (Array.isArray(expected)) {
    const isAsLong = Array.isArray(actual) && actual.length === expected.length;
    return isAsLong && expected.every((item: Json, index) => holds(actual[index], item));
  }
  if (!isObject(expected)) return actual === expected;
  return (
    isObject(actual) && Object.keys(expected).every((key) => holds(actual[key], expected[key]))
  );
}
