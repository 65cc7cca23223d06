/** An edit of task.yaml counts once a person has confirmed it. Until then the journal's contract holds. */

import {
  type Contract,
  canonical,
  digest,
  InputError,
  type Json,
  type RunContext,
} from '../../api.ts';
import type { TaskFolder } from './folder.ts';

const KEY = 'goal.task';

interface Confirmed {
  readonly edits: number;
  readonly task: Contract;
}

export function wasEdited(run: RunContext): boolean {
  return (confirmedIn(run)?.edits ?? 0) > 0;
}

/** Returns whether the contract has changed. */
export async function confirmEdit(
  readTask: () => Promise<Contract>,
  folder: TaskFolder,
  run: RunContext,
): Promise<boolean> {
  const before = confirmedIn(run);
  const task = await readOrAsk(readTask, run);
  if (!task || canonical(task) === canonical(before?.task ?? null)) return false;
  const amended = before ? merged(run.contract, before.task, task) : run.contract;
  // What a flag has added to both the contract and the file needs no second yes.
  if (!before || changesBetween(run.contract, amended).length === 0) {
    await confirm({ edits: before?.edits ?? 0, task }, run);
    return false;
  }

  const changes = changesBetween(before.task, task);
  const { approved, by } = run.ask({
    key: `task ${before.edits} ${digest(canonical(task))}`,
    kind: 'approval',
    text: [`${folder.name}/task.yaml was edited. Work to it from now on?`, ...changes].join('\n'),
  });
  if (!approved) return false;
  await run.amend(amended, by);
  await run.note('contract', ['The user has changed the task:', ...changes].join('\n'));
  await confirm({ edits: before.edits + 1, task }, run);
  return true;
}

/** Masked, as the journal holds it. */
async function readOrAsk(
  readTask: () => Promise<Contract>,
  run: RunContext,
): Promise<Contract | undefined> {
  try {
    const mask = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? run.mask(value) : value;
    return JSON.parse(JSON.stringify(await readTask(), mask)) as Contract;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const text = `${error.message}\nMend it, then approve. While it can't be read, the goal keeps to the task that it has.`;
    run.ask({ key: `task unread ${digest(error.message)}`, kind: 'approval', text });
    return undefined;
  }
}

function confirmedIn(run: RunContext): Confirmed | undefined {
  return run.recall(KEY) as Confirmed | undefined;
}

function confirm(confirmed: Confirmed, run: RunContext): Promise<void> {
  return run.record(KEY, confirmed as unknown as Json);
}

function changesBetween(before: Contract, after: Contract): string[] {
  const [old, now] = [termsOf(before), termsOf(after)];
  return [
    ...old.filter((term) => !now.includes(term)).map((term) => `- ${term}`),
    ...now.filter((term) => !old.includes(term)).map((term) => `+ ${term}`),
  ];
}

function termsOf({ result, evidence, constraints, boundaries, stop }: Contract): string[] {
  const { write, protect, ...openings } = boundaries;
  return [
    `result: ${result}`,
    ...evidence.map(({ kind, subject, ...options }) =>
      `${kind}: ${subject} ${canonical(options)}`.replace(/ \{\}$/, ''),
    ),
    ...constraints.map((text) => `constraint: ${text}`),
    `write: ${canonical(write ?? 'anywhere')}`,
    // The order of globs matters, since one may take back another.
    `protect: ${canonical(protect.some((glob) => glob.startsWith('!')) ? protect : protect.toSorted())}`,
    ...Object.entries(openings).flatMap(([name, list]) => list.map((item) => `${name}: ${item}`)),
    `stop: ${stop.steps} steps, ${stop.time / 1000}s, $${stop.cost}`,
  ];
}

/** What flags, config and approvals put into the contract stays there. */
function merged(current: Contract, before: Contract, after: Contract): Contract {
  const value = <Value>(of: (contract: Contract) => Value): Value =>
    of(canonical(of(before) ?? null) === canonical(of(after) ?? null) ? current : after);
  const list = <Item>(of: (contract: Contract) => readonly Item[]): Item[] => {
    const inFile = new Set([...of(before), ...of(after)].map((item) => canonical(item)));
    return [...of(after), ...of(current).filter((item) => !inFile.has(canonical(item)))];
  };
  return {
    result: value(({ result }) => result),
    evidence: list(({ evidence }) => evidence),
    onChange: current.onChange,
    constraints: list(({ constraints }) => constraints),
    boundaries: {
      write: value(({ boundaries }) => boundaries.write),
      protect: list(({ boundaries }) => boundaries.protect),
      network: list(({ boundaries }) => boundaries.network),
      services: list(({ boundaries }) => boundaries.services),
      env: list(({ boundaries }) => boundaries.env),
    },
    stop: {
      steps: value(({ stop }) => stop.steps),
      time: value(({ stop }) => stop.time),
      cost: value(({ stop }) => stop.cost),
    },
  };
}
