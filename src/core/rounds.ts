/** A goal is one run, whose rounds are new contexts. This tells progress from mere activity. */

import { type Evidence, keyOf } from './contract.ts';
import type { Place } from './events.ts';
import { dueEvidence } from './findings.ts';
import type { Files, State } from './state.ts';

export const MOST_IDLE_ROUNDS = 3;

/** How things stood when a round began. */
export interface Round {
  readonly number: number;
  readonly steps: number;
  readonly files: Files;
  /** How many things the user had said. */
  readonly heard: number;
  /** The keys of the evidence that held then, and of all that has held at any round's start. */
  readonly held: readonly string[];
  readonly everHeld: readonly string[];
  /** How many rounds in a row before it changed nothing. */
  readonly idle: number;
}

export function beginRound(state: State, number: number): Round {
  const held = heldNow(state);
  const everHeld = [...new Set([...(state.round?.everHeld ?? []), ...held])];
  return {
    number,
    steps: state.steps,
    files: state.files,
    heard: heardIn(state),
    held,
    everHeld,
    idle: idleRounds(state),
  };
}

/** How many rounds in a row, the present one included, changed neither the work nor the evidence. */
export function idleRounds(state: State): number {
  const { round, steps } = state;
  // What the user has just said deserves a round.
  if (!round || heardIn(state) > round.heard) return 0;
  if (steps === round.steps) return round.idle;
  return hasProgressed(round, state) ? 0 : round.idle + 1;
}

export function hasProgressed(round: Round, state: State): boolean {
  const { partial, epoch, work } = state.files;
  // Where the workspace can't be scanned, any command counts as a change.
  const hasWorked = partial ? epoch !== round.files.epoch : work !== round.files.work;
  return hasWorked || heldNow(state).join() !== round.held.join();
}

/** The evidence among these keys that failed when it was last looked at. */
export function brokenOf(keys: readonly string[], state: State): Evidence[] {
  return dueEvidence(state).filter((one) => keys.includes(keyOf(one)) && !holds(one, state));
}

function heardIn({ history }: State): number {
  return history.told.filter(({ text }) => text).length;
}

function heldNow(state: State): string[] {
  return dueEvidence(state)
    .filter((one) => holds(one, state))
    .map(keyOf);
}

function holds(evidence: Evidence, { history }: State): boolean {
  return history.checks.get(keyOf(evidence))?.finding.held ?? false;
}

/** A goal's notes are not its work. `path` is from the workspace's root. */
export function isNote(path: string, { notes }: Place): boolean {
  return notes !== undefined && path.startsWith(`${notes}/`) && path !== `${notes}/task.yaml`;
}
