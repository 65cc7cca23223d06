import type { Command, Ended } from '../../core/ports.ts';
import type { Secrets } from '../../machinery/secrets.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that is needed to start a process. */
export interface Launch {
  readonly argv: readonly [string, ...string[]];
  readonly cwd: string;
  readonly env: Environment;
  /** It ends with Waymark by itself, and so needs no watchdog. */
  readonly isTethered?: boolean;
  /** Open files that the process gets as descriptors 3 and up. They are closed once it has them. */
  readonly files?: readonly number[];
  /** The shell's id as later commands see it, where that is not the id of the process. */
  readonly pid?: () => Promise<number | undefined>;
  /** Called once, when it is over. Gives lines to add to the output. */
  readonly finish?: (ended?: Outcome) => string;
}

export type Script = Pick<
  Command,
  'script' | 'cwd' | 'env' | 'grant' | 'copy' | 'isCheck' | 'readOnly'
>;
export type Outcome = Pick<Ended, 'exitCode' | 'output'>;

/** Puts a launch inside another program, which must pass on its standard streams and variables. */
export type Wrap = (launch: Launch, command: Script) => Launch | Promise<Launch>;

export interface ShellOptions {
  /** The folder for this run's output files. It is made on first need, for its owner only. */
  readonly outputs: string;
  readonly env: Environment;
  /** The secret variables that commands may have. */
  readonly granted: readonly string[];
  readonly secrets: Secrets;
  /** Makes the private folder for named pipes, in place of one in the temporary folder. */
  readonly pipesFolder?: () => string;
  /** Applied to every command and job. This is where a sandbox goes. */
  readonly wrap?: Wrap;
}
