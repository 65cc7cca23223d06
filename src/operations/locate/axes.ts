/** The three axes on which a task is placed, and what each value means. */

import type { Autonomy } from '../../core/events.ts';

export const CONTEXTS = {
  C0: 'needs no background',
  C1: 'needs only the material given',
  C2: "needs the project's or team's standing background",
  C3: 'needs finding in many documents',
  C4: 'follows a recurring procedure',
} as const;

export const KINDS = {
  question: 'only needs an answer or a short text',
  material: 'extracts from or reworks given material',
  spec: 'is one small goal',
  staged: 'has stages, each to pass before the next',
  long: 'outlasts one context window',
  parallel: 'has independent parts',
  program: 'has one right result, which a script computes',
} as const;

export const LEVELS: Readonly<Record<Autonomy, string>> = {
  step: 'is unclear, risky or hard to undo',
  guarded: 'can run freely within checks and permissions',
  auto: 'is low in risk, easy to check, and can be redone',
};

export type Context = keyof typeof CONTEXTS;
export type Kind = keyof typeof KINDS;

export interface Placement {
  readonly context: Context;
  readonly task: Kind;
  readonly autonomy: Autonomy;
  readonly why: string;
  /** The skill or prompt command that already does this. */
  readonly skill?: string;
}
