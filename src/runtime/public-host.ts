/** What users' plugins can rely on in every later release. See docs/plugins.md. */

import type { JsonObject } from '../core/json.ts';
import type {
  PluginEvidence,
  PluginProvider,
  PluginSandbox,
  PluginStorage,
} from '../core/plugin-ports.ts';

export type Plugin<Options = Record<string, unknown>> = (
  host: Host,
  options: Options,
) => void | Promise<void>;

export interface Host {
  /** A tool with the name of another replaces it. */
  tool<Input = Record<string, unknown>>(tool: PluginTool<Input>): void;
  /** Of all guards' rulings the strictest holds. No ruling allows. */
  guard(guard: (attempt: PluginAttempt, run: PluginRun) => Ruled | Promise<Ruled>): void;
  command(command: PluginCommand): void;
  /** Hears each event of the journal once it is stored. */
  listen(listener: (entry: PluginEntry, run: PluginRun) => unknown): void;
  /** With a built-in one's name, a provider or a kind of evidence replaces that. */
  provider(provider: PluginProvider): void;
  evidence(kind: PluginEvidence): void;
  /** Replaces the system's sandbox. */
  sandbox(sandbox: PluginSandbox): void;
  /** Counts only where `storage` in the user's config names the plugin. */
  storage(storage: PluginStorage): void;
  /** Runs when the plugin is unloaded. */
  defer(cleanup: () => unknown): void;

  allow(): PluginRuling;
  ask(reason: string): PluginRuling;
  deny(reason: string, suggestion?: string): PluginRuling;
  /** Throws, so that the model hears of a failure and of what to do next. */
  fail(message: string, advice?: PluginAdvice): never;
}

interface PluginTool<Input> {
  readonly name: string;
  readonly description: string;
  readonly permission: 'read-only' | 'write' | 'dangerous';
  /** A JSON Schema of the type `object`. Without one, the tool takes no arguments. */
  readonly input?: object;
  /** Seconds, or a duration such as `20m`. By default 10 minutes. */
  readonly timeout?: number | string;
  /** Gives text, or any value that JSON can hold. */
  run(input: Input, run: PluginRun): unknown;
}

interface PluginRun {
  readonly id: string;
  readonly cwd: string;
  /** Aborted when the run is interrupted or out of time. */
  readonly signal: AbortSignal;
}

interface PluginAttempt {
  readonly tool: string;
  readonly kind: 'read' | 'write' | 'exec' | 'send';
  /** An absolute path, a shell command, an address, or `tool:NAME`. */
  readonly target: string;
  readonly input: JsonObject;
}

interface PluginRuling {
  readonly decision: 'allow' | 'ask' | 'deny';
}

type Ruled = PluginRuling | undefined | void;

interface PluginCommand {
  readonly name: string;
  readonly summary: string;
  run(input: string, context: { cwd: string; tell: Say; send: Say }): unknown;
}

type Say = (text: string) => void;

interface PluginEntry {
  /** Milliseconds since 1970. */
  readonly at: number;
  readonly event: { readonly type: string };
}

interface PluginAdvice {
  /** In snake case, such as `not_found`. */
  readonly type?: string;
  readonly suggestion?: string;
  readonly retryable?: boolean;
}
