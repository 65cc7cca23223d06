import type { Grant } from '../core/boundaries.ts';
import type { Evidence, Finding, Limits } from '../core/contract.ts';
import type { CallResult, Entry, EventOf, Labelled, Remembered } from '../core/events.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Message, Prompt } from '../core/messages.ts';
import type { PluginProvider, PluginSandbox, PluginStorage } from '../core/plugin-ports.ts';
import type { Result } from '../core/result.ts';
import { Slot } from '../kernel/kernel.ts';
import type { RunContext } from './context.ts';
import type { Permission, Tool, ToolSource, Touch } from './tool.ts';

/** What an approval would bring with it. */
export interface Offer {
  /** Its hosts and services stay open for the rest of the run. */
  readonly grant?: Grant;
  /** Without this, the approval can't be remembered. */
  readonly always?: Remembered;
}

export type Ruling =
  | { readonly decision: 'allow'; readonly grant?: Grant }
  | ({ readonly decision: 'ask'; readonly reason: string } & Offer)
  | { readonly decision: 'deny'; readonly reason: string; readonly suggestion: string };

/** One thing that a call is about to do. */
export interface Attempt extends Touch {
  readonly tool: string;
  readonly permission: Permission;
  readonly input: JsonObject;
}

/**
 * Of all guards' rulings the strictest holds, and a guard that throws denies. Searches ask about
 * each file that they find, and show only those that every guard allows at once, without a promise.
 */
export type Guard = (attempt: Attempt, run: RunContext) => Ruling | Promise<Ruling>;

export interface EvidenceKind<Kind extends Evidence = Evidence> {
  /** As `checkerOf` names it. */
  readonly kind: string;
  /** A model's verdict counts as an opinion, whatever the kind. */
  readonly judge?: 'program' | 'model';
  /** Its finding is used again for as long as nothing has run or changed. */
  readonly costly?: boolean;
  /** Tells the model what must hold. Throws `InputError` where it never could. */
  describe(evidence: Kind, cwd: string): string | Promise<string>;
  check(evidence: Kind, run: RunContext): Finding | Promise<Finding>;
}

/** A second look once the programs' evidence has held. Returns why the claim fails, if it does. */
export type Audit = (run: RunContext) => Promise<string | undefined>;

export interface Section extends Labelled {
  readonly text: string;
}

export type SystemSource = (run: RunContext) => readonly Section[] | Promise<readonly Section[]>;

/** Acts on what the user says, before the model hears it. */
export interface Reader {
  /** Throws `InputError` for words that can't be acted on. Nothing has been stored yet. */
  check?(words: string, tools: readonly string[]): void | Promise<void>;
  read(words: string, run: RunContext): void | Promise<void>;
}

export type CallHook = (run: RunContext, touches: readonly Touch[]) => void | Promise<void>;

export type Hook = (run: RunContext) => void | Promise<void>;

/** `call` is absent for a check. */
export type WriteHook = (run: RunContext, call?: ClearedCall) => void | Promise<void>;

export interface ClearedCall {
  readonly touches: readonly Touch[];
  /** A person allowed this very call. */
  readonly approved: boolean;
}

export interface Intercepted {
  readonly id: string;
  readonly tool: string;
  readonly readOnly: boolean;
  readonly input: JsonObject;
}

export interface Interception {
  /** Replaces the call's input. */
  readonly input?: JsonObject;
  /** Counts as one more guard's. */
  readonly ruling?: Ruling;
}

export interface InterceptorContext extends RunContext {
  /** What the work changes is the run's doing, if the run has a snapshot or protects files. */
  track<Value>(work: () => Promise<Value>): Promise<Value>;
  /** Ends the run as `stopped`, once this step is over. */
  stop(reason: string): Promise<void>;
}

/** Sees each call as a whole, and each claim. After a wait, it sees the same one again. */
export interface Interceptor {
  /** Comes before the guards. */
  beforeCall(call: Intercepted, run: InterceptorContext): Promise<Interception>;
  afterCall(call: Intercepted, result: CallResult, run: InterceptorContext): Promise<void>;
  /** Comes before the evidence, which so sees what it changes. Returns why the claim fails. */
  beforeVerify(run: InterceptorContext): Promise<string | undefined>;
}

export type Listener = (entry: Entry, run: RunContext) => void;

/** One part of the state of the work, as the journal has it. */
export interface Fact {
  readonly heading: string;
  readonly text: string;
  /** It may grow without end, so a part of it and a pointer to the rest will do. */
  readonly bulky?: boolean;
}

/** The context that is ending. */
export interface Past {
  readonly prompt: Prompt;
  /** The prompt's tokens. */
  readonly size: number;
  /** The folder, the system and the date. */
  readonly situation: string;
  readonly facts: readonly Fact[];
  /** The summary that this context began with. */
  readonly summary?: string;
  /** Whether the limits allow one more request. */
  maySpend(): boolean;
}

/** A new context's first messages, or else the window that the facts alone would need. */
export type Seeded =
  { readonly seed: readonly Message[]; readonly summary?: string } | { readonly needs: number };

/** Keeps a run within its window. */
export interface Compactor {
  /** Gives a text within so many tokens, with a pointer to what was left out. */
  shorten(text: string, tokens: number): string;
  reseed(past: Past, run: RunContext): Promise<Seeded>;
  summarise(past: Past, run: RunContext): Promise<string>;
  /** Gets the messages of the contexts that have ended, as a run is resumed. */
  recover(contexts: Iterable<readonly Message[]>): Promise<void>;
}

/** What a person can type as `/name input` in the terminal or an editor. */
export interface SlashCommand {
  readonly name: string;
  readonly summary: string;
  /** What may follow the name, such as `FILE`. */
  readonly hint?: string;
  run(input: string, context: CommandContext): void | Promise<void>;
}

export interface CommandContext {
  readonly cwd: string;
  /** Shows plain text to the person. The model doesn't see it. */
  readonly tell: (text: string) => void;
  /** Gives words to the model as the person's message, once the command has ended. */
  readonly send: (words: string) => void;
}

/** How a director's work ended. */
export interface Report {
  readonly answer: string;
  /** Why it can't go on. */
  readonly stop?: string;
  readonly restsOn?: EventOf<'turn.returned'>['restsOn'];
}

/** Takes a run's steps in the model's place, from `run.handOver` until it reports. */
export interface Director {
  readonly name: string;
  /** Without a report it is called again. It keeps its place with `run.record`, never in memory. */
  step(brief: Json, run: RunContext): Promise<Report | undefined>;
}

/** Where a goal stands, from the journal. */
export interface Standing {
  /** The latest round, or 0 before the first. */
  readonly round: number;
  readonly spent: Limits;
  readonly result: Result;
  readonly past: Past;
  /** All that the user said. */
  readonly words: readonly Fact[];
}

export interface RoundEnding extends Standing {
  readonly reason: string;
  /** The model's account, where the round took a step. */
  readonly summary?: string;
  /** Why the work is not done. */
  readonly objection?: string;
  /** The evidence that held before, and failed at the round's end. */
  readonly broken: readonly string[];
  readonly isRolledBack: boolean;
  /** How many rounds in a row have changed nothing. */
  readonly idle: number;
}

/** Keeps a goal's notes, and writes each round's first message. */
export interface Rounds {
  /** Hears of a round that changed nothing, before it ends. It may ask a person. */
  whenIdle(run: RunContext): Promise<unknown>;
  turn(ending: RoundEnding, run: RunContext): Promise<Seeded & { readonly report?: string }>;
  rest(standing: Standing, run: RunContext): void;
}

export const ROUNDS = new Slot<Rounds>('rounds');
export const DIRECTORS = new Slot<Director>('directors');
export const TOOLS = new Slot<Tool>('tools');
export const TOOL_SOURCES = new Slot<ToolSource>('toolSources');
export const INTERCEPTORS = new Slot<Interceptor>('interceptors');
export const PROVIDERS = new Slot<PluginProvider>('providers');
export const SANDBOXES = new Slot<PluginSandbox>('sandboxes');
export const STORAGES = new Slot<PluginStorage>('storages');
export const GUARDS = new Slot<Guard>('guards');
export const EVIDENCE = new Slot<EvidenceKind>('evidence');
export const AUDITS = new Slot<Audit>('audits');
export const SYSTEM = new Slot<SystemSource>('system');
export const READERS = new Slot<Reader>('readers');
export const AFTER_CALL = new Slot<CallHook>('afterCall');
/** The one moment at which plugins may be loaded or unloaded. Its hooks must append nothing. */
export const BEFORE_STEP = new Slot<Hook>('beforeStep');
export const BEFORE_ASK = new Slot<Hook>('beforeAsk');
export const BEFORE_WRITE = new Slot<WriteHook>('beforeWrite');
export const AFTER_WRITE = new Slot<WriteHook>('afterWrite');
export const COMPACTORS = new Slot<Compactor>('compactors');
export const COMMANDS = new Slot<SlashCommand>('commands');
export const LISTENERS = new Slot<Listener>('listeners');
