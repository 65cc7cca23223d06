/** From a placement to the least that fits it. */

import type { Autonomy } from '../../core/events.ts';
import type { TaskOptions } from '../../settings/options.ts';
import { flags, quoted } from '../command-line.ts';
import type { Context, Kind, Placement } from './axes.ts';
import { ACTIONS, CODE, FEATURE, plain, REPAIR, REPORT } from './cues.ts';
import type { Facts } from './facts.ts';

export const APPROACHES = {
  call: 'One model call does better than an agent: there is nothing to explore or to try.',
  workflow: 'A fixed workflow does better than a free agent: the steps are known beforehand.',
  agent: 'An agent fits: each step depends on what the one before it finds.',
} as const;

export interface Advice {
  readonly use: readonly string[];
  readonly skip: readonly string[];
  readonly approach: keyof typeof APPROACHES;
  readonly command: string;
}

const FOR_KIND: Readonly<Record<Kind, string>> = {
  question: 'a direct answer',
  material: 'a schema and quotes as evidence',
  spec: 'a small goal, agreed on first',
  staged: 'a pipeline with gates',
  long: 'a goal with its state in files',
  parallel: 'subagents with handoffs',
  program: 'a script or tool, not model judgement',
};

const FOR_AUTONOMY: Readonly<Record<Autonomy, string[]>> = {
  step: ['your approval of each change'],
  guarded: ['the default permissions'],
  auto: [],
};

/** What is tempting and costly, each with the one value that calls for it. */
const HEAVY: readonly (readonly [Context | Kind, string])[] = [
  ['C3', 'a document map'],
  ['C4', 'a skill'],
  ['staged', 'a pipeline'],
  ['long', 'state files'],
  ['parallel', 'subagents'],
];

const CONSTRAINTS: Readonly<Partial<Record<Kind, string>>> = {
  material: 'Invent nothing: use only the material, and write "unknown" for what it lacks.',
  parallel: 'Delegate each independent part to a subagent, then merge their handoffs.',
  program: 'Get the result from a script or tool that you run, never by working it out yourself.',
};

export function adviceFor(
  task: string,
  placement: Placement,
  facts: Facts,
  options: TaskOptions,
): Advice {
  const { context, task: kind, autonomy } = placement;
  const [verb, words] = startOf(task, placement, facts);
  const isChange = ['spec', 'long'].includes(kind) || words.startsWith('/change ');
  const isProse = REPORT(plain(task)) && !CODE(plain(task));
  const checks = isChange && !isProse ? facts.checks : [];
  const given = [
    ...flags('check', checks),
    ...flags('constraint', words === task ? [CONSTRAINTS[kind]] : []),
    // A question changes nothing, so it needs no more rights than usual.
    ...flags('autonomy', kind === 'question' && autonomy !== 'step' ? [] : [autonomy]),
    ...flags('model', [options.model]),
    ...flags('base-url', [options.baseUrl]),
  ];
  const rest = words.startsWith('-') ? [...given, '--', quoted(words)] : [quoted(words), ...given];
  return {
    use: [
      FOR_KIND[kind],
      forContext(placement, facts),
      ...checks.map((check) => `the check ${check}`),
      ...FOR_AUTONOMY[autonomy],
    ],
    skip: HEAVY.filter(([value]) => value !== context && value !== kind).map(([, name]) => name),
    approach: approachOf(placement),
    command: ['waymark', verb, ...rest].join(' '),
  };
}

function forContext({ context, skill }: Placement, { instructions }: Facts): string {
  if (skill) return `the skill ${skill}`;
  return {
    C0: 'plain chat',
    C1: 'the material (as @FILE, or piped in), with structured output and nothing invented',
    C2: instructions ?? 'AGENTS.md, which `waymark init` starts',
    C3: `a map of the documents in ${instructions ?? 'AGENTS.md'}, to read only those that matter`,
    C4: 'a skill: once the steps work, keep them in .agents/skills/NAME/SKILL.md',
  }[context];
}

function approachOf({ context, task }: Placement): Advice['approach'] {
  if (task === 'program' || task === 'staged' || context === 'C4') return 'workflow';
  const isAtHand = context === 'C0' || context === 'C1';
  return isAtHand && (task === 'question' || task === 'material') ? 'call' : 'agent';
}

/** The command's verb, and the words that it is given. */
function startOf(task: string, { task: kind, skill }: Placement, facts: Facts): [string, string] {
  const text = plain(task);
  if (task.startsWith('/')) return ['run', task];
  if (kind === 'long') return ['goal', task];
  if (skill) return ['run', `/${skill} ${task}`];
  if (kind === 'staged') return ['run', `/${pipelineFor(text)} ${task}`];
  // For a repair, a check that must pass is all that there is to agree on.
  const isChecked = facts.checks.length > 0 || facts.hasChecksElsewhere;
  if (kind === 'spec') return [REPAIR(text) && isChecked ? 'run' : 'plan', task];
  const notes = facts.named.find(({ documents }) => documents > 1);
  if (kind === 'material' && notes && ACTIONS(text)) return ['run', `/actions ${notes.path}`];
  return ['run', task];
}

function pipelineFor(text: string): string {
  if (FEATURE(text)) return 'feature';
  return REPORT(text) ? 'report' : 'change';
}
