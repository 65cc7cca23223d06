import type { Charter, Child } from './children.ts';
import type { Contract, Evidence, Finding, RunEvidence } from './contract.ts';
import type { Json } from './json.ts';
import type { Image, Message, Reply, ToolSpec, Usage } from './messages.ts';
import type { Change, Tree } from './ports.ts';
import type { EvidenceResult } from './result.ts';

/** The version of the events below. A change that old journals can't follow needs a migration. */
export const JOURNAL_FORMAT = 1;

export type Status = 'verified' | 'answered' | 'failed' | 'waiting' | 'stopped' | 'cancelled';

export type Autonomy = 'step' | 'guarded' | 'auto';

/** How a run is carried out. `resume` keeps these unless a flag changes them. */
export interface Setup {
  readonly model: string;
  readonly baseUrl?: string;
  readonly contextWindow?: number;
  readonly toolCalls?: 'native' | 'text';
  readonly autonomy: Autonomy;
  readonly trust: boolean;
  /** False: commands run with all of the user's rights. */
  readonly sandbox?: boolean;
  /** Names a set of plugins in config. */
  readonly profile?: string;
}

export interface Place {
  readonly workspace: string;
  /** Where commands, checks and relative paths start. */
  readonly cwd: string;
  readonly taskFile?: string;
  /** A goal's folder, from the workspace's root. It is always writable, and is not the work. */
  readonly notes?: string;
}

/** A run's place, and the folders around it that boundaries are drawn by. */
export interface Layout extends Place {
  /** Waymark's home, which a run may neither read nor change. */
  readonly home: string;
  readonly userHome: string;
  /** The run's own folder in Waymark's home, which it may read. */
  readonly outputs: string;
  /** The folders of tools, prompts and evals that the config in force points to. */
  readonly repositories?: readonly string[];
}

export interface Wait {
  readonly id: string;
  readonly kind: 'question' | 'approval';
  readonly text: string;
  readonly options: readonly string[];
  readonly always?: Remembered;
  /** Approving starts a new run, unless the answer says `later`. */
  readonly startsWork?: true;
}

/** What "always" would allow from then on, in this workspace. */
export interface Remembered {
  readonly allow?: readonly string[];
  readonly network?: readonly string[];
  readonly services?: readonly string[];
}

export interface Answer {
  /** Absent for a question. */
  readonly approved?: boolean;
  /** The answer to a question, or the reason given with a decision. */
  readonly text?: string;
  readonly later?: true;
  readonly by: string;
}

export interface CallResult {
  readonly text: string;
  readonly images?: readonly Image[];
  /** The `error_type`, where the call failed. */
  readonly error?: string;
  /** For people only, such as a diff. The model never sees it. */
  readonly display?: string;
  /** Ends the run as `stopped`, for this reason. */
  readonly stop?: string;
  /** What a program needs to get the whole result again. */
  readonly kept?: Json;
}

/** A call that a tool or a director makes, which no reply holds. */
export interface Inner {
  readonly tool: string;
  readonly input: Json;
  /** Only a program's call has one: a digest, by which a replay knows that it is the same call. */
  readonly mark?: string;
}

/** How a part of a request is named to the user. */
export interface Labelled {
  readonly kind: 'system' | 'instructions' | 'skills';
  readonly label: string;
}

/** Who changed the files: the model's calls, a check, or anything else. */
export type Author = 'run' | 'check' | 'outside';

export type Event =
  | {
      readonly type: 'run.opened';
      readonly format: number;
      readonly place: Place;
      readonly setup: Setup;
      readonly contract: Contract;
      readonly baseline: boolean;
      readonly charter?: Charter;
    }
  | {
      readonly type: 'run.resumed';
      readonly setup: Setup;
      readonly regrant: boolean;
      /** The user stated the window, so what was learned of it is void. */
      readonly resized?: true;
    }
  | { readonly type: 'contract.amended'; readonly contract: Contract; readonly by: string }
  | {
      readonly type: 'context.opened';
      readonly reason: string;
      readonly system: string;
      /** What `system` is made of, in order, with a blank line between each two. */
      readonly sections: readonly (Labelled & { readonly length: number })[];
      readonly tools: readonly ToolSpec[];
      readonly seed: readonly Message[];
      /** The model's part of the seed, which stands if the next summary fails. */
      readonly summary?: string;
      /** The round of a goal that it begins, and the news for a person, if there is any. */
      readonly round?: number;
      readonly report?: string;
    }
  /** `window`: what a provider's refusal showed the window to be. */
  | { readonly type: 'compaction.requested'; readonly reason: string; readonly window?: number }
  | {
      readonly type: 'user.said';
      readonly text: string;
      /** What was attached to the words, ready for the model. */
      readonly material?: string;
      readonly images?: readonly Image[];
    }
  /** The plugins have seen all that the user has said so far. */
  | { readonly type: 'words.read' }
  | {
      readonly type: 'note.added';
      readonly topic: string;
      readonly text: string;
      readonly label?: string;
    }
  | {
      readonly type: 'material.attached';
      readonly label: string;
      readonly text: string;
      readonly images?: readonly Image[];
    }
  /** A text that every later context must hold word for word. Without a text, it is let go. */
  | { readonly type: 'text.kept'; readonly key: string; readonly text?: string }
  | { readonly type: 'model.replied'; readonly reply: Reply; readonly window: number }
  /** A request beside the loop, such as a judge's. */
  | { readonly type: 'model.consulted'; readonly purpose: string; readonly usage: Usage }
  | {
      readonly type: 'call.started';
      readonly call: string;
      readonly readOnly: boolean;
      readonly repeatable: boolean;
      readonly inner?: Inner;
    }
  | {
      readonly type: 'call.settled';
      readonly call: string;
      readonly result: CallResult;
      /** A program's call that never started. */
      readonly refused?: Inner;
    }
  | {
      readonly type: 'child.started';
      readonly key: string;
      readonly run: string;
      readonly label: string;
      /** It may change this run's files. */
      readonly writes: boolean;
    }
  /** All that it has spent so far. */
  | ({ readonly type: 'child.spent'; readonly key: string } & Pick<Child, 'steps' | 'usage'>)
  | ({ readonly type: 'child.rested'; readonly key: string } & Required<Child>)
  /** A director takes the steps from here, in the model's place. */
  | { readonly type: 'turn.handed'; readonly director: string; readonly brief: Json }
  | {
      readonly type: 'turn.returned';
      readonly answer: string;
      /** Why the director can't go on. It keeps the turn, for a resume. */
      readonly stop?: string;
      /** The child whose verdict is this run's. */
      readonly restsOn?: {
        readonly run: string;
        readonly evidence: readonly EvidenceResult[];
        /** The other runs that saw a part of that evidence. */
        readonly others?: readonly string[];
      };
    }
  | { readonly type: 'wait.opened'; readonly wait: Wait; readonly key: string }
  | { readonly type: 'wait.answered'; readonly wait: string; readonly answer: Answer }
  | {
      readonly type: 'tree.recorded';
      readonly tree: Tree;
      readonly by: Author;
      /** Empty for changes from outside, which are not the run's to answer for. */
      readonly changes: readonly Change[];
      /** The workspace is too large to scan, so what commands changed is not known. */
      readonly partial?: true;
    }
  | {
      readonly type: 'evidence.checked';
      readonly when: 'baseline' | 'claim';
      readonly evidence: Evidence;
      readonly finding: Finding;
    }
  | { readonly type: 'evidence.proposed'; readonly evidence: RunEvidence }
  /** Something that the verdict doesn't cover. Without a text, it no longer applies. */
  | { readonly type: 'caveat.noted'; readonly topic: string; readonly text?: string }
  | { readonly type: 'stop.requested'; readonly reason: string }
  | { readonly type: 'baseline.taken' }
  | { readonly type: 'claim.upheld' }
  | { readonly type: 'claim.rejected'; readonly text: string }
  | {
      readonly type: 'plugin.recorded';
      readonly key: string;
      readonly value: Json;
      readonly vital?: true;
    }
  | {
      readonly type: 'run.closed';
      readonly status: Exclude<Status, 'waiting'>;
      readonly reason: string;
      /** It was stopped by a limit of steps, time or cost. */
      readonly atLimit?: true;
    };

export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

export interface Entry {
  readonly seq: number;
  /** Milliseconds since 1970. */
  readonly at: number;
  readonly event: Event;
}
