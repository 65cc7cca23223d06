import { resolve } from 'node:path';
import type { Setup, Wait } from '../../core/events.ts';
import { NO_USAGE } from '../../core/messages.ts';
import type { Progress } from '../../core/ports.ts';
import { type Result, resultOf } from '../../core/result.ts';
import { sizeOf } from '../../core/tokens.ts';
import type { StartOptions } from '../../settings/options.ts';
import type { Caller } from '../caller.ts';
import type { Reply } from '../reply.ts';
import type { ResumeOptions } from '../resume.ts';
import { SessionKeeper } from './keeper.ts';
import { requestOf } from './request.ts';
import { Thread } from './thread.ts';
import { Turns } from './turns.ts';
import type { Choice, Front, Standing } from './types.ts';
import { unless } from './unless.ts';

/** Follows runs for a person. Commands act through it. */
export class Conversation {
  readonly front: Front;
  /** As the session was opened with. */
  readonly flags: StartOptions;
  readonly turns: Turns;
  readonly keeper = new SessionKeeper(() => this.turns.signal);
  thread: Thread;
  /** What config says, for the time before there is a run. */
  defaults: Partial<Setup> = {};
  readonly #noticed = new Set<string>();

  constructor(flags: StartOptions, front: Front) {
    this.front = front;
    this.flags = flags;
    this.thread = new Thread(flags);
    this.turns = new Turns(front, () => this.showStatus());
  }

  get standing(): Standing {
    const { run, state, window } = this.thread;
    const { model, autonomy } = this.thread.setup(this.defaults);
    return {
      run,
      model,
      autonomy,
      context: state && window ? { used: sizeOf(state.conversation), window } : undefined,
      usage: state?.usage ?? NO_USAGE,
      busy: this.turns.isBusy,
      unsent: this.turns.inbox.unsent,
    };
  }

  get caller(): Caller {
    const { front, turns, thread, keeper } = this;
    return {
      env: front.env,
      cwd: resolve(front.cwd, this.flags.cwd ?? '.'),
      keeper,
      mcpServers: front.mcpServers,
      signal: turns.signal,
      shouldPause: () => turns.inbox.hasSteer,
      consent: front.consent?.bind(front),
      onDownload: front.onDownload?.bind(front),
      onProgress: (progress) => this.#show(progress),
      onStarted: (run) => {
        if (run === thread.run) return;
        thread.run = run;
        front.onStarted?.(run);
        this.showStatus();
      },
      onEntry: (entry, state) => {
        thread.hear(entry, state);
        front.onEntry?.(entry, state);
        if (/^(model|context|child)\./.test(entry.event.type)) this.showStatus();
      },
    };
  }

  showStatus(): void {
    this.front.onStatus(this.standing);
  }

  /** Follows any operation that drives a run, through its waits, until it rests or is steered. */
  async follow(operation: (caller: Caller) => Promise<Result>): Promise<void> {
    const { turns, thread } = this;
    let result = await operation(this.caller);
    turns.goOn = undefined;
    // The words are in the journal by now, so a failure from here on must not give them back.
    await turns.attempt(async () => {
      while (result.waiting) {
        const reply = await this.#decide(result.waiting);
        if (!reply) return;
        result = await thread.resume(
          { ...reply, wait: result.waiting.id, steers: true },
          this.caller,
        );
      }
    });
    const isPaused = result.status === 'cancelled' && !thread.state?.outcome;
    const isOvertaken = result.waiting && turns.inbox.hasSteer && !turns.signal.aborted;
    if (isPaused || isOvertaken) turns.goOn = () => this.resume({});
    else turns.rest(result);
  }

  resume(news: ResumeOptions): Promise<void> {
    return this.follow((caller) => this.thread.resume(news, caller));
  }

  /** Flags that no run has used yet count for this one. */
  takeUp(name: string): Promise<void> {
    return this.switchTo(this.thread.run ? {} : this.thread.options, name);
  }

  /** Without a name, to a new conversation. */
  async switchTo(options: StartOptions, name?: string): Promise<void> {
    const thread = new Thread(options);
    const past = name === undefined ? [] : await thread.load(name, this.caller);
    if (thread.run !== this.thread.run) await this.keeper.endJobs();
    this.thread = thread;
    this.front.onSwitched(past);
    this.showStatus();
    this.returnToWait();
  }

  /** The next turn puts the run's open wait to the person, if it has one. */
  returnToWait(): void {
    const { run, state } = this.thread;
    if (run && state?.wait) this.turns.goOn = () => this.follow(async () => resultOf(run, state));
  }

  choose(title: string, choices: readonly Choice[]): Promise<number | undefined> {
    return unless(this.turns.signal, () => this.front.choose(title, choices));
  }

  async #decide(wait: Wait): Promise<Reply | undefined> {
    const signal = this.turns.untilSteered();
    const request = await requestOf(wait, this.thread, this.caller);
    return unless(signal, () => this.front.decide(request, signal));
  }

  /** Each turn reads the config anew, and would repeat what there is to say of it. */
  #show(progress: Progress): void {
    if (progress.type === 'notice') {
      if (this.#noticed.has(progress.text)) return;
      this.#noticed.add(progress.text);
    }
    this.front.onProgress?.(progress);
  }
}
