import { ModelError } from '../../../core/errors.ts';
import { LONGEST_TIMER } from '../../../core/limits.ts';
import { endless } from './draft.ts';

/** Long, because a model that reasons, or reads a long prompt on a CPU, is silent meanwhile. */
const DEFAULT_IDLE_TIMEOUT = 300_000;
/** How many idle timeouts a server may fill with keep-alive messages alone. */
const KEEP_ALIVE_PERIODS = 3;
const MAX_DURATION = 2 * 3600_000;

/** A signal that ends a request when its caller does, or when the server stalls or never stops. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly #caller: AbortSignal;
  readonly #silence: NodeJS.Timeout;
  readonly #stall: NodeJS.Timeout;
  readonly #deadline: NodeJS.Timeout;
  readonly #forward = (): void => this.#controller.abort(this.#caller.reason);
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(caller: AbortSignal, idleTimeout = DEFAULT_IDLE_TIMEOUT) {
    const patience = idleTimeout * KEEP_ALIVE_PERIODS;
    this.#caller = caller;
    this.#silence = this.#after(idleTimeout, () => stalled('nothing', idleTimeout));
    this.#stall = this.#after(patience, () => stalled('only keep-alive messages', patience));
    this.#deadline = this.#after(Math.max(MAX_DURATION, 2 * patience), endless);
    caller.addEventListener('abort', this.#forward);
  }

  sawBytes(): void {
    this.#silence.refresh();
  }

  sawEvent(): void {
    this.#stall.refresh();
  }

  stop(): void {
    for (const timer of [this.#silence, this.#stall, this.#deadline]) clearTimeout(timer);
    this.#caller.removeEventListener('abort', this.#forward);
  }

  #after(delay: number, reason: () => ModelError): NodeJS.Timeout {
    return setTimeout(() => this.#controller.abort(reason()), Math.min(delay, LONGEST_TIMER));
  }
}

function stalled(what: string, duration: number): ModelError {
  const message = `sent ${what} for ${duration / 1000} s. If it is only slow, raise its idleTimeout.`;
  return new ModelError('timeout', message, { retryable: true });
}
