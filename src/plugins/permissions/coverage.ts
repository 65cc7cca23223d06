/** How far the user's allow and ask rules reach over a command line. */

import type { Attempt, RunContext } from '../../api.ts';
import type { Assessed, Assessment } from './assessment.ts';
import { dangerOf } from './changes.ts';
import type { Concern } from './concerns.ts';
import type { Policy } from './policy.ts';

/** A command that nothing denies outright, with all that its ruling depends on. */
export interface Case extends Assessment {
  readonly attempt: Attempt;
  readonly line: string;
  readonly run: RunContext;
  readonly policy: Policy;
  readonly sandboxed: boolean;
}

/** The name of the rules that let one exact command line out of the sandbox. */
export const UNSANDBOXED = 'unsandboxed';

const WANTS_OUT = 'The model asks to run it outside the sandbox.';
const BESIDE = 'An allowed command needs to leave the sandbox, and no rule covers the rest.';

export function isLineAllowed(command: Case): boolean {
  const { attempt, line, policy } = command;
  const { allow } = policy.rulebook;
  return Boolean(allow.forTool(attempt.tool) ?? allow.forLine('bash', line)) || isLetOut(command);
}

export function isAllowed(part: Assessed, command: Case): boolean {
  return part.allowed || isLineAllowed(command);
}

/** The ask rule that covers the part. One that fits only the whole line covers all its parts. */
export function askingRule(part: Assessed, command: Case): string | undefined {
  const { attempt, line, parts, policy } = command;
  const { ask } = policy.rulebook;
  if (parts.some((one) => one.ask.rule)) return part.ask.rule;
  return ask.forTool(attempt.tool) ?? ask.forCommand('bash', line);
}

export function leavesSandbox({ attempt, parts, sandboxed }: Case): boolean {
  return (sandboxed && attempt.input.unsandboxed === true) || parts.some(leaves);
}

/** The part's concerns that no allow rule settles. */
export function unsettled(part: Assessed, command: Case): Concern[] {
  return part.concerns.filter(({ settledBy }) => {
    if (settledBy === undefined) return !isAllowed(part, command);
    return settledBy === 'none' || !isLetOut(command);
  });
}

/** The same for the whole line, which leaves the sandbox as one or not at all. */
export function openConcerns(command: Case): Concern[] {
  const { attempt, parts, sandboxed } = command;
  const open = parts.flatMap((part) => unsettled(part, command));
  if (attempt.permission === 'dangerous' && !isLineAllowed(command)) {
    open.push({ reason: dangerOf(attempt.tool) });
  }
  if (!sandboxed || !leavesSandbox(command) || isLetOut(command)) return open;
  if (open.some((concern) => concern.leaves)) return open;

  if (!parts.some(leaves)) return [...open, { reason: WANTS_OUT, leaves: true }];
  const isCovered = parts.every((part) => part.inert || isAllowed(part, command));
  return isCovered ? open : [...open, { reason: BESIDE, leaves: true }];
}

function leaves({ concerns }: Assessed): boolean {
  return concerns.some((concern) => concern.leaves);
}

function isLetOut({ line, policy }: Case): boolean {
  return policy.rulebook.allow.forLine(UNSANDBOXED, line) !== undefined;
}
