import type { Contract } from '../core/contract.ts';
import type { Json } from '../core/json.ts';
import type { Progress, Shell } from '../core/ports.ts';

/** What a plugin can see and do in a run. */
export interface RunContext {
  readonly id: string;
  readonly cwd: string;
  readonly root: string;
  readonly contract: Contract;
  readonly signal: AbortSignal;
  readonly shell: Shell;
  /** Journals a value under a key that begins with the plugin's name. The latest one counts. */
  record(key: string, value: Json): Promise<void>;
  recall(key: string): Json | undefined;
  show(progress: Progress): void;
}
