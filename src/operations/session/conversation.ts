import type { Setup } from '../../core/events.ts';
import { NO_USAGE } from '../../core/messages.ts';
import { type Result, resultOf } from '../../core/result.ts';
import { sizeOf } from '../../core/tokens.ts';
import type { StartOptions } from '../../settings/options.ts';
import type { Caller } from '../caller.ts';
import type { ResumeOptions } from '../resume.ts';
import { requestOf } from './request.ts';
import { Thread } from './thread.ts';
import { Turns } from './turns.ts';
import type { Front, Standing } from './types.ts';

/** Follows runs for a person. Commands act through it. */
export class Conversation {
  readonly front: Front;
  readonly turns: Turns;
  thread: Thread;
  /** What config says, for the time before there is a run. */
  defaults: Partial<Setup> = {};
  #window: number | undefined;

  constructor(options: StartOptions, front: Front) {
    this.front = front;
    this.thread = new Thread(options);
    this.turns = new Turns(front, () => this.showStatus());
  }

  get standing(): Standing {
    const { run, state } = this.thread;
    const { model, autonomy } = this.thread.setup(this.defaults);
    const window = this.#window;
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
    const { front, turns } = this;
    return {
      env: front.env,
      cwd: front.cwd,
      signal: turns.signal,
      shouldPause: () => turns.inbox.hasSteer,
      consent: front.consent?.bind(front),
      onDownload: front.onDownload?.bind(front),
      onProgress: front.onProgress?.bind(front),
      onStarted: (run) => {
        if (run === this.thread.run) return;
        this.thread.run = run;
        front.onStarted?.(run);
      },
      onEntry: (entry, state) => {
        this.thread.hear(entry, state);
        if (entry.event.type === 'model.replied') this.#window = entry.event.window;
        front.onEntry?.(entry, state);
        if (/^(model|context)\./.test(entry.event.type)) this.showStatus();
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
    while (result.waiting && !turns.signal.aborted) {
      const reply = await this.#decide(result);
      if (!reply) break;
      result = await thread.resume({ ...reply, wait: result.waiting.id }, this.caller);
    }
    const isPaused = result.status === 'cancelled' && !thread.state?.outcome;
    const isOvertaken = result.waiting && turns.inbox.hasSteer && !turns.signal.aborted;
    if (isPaused || isOvertaken) turns.goOn = () => this.resume({});
    else turns.rest(result);
  }

  resume(news: ResumeOptions): Promise<void> {
    return this.follow((caller) => this.thread.resume(news, caller));
  }

  /** Takes up an earlier run, or without a name a new one. */
  async switchTo(options: StartOptions, name?: string): Promise<void> {
    const thread = new Thread(options);
    const past = name === undefined ? [] : await thread.load(name, this.caller);
    this.thread = thread;
    const replies = past.flatMap(({ event }) => (event.type === 'model.replied' ? event : []));
    this.#window = replies.at(-1)?.window;
    this.front.onSwitched(past);
    this.showStatus();
    const { run, state } = thread;
    if (run && state?.wait) this.turns.goOn = () => this.follow(async () => resultOf(run, state));
  }

  /** A steer or an interruption withdraws the question, whether or not the host heeds that. */
  async #decide({ waiting }: Result): Promise<ResumeOptions | undefined> {
    const { state } = this.thread;
    if (!waiting || !state) return undefined;
    const signal = this.turns.untilSteered();
    const request = await requestOf(waiting, state);
    if (signal.aborted) return undefined;
    const withdrawn = new Promise<undefined>((resolve) => {
      signal.addEventListener('abort', () => resolve(undefined));
    });
    return Promise.race([this.front.decide(request, signal), withdrawn]);
  }
}
