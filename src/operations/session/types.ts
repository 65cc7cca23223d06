/** What the terminal and an editor see of a conversation. */

import type { Autonomy, Entry, Wait } from '../../core/events.ts';
import type { Image, Usage } from '../../core/messages.ts';
import type { Result } from '../../core/result.ts';
import type { Caller } from '../caller.ts';
import type { Reply } from '../reply.ts';

export interface Words {
  readonly text: string;
  /** Attached as data, such as an editor's selection. */
  readonly material?: string;
  readonly images?: readonly Image[];
  /** The id of the question that these words answer, if it is still open. */
  readonly answers?: string;
}

/** A wait, with all that a person needs to decide it. */
export interface Request extends Wait {
  /** The call that it is about. */
  readonly call?: string;
  /** What that call would do to a file. `before` is absent for a new one. */
  readonly change?: {
    readonly path: string;
    readonly before?: string;
    readonly after: string;
    readonly diff: string;
  };
}

export interface Choice {
  readonly label: string;
  readonly detail?: string;
}

/** The person's side of a conversation. The run's events come through `onEntry` and `onProgress`. */
export interface Front extends Omit<Caller, 'signal'> {
  /** Undefined leaves the run waiting. */
  decide(request: Request, signal: AbortSignal): Promise<Reply | undefined>;
  /** Gives the index of the choice, or undefined for none. */
  choose(title: string, choices: readonly Choice[]): Promise<number | undefined>;
  /** A command's output, as plain text. */
  tell(text: string, tone?: 'error'): void;
  /** A turn has come to rest. */
  onResult(result: Result): void;
  /** The conversation is now another run with this past, or a new one with none. */
  onSwitched(past: Iterable<Entry>): void;
  onStatus(status: Standing): void;
}

export interface Standing {
  /** Absent until the first message. */
  readonly run?: string;
  /** Absent until one is named or found. */
  readonly model?: string;
  readonly autonomy: Autonomy;
  /** Tokens, once there is a context. */
  readonly context?: { readonly used: number; readonly window: number };
  readonly usage: Usage;
  readonly busy: boolean;
  /** What was typed while it works, and has not reached the model yet. */
  readonly unsent: readonly { readonly text: string; readonly when: 'steer' | 'queue' }[];
}

export interface CommandInfo {
  /** Without the slash. */
  readonly name: string;
  readonly summary: string;
  /** What may follow the name, such as `COMMAND`. */
  readonly hint?: string;
}

export interface Session {
  readonly standing: Standing;
  /**
   * Takes a message, a `/command` or a `!command`. While the run works, a message steers it at the
   * next step, or is queued as a follow-up. Resolves when all is at rest again, and never rejects:
   * a refusal is told, and its words are given back.
   */
  submit(words: Words, when?: 'steer' | 'queue'): Promise<{ refused?: Words }>;
  /** Stops the work at once, and gives back what had not reached the model. */
  interrupt(): Promise<Words[]>;
  /** Takes up an earlier run, and puts its open wait to the person. Throws `InputError`. */
  open(run: string): Promise<void>;
  /** Puts a wait that was left open to the person again. While it works, or with none, does nothing. */
  askAgain(): Promise<void>;
  /** The built-in commands, the plugins', and the skills. */
  commands(): Promise<CommandInfo[]>;
  /** Interrupts, and leaves nothing running. */
  close(): Promise<void>;
}
