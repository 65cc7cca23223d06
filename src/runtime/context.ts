import type { Charter } from '../core/children.ts';
import type { Boundaries, Contract, Evidence, RunEvidence } from '../core/contract.ts';
import type { Answer, CallResult, Entry, Setup, Wait } from '../core/events.ts';
import type { History } from '../core/history.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Image, Prompt, Reply } from '../core/messages.ts';
import type { Progress, Shell, Workspace } from '../core/ports.ts';
import type { Result } from '../core/result.ts';
import type { RunChange } from '../core/state.ts';
import type { Order } from './order.ts';
import type { Keep, Tool } from './tool.ts';

export interface Question extends Pick<Wait, 'kind' | 'text' | 'always' | 'startsWork'> {
  /** Names exactly what is asked. An answer counts for this key and no other. */
  readonly key: string;
  readonly options?: readonly string[];
}

/** What a plugin can see and do in a run. */
export interface RunContext {
  readonly id: string;
  readonly cwd: string;
  readonly root: string;
  readonly setup: Setup;
  readonly contract: Contract;
  readonly charter: Charter;
  /** The contract's, with the task file, schemas and sources among what is protected. */
  readonly boundaries: Boundaries;
  /** The number of replies so far. */
  readonly step: number;
  /** The model's latest words. */
  readonly answer: string;
  /** What people have said in this run, and what else outlives a context. */
  readonly history: History;
  /** The model's window, in tokens. */
  readonly window: number;
  readonly signal: AbortSignal;
  readonly shell: Shell;
  readonly workspace: Workspace;

  /** The run's net changes, up to this moment. */
  readonly changes: () => Promise<RunChange[]>;
  /** The checks that count now: the task's, and the project's once a file has changed. */
  readonly dueChecks: () => RunEvidence[];
  /** Whether this evidence was looked at before the work, and didn't hold then. */
  readonly failedBefore: (evidence: Evidence) => boolean;
  /** Counts up whenever something ran or changed that could alter a check's result. */
  readonly epoch: number;
  /** Puts files back as they were before the run changed them. Returns those that it couldn't. */
  readonly putBack: (changes: readonly RunChange[]) => Promise<RunChange[]>;
  /** Whether the guards would let the model read this file without asking. */
  readonly mayRead: (path: string) => boolean;
  /**
   * Gives a person's answer if there is one. If not, it throws and the run waits; once answered,
   * the same step is taken again from its beginning. So ask before any effect.
   */
  readonly ask: (question: Question) => Answer;
  /** A request beside the loop, whose cost counts towards the run's. */
  readonly consult: (purpose: string, prompt: Prompt) => Promise<Reply>;
  /**
   * Sees a child run through to its end, or gives the result that it already has. Where the child
   * waits, so does this run. Readers work side by side, and one that writes or runs checks alone.
   */
  readonly delegate: (order: Order) => Promise<Result>;
  /** What this run, or one of its children, did. */
  readonly journalOf: (child: string) => Promise<Iterable<Entry>>;
  /** The tools that this run may call, by the names that the model uses. */
  readonly tools: () => ReadonlyMap<string, Tool>;
  /** The names of those that the model has in its list. */
  readonly listedTools: () => string[];
  /** Has every source of tools find all of its own. Returns why some could not. */
  readonly discover: () => Promise<string[]>;
  /** Whether `invoke` has begun a call under this id since the model's last reply. */
  readonly hasInvoked: (id: string) => boolean;
  /**
   * Calls a tool through the guards and the journal. Under one id, it takes effect at most once.
   * With `keep` it is a program's call: uncut, and refused if the id was used for another call.
   */
  readonly invoke: (
    id: string,
    tool: string,
    input: JsonObject,
    keep?: Keep,
  ) => Promise<CallResult>;
  /** Whether the user has words waiting. They are heard between steps, so a long one should end. */
  readonly shouldPause: () => boolean;
  /** Gives the turn to a director. */
  readonly handOver: (director: string, brief: Json) => Promise<void>;
  /** Tells the model something, at the tail of the prompt. */
  readonly note: (topic: string, text: string, label?: string) => Promise<void>;
  /** Gives the model a file as data, at the tail of the prompt. */
  readonly attach: (path: string, text: string, images?: readonly Image[]) => Promise<void>;
  /** Has a text that the model has seen carried into every later context. No text lets it go. */
  readonly keep: (key: string, text?: string) => Promise<void>;
  /** Adds evidence to the contract, and tells the model. `by` names where it comes from. */
  readonly require: (evidence: readonly Evidence[], by: string) => Promise<void>;
  /** Only for what a person has decided. `by` names them. */
  readonly amend: (contract: Contract, by: string) => Promise<void>;
  readonly propose: (evidence: RunEvidence) => Promise<void>;
  /** Adds to the receipt's list of what was not checked. Without a text, takes the topic off it. */
  readonly caveat: (topic: string, text?: string) => Promise<void>;
  /**
   * Journals a value under a key that begins with the plugin's name. The latest one counts.
   * One that announces an effect is `vital`, and outlives a power cut.
   */
  readonly record: (key: string, value: Json, vital?: true) => Promise<void>;
  readonly recall: (key: string) => Json | undefined;
  /** Replaces the secret values in a text. All that is journaled is masked anyway. */
  readonly mask: (text: string) => string;
  readonly show: (progress: Progress) => void;
}
