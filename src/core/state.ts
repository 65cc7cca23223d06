import type { Charter, Children } from './children.ts';
import type { Contract, Finding, Limits, RunEvidence } from './contract.ts';
import type { Answer, Author, EventOf, Place, Setup, Status, Wait } from './events.ts';
import { type Habits, NO_HABITS } from './habits.ts';
import { type History, NO_HISTORY } from './history.ts';
import { type CallPart, NO_USAGE, type Prompt, type Usage, type UserMessage } from './messages.ts';
import type { Change, Tree } from './ports.ts';
import type { Round } from './rounds.ts';

export interface PendingCall extends CallPart {
  /** The reply was cut off, so this call may not be what the model meant. */
  readonly cut: boolean;
  readonly started?: { readonly repeatable: boolean };
}

export interface Conversation {
  readonly prompt: Prompt;
  readonly sections: EventOf<'context.opened'>['sections'];
  readonly opened: boolean;
  /** The estimated tokens of the system text and the tools. */
  readonly head: number;
  /** The provider's own count of the last request, which held so many messages. */
  readonly counted?: { readonly tokens: number; readonly messages: number };
  /** The count that came with the last reply, believed or not. */
  readonly reported?: number;
  /** How many messages there were when the plan and the constraints were last stated. */
  readonly stated: number;
  /** Why a new context must open before the next request. */
  readonly outgrown?: string;
  /** How many requests in a row the provider has refused as too large. */
  readonly overflows: number;
  /** The calls of the last reply that have no result yet. */
  readonly pending: readonly PendingCall[];
  /** Words that wait their turn, since nothing may come between a call and its result. */
  readonly queued: readonly UserMessage[];
  /** The last message may have been sent already, so nothing more may be merged into it. */
  readonly sealed: boolean;
}

export interface Checked {
  readonly finding: Finding;
  /** What the finding depends on. It stands for as long as this is the same. */
  readonly stamp: string;
}

export interface RunChange extends Change {
  readonly by: Exclude<Author, 'outside'>;
}

export interface Files {
  readonly tree?: Tree;
  /** The run's net changes, by path. */
  readonly changed: ReadonlyMap<string, RunChange>;
  /** A fingerprint of the model's net changes. */
  readonly work: string;
  /** A call may have changed files since the last snapshot. */
  readonly unrecorded: boolean;
  readonly partial: boolean;
  /** Counts up whenever something ran or changed that could alter a check's result. */
  readonly epoch: number;
}

export interface State {
  readonly place: Place;
  readonly setup: Setup;
  readonly contract: Contract;
  readonly charter: Charter;
  readonly conversation: Conversation;
  readonly files: Files;
  readonly habits: Habits;
  readonly history: History;
  /** The window as the provider's refusals showed it. */
  readonly window?: number;

  /** What the user has said, and the plugins have yet to read. */
  readonly unread: readonly string[];
  readonly kept: Readonly<Record<string, string | undefined>>;

  readonly baselineDue: boolean;
  /** Findings from before the work and the latest ones, by the key of their evidence. */
  readonly baseline: ReadonlyMap<string, Finding>;
  readonly checked: ReadonlyMap<string, Checked>;
  /** The checkers whose findings have been a model's opinion. */
  readonly opinions: ReadonlySet<string>;
  /** The model's suggestions, which count for nothing until a person accepts them. */
  readonly proposed: readonly RunEvidence[];
  readonly caveats: Readonly<Record<string, string | undefined>>;

  /** A reply without calls is only a claim. */
  readonly claim: 'none' | 'made' | 'upheld';
  /** How many claims have failed since the limits were last granted. */
  readonly rejections: number;
  readonly answer: string;
  /** What was wrong with the last reply, until the model has been told. */
  readonly lapse?: 'empty' | 'cut';
  /** The last reply's text broke off, and the next one goes on with it. */
  readonly unfinished: boolean;
  /** Calls that began and whose outcome was never seen, by signature. */
  readonly unknown: readonly string[];
  /** A program's latest call that is not safe to repeat. They run one at a time. */
  readonly underway?: { readonly call: string; readonly signature: string };

  /** In a goal: the present round, and the objection to the claim that ended it. */
  readonly round?: Round;
  readonly rejection?: string;

  readonly children: Children;
  /** Who takes the steps, where the model doesn't. */
  readonly handed?: EventOf<'turn.handed'>;
  readonly restsOn?: EventOf<'turn.returned'>['restsOn'];

  readonly wait?: { readonly wait: Wait; readonly key: string };
  readonly answers: ReadonlyMap<string, Answer>;
  readonly stopping?: string;
  readonly outcome?: { readonly status: Exclude<Status, 'waiting'>; readonly reason: string };

  readonly steps: number;
  readonly usage: Usage;
  /** Counted against the limits since they were last granted. */
  readonly spent: Limits;
  /** What the last two steps cost. */
  readonly recentCosts: readonly number[];
  readonly clock: number;
}

export const NOTHING_SPENT: Limits = { steps: 0, time: 0, cost: 0 };

export function initialState(opened: EventOf<'run.opened'>, at: number): State {
  const { place, setup, contract, baseline, charter = {} } = opened;
  return {
    place,
    setup,
    contract,
    charter,
    children: new Map(),
    conversation: {
      prompt: { system: '', tools: [], messages: [] },
      sections: [],
      opened: false,
      head: 0,
      stated: 0,
      overflows: 0,
      pending: [],
      queued: [],
      sealed: false,
    },
    files: { changed: new Map(), work: '0', unrecorded: false, partial: false, epoch: 0 },
    habits: NO_HABITS,
    history: NO_HISTORY,
    unread: [],
    kept: {},
    baselineDue: baseline,
    baseline: new Map(),
    checked: new Map(),
    opinions: new Set(),
    proposed: [],
    caveats: {},
    claim: 'none',
    rejections: 0,
    answer: '',
    unfinished: false,
    unknown: [],
    answers: new Map(),
    steps: 0,
    usage: NO_USAGE,
    spent: NOTHING_SPENT,
    recentCosts: [],
    clock: at,
  };
}
