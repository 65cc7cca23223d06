import { canonical } from './digest.ts';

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

export interface OpinionEvidence {
  readonly kind: 'judge' | 'human';
  readonly subject: string;
}

/** One thing that must hold. `subject` is the value of its key in a task file. */
export type Evidence =
  RunEvidence | FileEvidence | SchemaEvidence | QuotesEvidence | OpinionEvidence;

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
}

export const DEFAULT_LIMITS: Limits = { steps: 300, time: 60 * 60_000, cost: 10 };

export function judgeOf({ kind }: Evidence): Judge {
  if (kind === 'judge') return 'model';
  return kind === 'human' ? 'person' : 'program';
}

/** A model's opinion is never enough alone for `verified`. */
export function isProof(evidence: Evidence): boolean {
  return judgeOf(evidence) !== 'model';
}

/** The same for two pieces of evidence that ask for the same thing. */
export function keyOf(evidence: Evidence): string {
  return canonical(evidence);
}
