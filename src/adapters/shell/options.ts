import type { Secrets } from '../../machinery/secrets.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that is needed to start a process. */
export interface Launch {
  readonly argv: readonly [string, ...string[]];
  readonly cwd: string;
  readonly env: Environment;
}

/** Puts a launch inside another program, which must pass on its standard streams and variables. */
export type Wrap = (launch: Launch) => Launch | Promise<Launch>;

export interface ShellOptions {
  /** The folder for this run's output files. It is made on first need, for its owner only. */
  readonly outputs: string;
  readonly env: Environment;
  /** The secret variables that commands may have. */
  readonly granted: readonly string[];
  readonly secrets: Secrets;
  /** Applied to every command and job. This is where a sandbox goes. */
  readonly wrap?: Wrap;
}
