import type { Activity } from '../../operations/activity.ts';
import type { StartOptions } from '../../settings/options.ts';

/** The lines of `--json` before the last, and notices, which the command prints on stderr. */
export type RunEvent =
  | Activity
  | { readonly type: 'started'; readonly run: string }
  | { readonly type: 'notice'; readonly text: string };

export interface RunOptions extends StartOptions {
  /** In place of `process.env`: keys, `WAYMARK_HOME`, and the variables that commands get. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** A file, from `cwd`, that gets the state of the work when the run ends. */
  readonly handoff?: string;
  /** Ends the run as `cancelled`. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
}
