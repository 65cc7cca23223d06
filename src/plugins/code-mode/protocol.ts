/** The code and its host take turns: one result goes in, and the calls that it led to come out. */

export const LIMITS = {
  /** Milliseconds that the code itself computes. Waiting for a tool doesn't count. */
  time: 10_000,
  megabytes: 256,
  calls: 1000,
  /** Characters of the return value, of one call's arguments, and of one call's result. */
  output: 20_000,
  input: 4_000_000,
  result: 32_000_000,
};

/** How the code is named in a stack. */
export const FILE = 'code.js';

/** All that the code's course depends on, besides the results of its calls. */
export interface Origin {
  readonly code: string;
  readonly seed: number;
  readonly began: number;
}

export interface Request {
  readonly tool: string;
  /** JSON. */
  readonly input: string;
  readonly stack: string;
}

/** For the oldest call that has none yet. The order never depends on which tool was quicker. */
export type Response =
  | { readonly json: string; readonly at: number }
  | { readonly error: string; readonly text: string };

export interface Thrown {
  readonly message: string;
  readonly stack: string;
}

export interface Turn {
  readonly requests: readonly Request[];
  readonly returned?: string;
  readonly thrown?: Thrown;
  readonly isLate?: boolean;
}
