import type { Contract, Evidence } from '../../../core/contract.ts';
import { canonical } from '../../../core/digest.ts';
import { InputError } from '../../../core/errors.ts';
import { count, formatDuration } from '../../../core/limits.ts';
import { proposedChecks } from '../../../core/receipt.ts';
import { clip } from '../../../machinery/clip.ts';
import { amend } from '../../../settings/contract.ts';
import type { TaskOptions } from '../../../settings/options.ts';
import type { Conversation } from '../conversation.ts';
import type { Revision } from '../thread.ts';
import type { Command } from './command.ts';

/** Characters. */
const LONGEST_TASK = 400;

const USAGE =
  'To amend it: /check COMMAND, /constraint TEXT, or /contract with one of\n' +
  '  drop NUMBER, protect GLOB, steps N, time 20m, cost USD, accept';

/** The option that each word after `/contract` sets. */
const OPTIONS = new Map([
  ['protect', 'protect'],
  ['steps', 'maxSteps'],
  ['time', 'maxTime'],
  ['cost', 'maxCost'],
]);

export const CONTRACT_COMMANDS: readonly Command[] = [
  {
    name: 'check',
    hint: 'COMMAND',
    summary: 'Add a command that must pass before the work is done',
    when: 'steer',
    run: (input, talk) => (input ? revise(adding({ checks: [input] }), talk) : show(talk)),
  },
  {
    name: 'constraint',
    hint: 'TEXT',
    summary: 'Add a rule that the model must keep to',
    when: 'steer',
    run: (input, talk) => (input ? revise(adding({ constraints: [input] }), talk) : show(talk)),
  },
  {
    name: 'contract',
    hint: '[CHANGE]',
    summary: 'Show or amend the checks, constraints and limits',
    when: 'steer',
    run: changeContract,
  },
];

async function changeContract(input: string, talk: Conversation): Promise<void> {
  const [, word = '', value = ''] = /^(\S*)\s*([^]*)$/.exec(input) ?? [];
  const verb = word.toLowerCase();
  if (verb === '') return show(talk);
  if (verb === 'accept') return talk.resume({ accept: true });
  if (verb === 'drop') {
    const { contract } = await talk.thread.terms(talk.caller);
    return revise(dropping(value, contract), talk);
  }
  const option = OPTIONS.get(verb);
  if (!option || value === '')
    throw new InputError(`"${input}" is no change to a contract.\n${USAGE}`);
  return revise(adding({ [option]: value }), talk);
}

function adding(options: TaskOptions): Revision {
  return (contract) => amend(contract, options);
}

/** By the item and not by its place, since the revision may be applied later. */
function dropping(given: string, shown: Contract): Revision {
  const item = itemsOf(shown).find(({ text }, index) => given === `${index + 1}` || given === text);
  if (!item) throw new InputError(`The contract has no item "${given}". /contract numbers them.`);
  const others = <Item>(all: readonly Item[]): Item[] =>
    all.filter((one) => canonical(one) !== canonical(item.value));
  const { list } = item;
  return (contract) => {
    if (list !== 'protect') return { ...contract, [list]: others<unknown>(contract[list]) };
    const { boundaries } = contract;
    return { ...contract, boundaries: { ...boundaries, protect: others(boundaries.protect) } };
  };
}

async function revise(revision: Revision, talk: Conversation): Promise<void> {
  await talk.thread.amend(revision, talk.caller);
  await show(talk, 'amended');
}

async function show({ thread, caller, front }: Conversation, how?: 'amended'): Promise<void> {
  const { contract } = await thread.terms(caller);
  const { write, network, services } = contract.boundaries;
  const { steps, time, cost } = contract.stop;
  const reach = [...network, ...services];
  const proposed = thread.state ? proposedChecks(thread.state) : [];
  const lines = [
    how
      ? 'The contract is now:'
      : contract.result && `Task: ${clip(contract.result, LONGEST_TASK)}`,
    ...itemsOf(contract).map(({ label, text }, index) => `  ${index + 1}. ${label}: ${text}`),
    contract.evidence.length + contract.onChange.length === 0 &&
      '  No check, so no answer is verified.',
    write && `  May change only: ${write.join(', ') || 'nothing'}`,
    reach.length > 0 && `  May reach: ${reach.join(', ')}`,
    `  Limits for each message: ${count(steps, 'step')}, ${formatDuration(time)}, $${cost}`,
    ...proposed.map((command) => `  Proposed by the model: ${command}`),
    !how && USAGE,
  ];
  front.tell(lines.filter(Boolean).join('\n'));
}

interface Item {
  readonly list: 'evidence' | 'onChange' | 'constraints' | 'protect';
  readonly label: string;
  readonly text: string;
  readonly value: Evidence | string;
}

/** All that can be dropped, in the order of its numbers. */
function itemsOf({ evidence, onChange, constraints, boundaries }: Contract): Item[] {
  const item = (list: Item['list'], label: string, value: Item['value']): Item => ({
    list,
    label,
    text: typeof value === 'string' ? value : value.subject,
    value,
  });
  return [
    ...evidence.map((one) => item('evidence', one.kind === 'run' ? 'check' : one.kind, one)),
    ...onChange.map((one) => item('onChange', 'check once a file has changed', one)),
    ...constraints.map((one) => item('constraints', 'constraint', one)),
    ...boundaries.protect.map((one) => item('protect', 'protect', one)),
  ];
}
