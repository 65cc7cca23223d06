/**
 * The ports as users' plugins supply them. They are narrower than those in ports.ts, since they
 * must stay as they are in every later release. See docs/plugin-ports.md.
 */

import type { JsonObject } from './json.ts';

export interface PluginProvider {
  /** What stands before the slash in `--model NAME/ID`. */
  readonly name: string;
  /** In tokens. */
  readonly window: number;
  /** US dollars for a million tokens. */
  readonly price?: { readonly input: number; readonly output: number; readonly cached?: number };
  ask(
    request: PluginRequest,
    asking: { readonly signal: AbortSignal; readonly stream: (text: string) => void },
  ): PluginReply | Promise<PluginReply>;
}

export interface PluginRequest {
  /** What stands after the slash. */
  readonly model: string;
  readonly baseUrl?: string;
  readonly system: string;
  readonly tools: readonly { name: string; description: string; input: JsonObject }[];
  readonly messages: readonly PluginMessage[];
}

export interface PluginMessage {
  readonly role: 'user' | 'assistant' | 'tool';
  readonly text: string;
  /** `data` is Base64. */
  readonly images?: readonly { mediaType: string; data: string }[];
  /** An assistant's. `arguments` is JSON text. */
  readonly calls?: readonly { id: string; name: string; arguments: string }[];
  /** The id of the call that a tool answers. */
  readonly call?: string;
  readonly failed?: boolean;
}

export interface PluginReply {
  readonly text?: string;
  readonly calls?: readonly { id?: string; name: string; arguments?: string | object }[];
  readonly finish?: 'done' | 'cut' | 'refused';
  /** In tokens. `input` includes `cached`. */
  readonly usage?: { readonly input: number; readonly output: number; readonly cached?: number };
}

export interface PluginSandbox {
  readonly name: string;
  /** Gives the program and arguments that run the command within the limits. */
  wrap(command: PluginLaunch, limits: PluginLimits): readonly string[] | Promise<readonly string[]>;
}

interface PluginLaunch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** Each list of absolute paths overrides the ones before it. */
interface PluginLimits {
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  readonly hidden: readonly string[];
  readonly network: readonly string[];
  readonly services: readonly string[];
}

export interface PluginStorage {
  /**
   * Stores the entries and replaces the run's summary, durably and all or nothing. Stores nothing
   * and gives false unless the run has exactly `at` entries.
   */
  append(run: string, at: number, entries: readonly string[], summary: string): Later<boolean>;
  /** In order. None for an unknown run. */
  entries(run: string): Later<Iterable<string>>;
  /** The latest of each run, in any order. */
  summaries(): Later<Iterable<string>>;
}

export interface PluginEvidence {
  readonly name: string;
  /** A model's opinion is never enough alone for `verified`. */
  readonly judge: 'program' | 'model';
  /** Seconds, or a duration such as `20m`. By default 10 minutes. */
  readonly timeout?: number | string;
  /** Tells the model what must hold. Throws for an item that never could. */
  describe(item: PluginItem): Later<string>;
  check(item: PluginItem, run: PluginCheck): Later<{ held: boolean; output?: string }>;
}

interface PluginItem {
  readonly subject: string;
  readonly of?: string;
  readonly with: JsonObject;
}

interface PluginCheck {
  readonly cwd: string;
  readonly answer: string;
  readonly signal: AbortSignal;
  /** Asks the run's model, at the run's cost. Only for a kind that a model judges. */
  readonly consult: (prompt: string) => Promise<string>;
}

type Later<Value> = Value | Promise<Value>;
