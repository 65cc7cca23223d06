/** Runs that work for another. Each has its own journal, and spends its parent's budget. */

import type { EventOf, Status } from './events.ts';
import { NO_USAGE, type Usage } from './messages.ts';
import type { Planning } from './planning.ts';
import type { Change, Tree } from './ports.ts';

export interface Role {
  readonly name: string;
  readonly prompt?: string;
  /** The only tools that it has. Absent: all. */
  readonly tools?: readonly string[];
  /** Tools that it lacks. */
  readonly without?: readonly string[];
  /** Lists of rules such as `bash(git diff:*)`. A call must fit each list that names its tool. */
  readonly scopes?: readonly (readonly string[])[];
}

/** What a run is, for all of its life. No flag and no resume changes it. */
export interface Charter {
  readonly parent?: string;
  /** How many runs stand above it. */
  readonly depth?: number;
  readonly role?: Role;
  readonly readOnly?: boolean;
  /** It works in rounds. With `rollback`, one that breaks a check is taken back. */
  readonly goal?: { readonly name: string; readonly rollback?: boolean };
  /** What the user had denied to the runs above it, and to their other children, when it began. */
  readonly denied?: readonly { readonly kind: string; readonly target: string }[];
  readonly planning?: Planning;
  /** Added to the environment of its commands and checks. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The files as they were before the larger work that it is a part of. */
  readonly since?: Tree;
  /** It stops once so many of its claims have failed. */
  readonly claims?: number;
  /** Earlier work that no audit has looked at. It is audited as if it were this run's. */
  readonly unaudited?: readonly Change[];
}

/** Why a run stops at the last failed claim that its charter allows. */
export const OUT_OF_CLAIMS = 'The evidence did not hold.';

/** A child, as its parent knows it. */
export interface Child {
  readonly run: string;
  readonly label: string;
  readonly steps: number;
  readonly usage: Usage;
  /** Absent while it has work left. */
  readonly status?: Status;
}

export interface Enrolled extends Child {
  /** It goes on if it is ordered again. Until then, its status stands. */
  readonly reopened?: boolean;
}

/** By the key that each was ordered under. */
export type Children = ReadonlyMap<string, Enrolled>;

export function isAtRest({ status, reopened }: Enrolled): boolean {
  return status !== undefined && !reopened;
}

export function childId(parent: string, children: Children): string {
  return `${parent}-${children.size + 1}`;
}

/** The run and all those above it. */
export function lineageOf(run: string): string[] {
  return run.split('-').map((_part, index, parts) => parts.slice(0, index + 1).join('-'));
}

export function startChild(children: Children, event: EventOf<'child.started'>): Children {
  const { key, run, label } = event;
  const { steps = 0, usage = NO_USAGE } = children.get(key) ?? {};
  return new Map(children).set(key, { run, label, steps, usage });
}

export function updateChild(children: Children, key: string, change: Partial<Enrolled>): Children {
  const child = children.get(key);
  return child ? new Map(children).set(key, { ...child, ...change }) : children;
}

/** A parent that is resumed lets go on what was cut short, and with new limits what had run out. */
export function reopenChildren(children: Children, regrant: boolean): Children {
  const goesOn = ({ status }: Child): boolean =>
    status === 'failed' || status === 'cancelled' || (status === 'stopped' && regrant);
  return new Map(
    children
      .entries()
      .map(([key, child]) => [key, goesOn(child) ? { ...child, reopened: true } : child]),
  );
}

/** Children report totals, so a report that a crash swallowed is made up for by the next. */
export function usageSince(before: Usage, now: Usage): Usage {
  return {
    input: now.input - before.input,
    cached: now.cached - before.cached,
    output: now.output - before.output,
    cost: now.cost === null ? null : now.cost - (before.cost ?? 0),
  };
}
