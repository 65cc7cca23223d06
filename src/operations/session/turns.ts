import { messageOf } from '../../core/errors.ts';
import type { Result } from '../../core/result.ts';
import { Inbox, type Order } from './inbox.ts';
import type { Front } from './types.ts';

/** Does one thing at a time, in the right order. */
export class Turns {
  readonly inbox = new Inbox();
  /** Goes on with a run that was paused for a steer, unless the steer does so itself. */
  goOn: (() => Promise<void>) | undefined;
  readonly #front: Front;
  readonly #onChange: () => void;
  #stop = new AbortController();
  #steered = new AbortController();
  #working: Promise<void> | undefined;
  #stopped = Promise.withResolvers<void>();

  constructor(front: Front, onChange: () => void) {
    this.#front = front;
    this.#onChange = onChange;
  }

  get isBusy(): boolean {
    return this.#working !== undefined;
  }

  /** Aborts on an interruption. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Aborts also once a steer arrives. */
  untilSteered(): AbortSignal {
    this.#steered = new AbortController();
    if (this.inbox.hasSteer) this.#steered.abort();
    return AbortSignal.any([this.signal, this.#steered.signal]);
  }

  /** Resolves when all is at rest again. */
  add(order: Order): Promise<void> {
    this.inbox.put(order);
    if (order.when === 'steer') this.#steered.abort();
    if (this.#working) this.#onChange();
    return this.work();
  }

  work(): Promise<void> {
    return (this.#working ??= Promise.resolve().then(() => this.#work()));
  }

  /** Waits for the work to stop, and not for what is typed afterwards. */
  async interrupt(): Promise<Order[]> {
    const unsent = this.inbox.empty();
    if (!this.#working) return unsent;
    this.#stop.abort();
    await this.#stopped.promise;
    return unsent;
  }

  /** What was typed for a run that was going well doesn't suit one that has failed or is held up. */
  rest(result: Result): void {
    this.#front.onResult(result);
    if (this.signal.aborted || !['failed', 'waiting'].includes(result.status)) return;
    for (const order of this.inbox.empty()) order.refused = true;
  }

  /** Gives whether it went well, and tells the person why not. */
  async attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (error !== this.signal.reason) this.#front.tell(messageOf(error), 'error');
      return false;
    }
  }

  async #work(): Promise<void> {
    for (;;) {
      if (this.signal.aborted) {
        // Resumed under the aborted signal, a paused run is closed as interrupted.
        await this.#resume();
        this.#stop = new AbortController();
        this.#stopped.resolve();
        this.#stopped = Promise.withResolvers();
      }
      const order = this.inbox.take(!this.goOn);
      if (!order && !this.goOn) break;
      this.#onChange();
      if (order) order.refused = !(await this.attempt(() => order.carryOut()));
      else await this.#resume();
    }
    this.#working = undefined;
    this.#onChange();
  }

  async #resume(): Promise<void> {
    const { goOn } = this;
    this.goOn = undefined;
    if (goOn) await this.attempt(goOn);
  }
}
