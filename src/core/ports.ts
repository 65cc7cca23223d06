import type { Grant } from './boundaries.ts';
import type { Boundaries } from './contract.ts';
import type { Entry, Status } from './events.ts';
import type { Prompt, Reply } from './messages.ts';

/** What is shown while it happens, and never stored. */
export type Progress =
  | { readonly type: 'text' | 'reasoning'; readonly text: string }
  /** What has streamed of this reply so far is void. */
  | { readonly type: 'retry'; readonly reason: string; readonly delay: number }
  | { readonly type: 'output'; readonly text: string }
  | { readonly type: 'checking'; readonly subject: string }
  /** What a subagent or a stage is doing. */
  | { readonly type: 'child'; readonly run: string; readonly label: string; readonly text: string }
  | { readonly type: 'notice'; readonly text: string };

export interface Asking {
  readonly run: string;
  /** `step` in the loop, or another word for other work. */
  readonly purpose: string;
  /** The window as the run knows it, which may be smaller than the model was opened with. */
  readonly window?: number;
  readonly signal: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Model {
  /** Gives a whole reply or none: throws a `ModelError`, or the signal's reason. */
  ask(prompt: Prompt, asking: Asking): Promise<Reply>;
  close?(): Promise<void>;
}

/** One run's log. */
export interface Journal {
  /** Compare-and-set, all or nothing: fails if the run already has an entry at one `seq`. */
  append(entries: readonly Entry[]): Promise<void>;
  /** Lets another process write the run. */
  release(): Promise<void>;
}

export interface RunSummary {
  readonly run: string;
  readonly workspace: string;
  readonly task: string;
  readonly status: Status | 'running';
  readonly model: string;
  readonly steps: number;
  readonly cost: number | null;
  /** Milliseconds since 1970. */
  readonly started: number;
}

/** Every run's log. */
export interface Store {
  /** Makes the caller the run's one writer, or throws `InputError` if it has one. */
  hold(run: string): Promise<Journal>;
  isHeld(run: string): Promise<boolean>;
  entries(run: string): Promise<Iterable<Entry>>;
  /** Newest first. Children, whose ids hold a hyphen, are listed only for a prefix that does. */
  list(query: { workspace?: string; prefix?: string; limit: number }): Promise<RunSummary[]>;
  close(): Promise<void>;
}

export interface Command {
  /** Text for the shell. */
  readonly script: string;
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Milliseconds, after which the whole process tree is ended. */
  readonly timeout: number;
  /** Ends the process tree too; `run` then throws the signal's reason. */
  readonly signal: AbortSignal;
  /** The latest output, a few times a second at most. */
  readonly onOutput?: (text: string) => void;
  /** What this one command may do beyond the boundaries. */
  readonly grant?: Grant;
  /**
   * A scratch copy that the command may write to, instead of the workspace. A sandbox that mounts
   * shows it at the workspace's own path, and `cwd` is then a path in the workspace.
   */
  readonly copy?: string;
  /** It is evidence, so a sandbox keeps the run's temporary files from it. A `copy` implies this. */
  readonly isCheck?: boolean;
  /** A sandbox lets it write to nothing but the run's temporary files. */
  readonly readOnly?: boolean;
}

export interface Ended {
  /** 128 plus the number of the signal, where one ended it. */
  readonly exitCode: number;
  readonly timedOut: boolean;
  /** Both streams in the order written; head and tail where it is large. */
  readonly output: string;
  /** Holds the output up to a cap, where `output` is not all of it. */
  readonly file?: string;
}

export interface Job {
  /** What `kill` takes in a later command. */
  readonly pid: number;
  /** Collects the job's output, up to a cap. */
  readonly file: string;
}

export interface Sandbox {
  readonly name: string;
  /** Whether it can show a folder at another path. */
  readonly mounts: boolean;
  /** Whether commands have started since that time, and none of them could change this path. */
  held(path: string, since: number): boolean;
}

export interface Shell {
  /** Such as `bash` or `powershell`, for the model to know. */
  readonly name: string;
  /** Holds for every command from now on. Its globs start from the run's folder. */
  confine(boundaries: Boundaries): void;
  /** Undefined where commands run with all of the user's rights. */
  sandbox(): Promise<Sandbox | undefined>;
  /** Whether anything that a command left behind still runs. */
  busy(): boolean;
  /** Returns when the shell exits, even though its children hold its output. */
  run(command: Command): Promise<Ended>;
  /** Starts a job that lasts until `close`. */
  start(command: Pick<Command, 'script' | 'cwd' | 'env' | 'grant'>): Promise<Job>;
  /** Ends all that still runs. */
  close(): Promise<void>;
}

/** A file's content and kind (plain with its mode, or link). Equal files have equal versions. */
export type Version = string;

/** The state of every tracked file. Equal states have equal ids. */
export type Tree = string;

export interface Change {
  /** From the workspace's root, with `/` between the parts. */
  readonly path: string;
  /** Absent where the file was created. */
  readonly before?: Version;
  /** Absent where the file was removed. */
  readonly after?: Version;
}

export interface Workspace {
  /**
   * Stores the files that are not ignored, and those that `previous` tracked even if they now are.
   * With `only`, looks at just these paths, ignored or not, and takes the rest from `previous`.
   */
  snapshot(previous?: Tree, only?: readonly string[]): Promise<Tree>;
  diff(from: Tree, to: Tree): Promise<Change[]>;
  list(tree: Tree): Promise<ReadonlyMap<string, Version>>;
  /** Undefined where the content was too large to keep, or has been pruned. */
  read(version: Version): Promise<Uint8Array | undefined>;
  /** Puts a version at a path, or removes the file for none. Never writes through a link. */
  restore(path: string, version: Version | undefined, root?: string): Promise<void>;
  close(): Promise<void>;
}
