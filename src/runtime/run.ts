import { boundariesOf } from '../core/boundaries.ts';
import type { Charter } from '../core/children.ts';
import {
  type Boundaries,
  type Contract,
  type Evidence,
  keyOf,
  type RunEvidence,
} from '../core/contract.ts';
import type { Answer, CallResult, Entry, Event, Setup } from '../core/events.ts';
import { dueEvidence } from '../core/findings.ts';
import type { History } from '../core/history.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Image, Prompt, Reply } from '../core/messages.ts';
import type { Journal, Model, Progress, Shell, Workspace } from '../core/ports.ts';
import type { Result } from '../core/result.ts';
import type { RunChange, State } from '../core/state.ts';
import { asMaterial, fromWaymark } from '../core/wording.ts';
import type { Kernel, Slots } from '../kernel/kernel.ts';
import { requireEvidence } from './amend.ts';
import type { Question, RunContext } from './context.ts';
import type { Crew, Nursery } from './crew.ts';
import { fitEvent, fitPrompt } from './fit.ts';
import { mayRead } from './guard.ts';
import { discoverTools, toolsOf } from './listing.ts';
import type { Log } from './log.ts';
import type { Order } from './order.ts';
import { LISTENERS } from './slots.ts';
import type { Keep, Tool } from './tool.ts';
import { Tracker } from './tracker.ts';
import { Waiting } from './waiting.ts';

export interface Ports {
  readonly journal: Journal;
  readonly model: Model;
  readonly shell: Shell;
  readonly workspace: Workspace;
  readonly kernel: Kernel;
  /** The model's window, in tokens. */
  readonly window: number;
  /** Absent where the run is only looked at. */
  readonly nursery?: () => Promise<Nursery>;
  /** Asked before each request of a child: why its parent's limits allow none, if so. */
  readonly permit?: (requests?: number) => Promise<string | undefined>;
  now(): number;
  /** Replaces the secret values in a text. */
  mask(text: string): string;
}

/** How a host follows a run. */
export interface Observer {
  onEntry?(entry: Entry, state: State): void;
  onProgress?(progress: Progress): void;
}

/** A run that this process holds. Plugins see it as a `RunContext`. */
export class Run implements RunContext {
  readonly id: string;
  readonly log: Log;
  readonly ports: Ports;
  readonly tracker: Tracker = new Tracker(this);
  /** The plugins as they were when the step began. */
  slots: Slots;
  signal: AbortSignal = new AbortController().signal;
  shouldPause = (): boolean => false;
  /** Passes a goal's progress report on to someone who is away. */
  announce?: (report: string) => Promise<void>;
  readonly #observer: Observer;
  #writing: Promise<void> = Promise.resolve();
  #crew: Promise<Crew> | undefined;

  constructor(id: string, log: Log, ports: Ports, observer: Observer) {
    this.id = id;
    this.log = log;
    this.ports = ports;
    this.slots = ports.kernel.slots();
    this.#observer = observer;
  }

  /**
   * Resolves once the events are durable, so no effect outruns its record. After one failed
   * append every later one fails too: a run that can't write must not act.
   */
  append(...events: Event[]): Promise<void> {
    this.#writing = this.#writing.then(() => this.#write(events));
    return this.#writing;
  }

  async #write(events: readonly Event[]): Promise<void> {
    const at = this.ports.now();
    const entries = events.map((event, index) => ({
      seq: this.log.length + index,
      at,
      // Masked first, since a secret that has been cut in two is no longer recognised.
      event: this.log.length === 0 ? this.#masked(event) : fitEvent(this.#masked(event), this),
    }));
    await this.ports.journal.append(entries);
    for (const entry of entries) {
      this.log.add(entry);
      if (entry.event.type === 'contract.amended') this.shell.confine(this.boundaries);
      this.#observer.onEntry?.(entry, this.state);
      for (const listener of this.slots.get(LISTENERS)) listener(entry, this);
    }
  }

  /** Goes through JSON, so that a live run holds just what a resumed one would read back. */
  #masked(event: Event): Event {
    // Paths and hashes must stay exact, or files could not be put back.
    if (event.type === 'tree.recorded') return JSON.parse(JSON.stringify(event)) as Event;
    const clean = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? this.ports.mask(value).toWellFormed() : value;
    return JSON.parse(JSON.stringify(event, clean)) as Event;
  }

  get state(): State {
    return this.log.state;
  }
  get cwd(): string {
    return this.state.place.cwd;
  }
  get root(): string {
    return this.state.place.workspace;
  }
  get setup(): Setup {
    return this.state.setup;
  }
  get contract(): Contract {
    return this.state.contract;
  }
  get charter(): Charter {
    return this.state.charter;
  }
  get boundaries(): Boundaries {
    return boundariesOf(this.contract, this.state.place, this.charter.planning);
  }
  get window(): number {
    return Math.min(this.ports.window, this.state.window ?? Infinity);
  }
  get epoch(): number {
    return this.state.files.epoch;
  }
  get step(): number {
    return this.state.steps;
  }
  get answer(): string {
    return this.state.answer;
  }
  get history(): History {
    return this.state.history;
  }
  get shell(): Shell {
    return this.ports.shell;
  }
  get workspace(): Workspace {
    return this.ports.workspace;
  }

  // Arrow functions, so that a plugin may take them out of its context.

  readonly changes = async (): Promise<RunChange[]> => {
    await this.tracker.catchUp();
    return [...this.state.files.changed.values()];
  };

  readonly putBack = (changes: readonly RunChange[]): Promise<RunChange[]> =>
    this.tracker.putBack(changes);

  readonly track = <Value>(work: () => Promise<Value>): Promise<Value> => this.tracker.around(work);

  readonly stop = (reason: string): Promise<void> =>
    this.append({ type: 'stop.requested', reason });

  readonly dueChecks = (): RunEvidence[] =>
    dueEvidence(this.state).filter((one) => one.kind === 'run');

  readonly failedBefore = (evidence: Evidence): boolean =>
    this.state.baseline.get(keyOf(evidence))?.held === false;

  readonly amend = (contract: Contract, by: string): Promise<void> =>
    this.append({ type: 'contract.amended', contract, by });

  readonly propose = (evidence: RunEvidence): Promise<void> =>
    this.append({ type: 'evidence.proposed', evidence });

  readonly caveat = async (topic: string, text?: string): Promise<void> => {
    if (this.state.caveats[topic] !== text)
      await this.append({ type: 'caveat.noted', topic, text });
  };

  readonly mayRead = (path: string): boolean => mayRead(path, this);

  readonly ask = (question: Question): Answer => {
    const answer = this.state.answers.get(question.key);
    if (!answer) throw new Waiting(question);
    return answer;
  };

  readonly consult = async (purpose: string, prompt: Prompt): Promise<Reply> => {
    const reply = await this.ports.model.ask(fitPrompt(prompt, this), {
      run: this.id,
      purpose,
      window: this.window,
      signal: this.signal,
    });
    await this.append({ type: 'model.consulted', purpose, usage: reply.usage });
    return reply;
  };

  readonly delegate = async (order: Order): Promise<Result> => {
    this.#crew ??= import('./crew.ts').then(({ crewOf }) => crewOf(this));
    return (await this.#crew).delegate(order);
  };

  readonly journalOf = async (child: string): Promise<Iterable<Entry>> =>
    (await this.ports.nursery?.())?.entries(child) ?? [];

  readonly tools = (): ReadonlyMap<string, Tool> => toolsOf(this);

  readonly listedTools = (): string[] =>
    this.state.conversation.prompt.tools.map(({ name }) => name);

  readonly discover = (): Promise<string[]> => discoverTools(this);

  readonly hasInvoked = (id: string): boolean => this.log.innerCall(id) !== undefined;

  readonly invoke = async (
    id: string,
    tool: string,
    input: JsonObject,
    keep?: Keep,
  ): Promise<CallResult> =>
    (await import('./inner-call.ts')).invoke({ id, tool, input }, this, keep);

  readonly handOver = (director: string, brief: Json): Promise<void> =>
    this.append({ type: 'turn.handed', director, brief });

  readonly note = (topic: string, text: string, label?: string): Promise<void> =>
    this.append({ type: 'note.added', topic, text: fromWaymark(text), label });

  readonly attach = (path: string, text: string, images?: readonly Image[]): Promise<void> =>
    this.append({ type: 'material.attached', label: path, text: asMaterial(text, path), images });

  readonly keep = (key: string, text?: string): Promise<void> =>
    this.append({ type: 'text.kept', key, text });

  readonly require = (evidence: readonly Evidence[], by: string): Promise<void> =>
    requireEvidence(evidence, by, this);

  readonly record = (key: string, value: Json, vital?: true): Promise<void> =>
    this.append({ type: 'plugin.recorded', key, value, vital });

  readonly recall = (key: string): Json | undefined => this.log.recall(key);

  readonly mask = (text: string): string => this.ports.mask(text);

  readonly show = (progress: Progress): void => this.#observer.onProgress?.(progress);
}
