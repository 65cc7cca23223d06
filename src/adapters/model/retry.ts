import { ModelError } from '../../core/errors.ts';
import type { Model } from '../../core/ports.ts';

export interface RetryOptions {
  /** Requests in all, the first included. */
  readonly attempts?: number;
  /** Milliseconds before the second request. Each later wait is twice the one before. */
  readonly firstDelay?: number;
  /** The most milliseconds of waiting for one reply, whatever the provider asks for. */
  readonly maxWait?: number;
}

/** Each timeout has already taken long. */
const MAX_TIMEOUTS = 2;
const MAX_BACKOFF = 8000;
const JITTER = 0.25;

/** Asks again after an error that can pass. The last error keeps its kind and its facts. */
export function withRetries(model: Model, options: RetryOptions = {}): Model {
  const { attempts = 6, firstDelay = 500, maxWait = 180_000 } = options;
  return {
    async ask(prompt, asking) {
      let waited = 0;
      let timeouts = 0;
      for (let attempt = 1; ; attempt++) {
        try {
          return await model.ask(prompt, asking);
        } catch (error) {
          if (!(error instanceof ModelError) || !error.facts.retryable) throw error;
          asking.signal.throwIfAborted();
          if (error.kind === 'timeout') timeouts++;
          if (attempt >= attempts || timeouts >= MAX_TIMEOUTS) {
            throw attempt === 1 ? error : adding(error, `Gave up after ${attempt} attempts.`);
          }
          const delay = error.facts.retryAfter ?? backoff(firstDelay, attempt);
          waited += delay;
          if (waited > maxWait) throw adding(error, tooLong(delay, maxWait));
          asking.onProgress?.({ type: 'retry', reason: error.message, delay });
          await sleep(delay, asking.signal);
        }
      }
    },
    close: async () => model.close?.(),
  };
}

function backoff(firstDelay: number, attempt: number): number {
  const full = Math.min(firstDelay * 2 ** (attempt - 1), MAX_BACKOFF);
  return Math.round(full * (1 - JITTER * Math.random()));
}

function tooLong(delay: number, maxWait: number): string {
  const [asked, limit] = [delay, maxWait].map((time) => Math.ceil(time / 1000));
  return `The next try is due in ${asked} s, and Waymark waits at most ${limit} s for one reply.`;
}

function adding(error: ModelError, sentence: string): ModelError {
  return new ModelError(error.kind, `${error.message} ${sentence}`, error.facts);
}

function sleep(delay: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal.removeEventListener('abort', abort);
      resolve();
    }, delay);
    signal.addEventListener('abort', abort, { once: true });
  });
}
