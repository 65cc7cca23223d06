import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../api.ts';
import { LIMITS, type Origin, type Response, type Turn } from './protocol.ts';

/** Milliseconds beyond the limit, after which a thread that has not stopped itself is ended. */
const GRACE = 3000;

/** Enough that QuickJS meets its own limit on the stack first, and can name the line. */
const STACK_MEGABYTES = 16;

/** The thread that runs one program. */
export class Engine {
  readonly #thread: Worker;
  readonly #signal: AbortSignal;

  constructor(origin: Origin, signal: AbortSignal) {
    this.#signal = signal;
    this.#thread = new Worker(join(import.meta.dirname, 'code-thread.cjs'), {
      workerData: origin,
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: STACK_MEGABYTES },
      // A failing engine prints, which would garble the terminal.
      stderr: true,
    });
    this.#thread.on('error', () => undefined);
  }

  /** Lets the code run until it needs a result. The first turn has no response. */
  async turn(response?: Response): Promise<Turn> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), LIMITS.time + GRACE);
    try {
      if (response) this.#thread.postMessage(response);
      const signal = AbortSignal.any([this.#signal, late.signal]);
      return (await once(this.#thread, 'message', { signal }))[0] as Turn;
    } catch (error) {
      this.#signal.throwIfAborted();
      const thrown = { message: messageOf(error), stack: '' };
      return { requests: [], thrown, isLate: late.signal.aborted };
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    await this.#thread.terminate();
  }
}
