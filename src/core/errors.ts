/** Bad flags, config or task file: nothing was started. The message names the place and the fix. */
export class InputError extends Error {
  override name = 'InputError';
}

/** The store of runs can't be read or written. The message names the file and the fix. */
export class StoreError extends Error {
  override name = 'StoreError';
}

export type ModelErrorKind =
  | 'auth'
  | 'bad_request'
  | 'context_overflow'
  | 'model_not_found'
  | 'overloaded'
  | 'quota'
  | 'rate_limit'
  | 'network'
  | 'timeout';

export interface ModelErrorFacts {
  readonly retryable: boolean;
  /** Milliseconds that the provider asked for. */
  readonly retryAfter?: number;
  readonly status?: number;
  /** The real size of the window, where an overflow error names it. */
  readonly window?: number;
}

export class ModelError extends Error {
  override name = 'ModelError';
  readonly kind: ModelErrorKind;
  readonly facts: ModelErrorFacts;

  constructor(kind: ModelErrorKind, message: string, facts: ModelErrorFacts) {
    super(message);
    this.kind = kind;
    this.facts = facts;
  }
}

export interface ToolAdvice {
  /** What the model should do next. */
  readonly suggestion: string;
  /** The file, line or argument at fault. The tool's name is added to it. */
  readonly where?: string;
  /** Whether the very same call could succeed later. */
  readonly retryable?: boolean;
}

/** A failure that the model is told about, and can act on. */
export class ToolError extends Error {
  override name = 'ToolError';
  /** In snake case, such as `not_found`. */
  readonly type: string;
  readonly advice: ToolAdvice;

  constructor(type: string, message: string, advice: ToolAdvice) {
    super(message);
    this.type = type;
    this.advice = advice;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
