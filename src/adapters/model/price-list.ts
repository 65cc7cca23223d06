/** The shape of the snapshot of @pydantic/genai-prices that scripts/prices.ts writes. */

/** A string matches the id that equals it. All text but a `regex` is in lower case. */
export type Match =
  | string
  | { readonly or: readonly Match[] }
  | { readonly and: readonly Match[] }
  | { readonly starts_with: string }
  | { readonly ends_with: string }
  | { readonly contains: string }
  | { readonly regex: string };

/** For a million tokens. A tier prices all of a request whose input is above its start. */
export type Rate =
  | number
  | {
      readonly base: number;
      readonly tiers: readonly { readonly start: number; readonly price: number }[];
    };

export interface Tariff {
  readonly input: Rate;
  readonly output: Rate;
  readonly cached?: Rate;
  readonly cacheWrite?: Rate;
  /** For a thousand requests. */
  readonly requests?: Rate;
  /** When it came into force, in milliseconds since 1970. */
  readonly since?: number;
  /** The part of each day in which it applies, in milliseconds since midnight UTC. */
  readonly daily?: readonly [start: number, end: number];
}

/** A window of 0 is unknown. A model that is not sold by the token has no tariffs. */
export type ListedModel = readonly [match: Match, window: number, ...tariffs: Tariff[]];

export interface Seller {
  readonly id: string;
  /** A regular expression for the start of its address. */
  readonly address: string;
  /** The models that it makes. */
  readonly makes?: Match;
  /** The sellers whose prices stand for models that it doesn't list. */
  readonly resells?: readonly string[];
  /** A chunk of its own, so that a start loads one seller's models and not everyone's. */
  load(): Promise<{ readonly MODELS: readonly ListedModel[] }>;
}
