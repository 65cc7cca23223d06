/** Tells a run that goes in circles from one that is merely slow to succeed. */

import { canonical, digest } from './digest.ts';
import type { CallPart } from './messages.ts';
import { portableName } from './tool-names.ts';

export const WARN_AT_REPEAT = 3;
export const STOP_AT_REPEAT = 5;
const STOP_AT_SAME_FAILURE = 3;
const STOP_AT_IDLE_CLAIM = 6;
const LONGEST_CYCLE = 6;

interface Move {
  /** A fingerprint of one step's calls and results. */
  readonly did: string;
  /** A fingerprint of the work as it stood. */
  readonly work: string;
}

export interface Habits {
  readonly trail: readonly Move[];
  readonly warned: boolean;
  /** The last claims that failed, since the work last changed. */
  readonly failures: readonly Ground[];
}

/** Fingerprints of why a claim failed. */
export interface Ground {
  readonly work: string;
  readonly complaint: string;
}

export const NO_HABITS: Habits = { trail: [], warned: false, failures: [] };

export function beginMove(habits: Habits, work: string): Habits {
  const warned = habits.warned && repeats(habits) >= WARN_AT_REPEAT;
  const trail = [...habits.trail.slice(-LONGEST_CYCLE * STOP_AT_REPEAT), { did: '', work }];
  return { ...habits, trail, warned };
}

export function extendMove(habits: Habits, what: string): Habits {
  const last = habits.trail.at(-1);
  if (!last) return habits;
  return { ...habits, trail: habits.trail.with(-1, { ...last, did: digest(last.did + what) }) };
}

export function failClaim(habits: Habits, ground: Ground): Habits {
  const failures = [...habits.failures.filter(({ work }) => work === ground.work), ground];
  return extendMove({ ...habits, failures }, ground.work + ground.complaint);
}

/** How many more claims may fail with no file changed. New wording buys a few, but not many. */
export function claimsLeft({ failures }: Habits): number {
  const same = failures.filter(({ complaint }) => complaint === failures.at(-1)?.complaint);
  return Math.min(STOP_AT_SAME_FAILURE - same.length, STOP_AT_IDLE_CLAIM - failures.length);
}

/** How often the latest step, or the latest short cycle of steps, has now happened in a row. */
export function repeats({ trail }: Habits): number {
  let most = 0;
  for (let period = 1; period <= LONGEST_CYCLE; period++) {
    let length = period;
    while (isSameMove(trail.at(-1 - length), trail.at(-1 - length + period), period)) length++;
    most = Math.max(most, Math.floor(length / period));
  }
  return most;
}

/** A cycle that keeps changing the files is work. One call over and over never is. */
function isSameMove(a: Move | undefined, b: Move | undefined, period: number): boolean {
  if (!a || !b || a.did !== b.did) return false;
  return period === 1 || a.work === b.work;
}

/** The same for two calls that differ only in their id or in the layout of their JSON. */
export function signatureOf(call: CallPart): string {
  try {
    return `${portableName(call.name)} ${canonical(JSON.parse(call.arguments))}`;
  } catch {
    return `${portableName(call.name)} ${call.arguments}`;
  }
}

const NOISE = [
  /\d{1,2}:\d\d:\d\d([.,]\d+)?/, // times of day
  /\b\d+(\.\d+)? ?(ms|s|µs|ns|secs?|seconds)\b/, // durations
  /\b(duration\w*|elapsed|time|pid|seed)\W{1,3}\d+(\.\d+)?/,
  /\b0x[0-9a-f]{6,}\b/, // addresses
  /\(node:\d+\)/,
  /\/(tmp|var\/folders)\/[\w./-]+/, // temporary files
  /\b[\w-]{1,40}\.log\b/, // the file that holds a long output
];
const ANY_NOISE = new RegExp(NOISE.map(({ source }) => source).join('|'), 'gi');

/** Drops what differs between two runs of one failing command. */
export function withoutNoise(output: string): string {
  return output.replace(ANY_NOISE, '');
}
