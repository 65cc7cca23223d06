/** The command that goes on from a handoff, under the whole of the run's contract. */

import { relative } from 'node:path';
import { stringify } from 'yaml';
import { type Contract, DEFAULT_LIMITS, type Evidence, type Limits } from '../core/contract.ts';
import type { State } from '../core/state.ts';
import { flags, quoted } from './command-line.ts';

export const TASK_TITLE = '# The contract of a handoff';

export function taskPathFor(handoff: string): string {
  return `${handoff.replace(/\.md$/i, '')}.task.yaml`;
}

/** A task file with what no flag can carry. Undefined where there is nothing of the kind. */
export function taskTextFor({
  evidence,
  boundaries: { write, env },
}: Contract): string | undefined {
  if (evidence.every(fitsFlag) && !write && env.length === 0) return undefined;
  const task = {
    result: 'Finish the work of the handoff.',
    evidence: evidence.map(asWritten),
    boundaries: { write, env },
  };
  return `${TASK_TITLE}\n${stringify(task)}`;
}

function fitsFlag(one: Evidence): boolean {
  return one.kind === 'run' && !one.cwd && !one.timeout;
}

export function asWritten({ kind, subject, ...options }: Evidence): object {
  const timeout = 'timeout' in options && options.timeout ? `${options.timeout}ms` : undefined;
  return { [kind]: subject, ...options, timeout };
}

/** To be typed in the run's folder. */
export function commandFor({ contract, place, setup }: State, file: string): string {
  const { evidence, constraints, boundaries, stop } = contract;
  const limit = (key: keyof Limits, unit = ''): string[] =>
    stop[key] === DEFAULT_LIMITS[key] ? [] : flags(`max-${key}`, [`${stop[key]}${unit}`]);
  const path = relative(place.cwd, file).replaceAll('\\', '/');
  const isMentionable = /^[\w][\w./-]*$/.test(path);
  const checks = evidence.map(({ subject }) => subject);
  return [
    `waymark run ${quoted(isMentionable ? `Continue @${path}` : 'Continue from this handoff')}`,
    ...(taskTextFor(contract) ? flags('task', [taskPathFor(path)]) : flags('check', checks)),
    ...flags('constraint', constraints),
    ...flags('protect', boundaries.protect),
    ...flags('network', boundaries.network),
    ...flags('service', boundaries.services),
    ...limit('steps'),
    ...limit('time', 'ms'),
    ...limit('cost'),
    ...flags('model', [setup.model]),
    ...flags('base-url', [setup.baseUrl]),
    ...flags('context-window', [setup.contextWindow?.toString()]),
    ...(isMentionable ? [] : [`< ${quoted(path)}`]),
  ].join(' ');
}
