import { canonical } from './digest.ts';
import type { JsonObject } from './json.ts';

export interface RunEvidence {
  readonly kind: 'run';
  readonly subject: string;
  readonly cwd?: string;
  /** Milliseconds. */
  readonly timeout?: number;
}

export interface FileEvidence {
  readonly kind: 'file';
  readonly subject: string;
  readonly contains?: string;
}

export interface SchemaEvidence {
  readonly kind: 'schema';
  readonly subject: string;
  /** The schema itself. `subject` then names no file. */
  readonly inline?: JsonObject;
  readonly of?: string;
}

export interface QuotesEvidence {
  readonly kind: 'quotes';
  readonly subject: string;
  readonly of?: string;
  readonly verbatim?: readonly string[];
  /** The text is Markdown with its quotes in footnotes, and not JSON. */
  readonly footnotes?: boolean;
}

/** What the kinds that read a test tool's report share. Their subject is a glob. */
interface ReportedEvidence {
  readonly subject: string;
  /** Only what the work has changed counts. */
  readonly changed?: boolean;
  /** Runs the tool, in place of the configured command or the usual one. */
  readonly command?: string;
  /** Milliseconds. */
  readonly timeout?: number;
}

export interface ScenariosEvidence extends ReportedEvidence {
  readonly kind: 'scenarios';
  readonly of?: string;
  /** The scenarios are being written, so no test runs. */
  readonly draft?: boolean;
}

export interface MutationEvidence extends ReportedEvidence {
  readonly kind: 'mutation';
}

export interface OpinionEvidence {
  readonly kind: 'judge' | 'human';
  readonly subject: string;
}

/** Of a kind that a plugin adds, which `subject` names. */
export interface AddedEvidence {
  readonly kind: 'plugin';
  readonly subject: string;
  readonly of?: string;
  readonly with?: JsonObject;
}

/** One thing that must hold. `subject` is the value of its key in a task file. */
export type Evidence =
  | RunEvidence
  | FileEvidence
  | SchemaEvidence
  | QuotesEvidence
  | ScenariosEvidence
  | MutationEvidence
  | OpinionEvidence
  | AddedEvidence;

export interface Boundaries {
  /** Absent: the whole workspace. */
  readonly write?: readonly string[];
  readonly protect: readonly string[];
  readonly network: readonly string[];
  readonly services: readonly string[];
  readonly env: readonly string[];
}

export interface Limits {
  readonly steps: number;
  /** Milliseconds of work; waiting for a person doesn't count. */
  readonly time: number;
  /** US dollars. */
  readonly cost: number;
}

export interface Contract {
  readonly result: string;
  readonly evidence: readonly Evidence[];
  /** The project's own checks, which are due only once the run has changed a file. */
  readonly onChange: readonly RunEvidence[];
  readonly constraints: readonly string[];
  readonly boundaries: Boundaries;
  readonly stop: Limits;
}

export type Judge = 'program' | 'model' | 'person';

/** Where a quoted item stands in its source. */
export interface Citation {
  /** The item's place in the JSON, such as `items[2]`. */
  readonly item: string;
  readonly quote: string;
  readonly file: string;
  readonly line: number;
}

/** What was seen when a piece of evidence was checked. */
export interface Finding {
  readonly held: boolean;
  /** Why it failed, or what the check printed. */
  readonly output?: string;
  readonly exitCode?: number;
  /** The file with the whole output, where `output` is a part of it. */
  readonly log?: string;
  readonly citations?: readonly Citation[];
  /** A model judged, though the evidence as it is written doesn't say so. */
  readonly isOpinion?: true;
}

export const DEFAULT_LIMITS: Limits = { steps: 300, time: 60 * 60_000, cost: 10 };

/** Enough for a night. */
export const GOAL_LIMITS: Limits = { steps: 3000, time: 8 * 60 * 60_000, cost: 50 };

export const PLUGIN_KIND = 'plugin ';

/** The name that the code which checks it is registered under. */
export function checkerOf({ kind, subject }: Evidence): string {
  return kind === 'plugin' ? PLUGIN_KIND + subject : kind;
}

/** `opinions` are the checkers that have turned out to ask a model. */
export function judgeOf(evidence: Evidence, opinions?: ReadonlySet<string>): Judge {
  const { kind } = evidence;
  if (kind === 'judge' || opinions?.has(checkerOf(evidence))) return 'model';
  return kind === 'human' ? 'person' : 'program';
}

/** Checking it may run the project's code. */
export function runsCode(evidence: Evidence): boolean {
  if (evidence.kind === 'scenarios') return !evidence.draft;
  return ['run', 'mutation', 'plugin'].includes(evidence.kind);
}

/** A model's opinion is never enough alone for `verified`. */
export function isProof(evidence: Evidence, opinions?: ReadonlySet<string>): boolean {
  return judgeOf(evidence, opinions) !== 'model';
}

/** The same for two pieces of evidence that ask for the same thing. */
export function keyOf(evidence: Evidence): string {
  return canonical(evidence);
}
