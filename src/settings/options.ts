import type { Autonomy } from '../core/events.ts';

/** What every way of running a task accepts. Each is the flag of the same name. */
export interface TaskOptions {
  /** `PROVIDER/ID`, such as `anthropic/claude-sonnet-4-5`. */
  readonly model?: string;
  /** Includes the version, as in `http://127.0.0.1:8080/v1`. */
  readonly baseUrl?: string;
  readonly contextWindow?: number | string;
  /** `text` drives a model that has no native tool calls. */
  readonly toolCalls?: 'native' | 'text';
  /** Commands that must exit 0. */
  readonly checks?: readonly string[];
  readonly constraints?: readonly string[];
  /** Globs of files that the run may not change. */
  readonly protect?: readonly string[];
  /** Hosts that commands may reach. */
  readonly network?: readonly string[];
  /** Ports and sockets of this machine that commands may reach. */
  readonly services?: readonly string[];
  /** False: commands run with all of the user's rights. */
  readonly sandbox?: boolean;
  readonly autonomy?: Autonomy;
  readonly maxSteps?: number | string;
  /** Such as `20m`, or a number of seconds. */
  readonly maxTime?: number | string;
  /** US dollars. */
  readonly maxCost?: number | string;
  /** Lets the project's config run code, for this run. */
  readonly trust?: boolean;
  /** Names a set of plugins and features in config. */
  readonly profile?: string;
}

export interface StartOptions extends TaskOptions {
  readonly task?: string;
  readonly taskFile?: string;
  /** Text that is attached to the task as data. */
  readonly material?: string;
  /** False: the checks don't run before the work. */
  readonly baseline?: boolean;
  readonly cwd?: string;
}
