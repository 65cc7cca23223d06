import type { JsonObject } from '../../../core/json.ts';

export interface Tokens {
  /** All input tokens: those read from the cache and those written to it are among them. */
  readonly input: number;
  readonly cached: number;
  readonly cacheWrite: number;
  readonly output: number;
}

/** One model at one address. */
export interface Endpoint {
  /** `PROVIDER/ID`, which replies carry as their `model`. */
  readonly name: string;
  readonly format: 'chat' | 'messages' | 'responses' | 'gemini';
  readonly id: string;
  /** Includes the version, as in `https://api.anthropic.com/v1`. */
  readonly baseUrl: string;
  readonly key?: string;
  readonly maxOutput?: number;
  /** Tokens, for a request and its reply together. */
  readonly window?: number;
  /** Milliseconds of silence after which a request is given up. */
  readonly idleTimeout?: number;
  /** The preset's name, for its quirks. */
  readonly vendor?: string;
  /** The user's extra request fields, such as `temperature`. A null removes a field. */
  readonly extraBody?: JsonObject;
  /** US dollars. */
  readonly price?: (tokens: Tokens) => number;
}
