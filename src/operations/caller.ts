import type { Keeper, Surroundings } from '../compose.ts';
import type { JsonObject } from '../core/json.ts';
import type { Observer } from '../runtime/run.ts';
import { type Environment, waymarkHome } from '../settings/places.ts';

/** The host's side of an operation: where it runs, who runs it, and how to tell them things. */
export interface Caller extends Observer {
  readonly env: Environment;
  readonly cwd: string;
  /** Cancels the run. */
  readonly signal?: AbortSignal;
  /** Asked between steps. True leaves the run open there, to be resumed with news. */
  readonly shouldPause?: () => boolean;
  /** Without one, no job and no loaded model outlives the operation. */
  readonly keeper?: Keeper;
  /** More MCP servers, in the form of `.mcp.json`. They need no trust. */
  readonly mcpServers?: JsonObject;
  onStarted?(run: string): void;
  /** Absent where nobody can be asked. */
  consent?(question: string): Promise<boolean>;
  onDownload?(label: string, done: number, total: number): void;
}

export function surroundingsOf(caller: Caller): Surroundings {
  return {
    env: caller.env,
    home: waymarkHome(caller.env),
    consent: async (question) => (await caller.consent?.(question)) ?? false,
    onDownload: (label, done, total) => caller.onDownload?.(label, done, total),
  };
}

/** Who answers and amends, as the journal names them. */
export function personOf({ env }: Caller): string {
  return env.USER || env.USERNAME || env.LOGNAME || 'the user';
}

export function notice(caller: Caller, text: string): void {
  caller.onProgress?.({ type: 'notice', text });
}
