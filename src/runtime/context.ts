import type { Contract } from '../core/contract.ts';
import type { Answer, Setup, Wait } from '../core/events.ts';
import type { Json } from '../core/json.ts';
import type { Prompt, Reply } from '../core/messages.ts';
import type { Progress, Shell, Workspace } from '../core/ports.ts';
import type { RunChange } from '../core/state.ts';

export interface Question extends Pick<Wait, 'kind' | 'text'> {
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
  /** The number of replies so far. */
  readonly step: number;
  /** The model's latest words. */
  readonly answer: string;
  readonly signal: AbortSignal;
  readonly shell: Shell;
  readonly workspace: Workspace;

  /** The run's net changes, up to this moment. */
  readonly changes: () => Promise<RunChange[]>;
  /** Whether the guards would let the model read this file without asking. */
  readonly mayRead: (path: string) => boolean;
  /**
   * Gives a person's answer if there is one. If not, it throws and the run waits; once answered,
   * the same step is taken again from its beginning. So ask before any effect.
   */
  readonly ask: (question: Question) => Answer;
  /** A request beside the loop, whose cost counts towards the run's. */
  readonly consult: (purpose: string, prompt: Prompt) => Promise<Reply>;
  /** Tells the model something, at the tail of the prompt. */
  readonly note: (topic: string, text: string) => Promise<void>;
  /** Journals a value under a key that begins with the plugin's name. The latest one counts. */
  readonly record: (key: string, value: Json) => Promise<void>;
  readonly recall: (key: string) => Json | undefined;
  /** Replaces the secret values in a text. All that is journaled is masked anyway. */
  readonly mask: (text: string) => string;
  readonly show: (progress: Progress) => void;
}
