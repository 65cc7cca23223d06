/** The timers, processes, servers and listeners that a plugin's own code starts, which end with it. */

import { AsyncLocalStorage } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import type { Server } from 'node:net';
import timers from 'node:timers';
import { fileURLToPath } from 'node:url';
import { format, getCallSites } from 'node:util';
import { messageOf } from '../../core/errors.ts';
import { orNothing, textOf } from '../../machinery/disk.ts';
import type { Sources } from './sources.ts';

/** Milliseconds that a process gets to end by itself. */
const GRACE = 1000;

type Work = (...values: unknown[]) => unknown;

const running = new AsyncLocalStorage<Belongings>();
let isWatching = false;

export class Belongings {
  readonly files: Sources;
  readonly say: (text: string) => void;
  readonly #endings = new Set<() => unknown>();
  readonly #warnings = new Set<string>();
  readonly #ended = new AbortController();
  readonly signal: AbortSignal = this.#ended.signal;

  constructor(files: Sources, say: (text: string) => void) {
    this.files = files;
    this.say = say;
    if (!isWatching) watchProcess();
    isWatching = true;
  }

  /** What `work` starts, now or later, belongs here. */
  run<Value>(work: () => Value): Value {
    return running.run(this, work);
  }

  /** Returns a way to forget it, for what has ended by itself. */
  add(end: () => unknown): () => void {
    if (this.signal.aborted) setImmediate(end);
    else this.#endings.add(end);
    return () => void this.#endings.delete(end);
  }

  /** Says it only once. */
  warn(text: string): void {
    if (!this.#warnings.has(text)) this.say(text);
    this.#warnings.add(text);
  }

  readonly report = (error: unknown): void => this.warn(`failed: ${messageOf(error)}`);

  async end(): Promise<void> {
    this.#ended.abort();
    await Promise.allSettled([...this.#endings].map(async (end) => end()));
    this.#endings.clear();
  }
}

/**
 * The plugin whose own code called, `through` such frames at most. A library's timer may serve
 * everyone, as `fetch`'s does, so it is not enough that a plugin's call led to it.
 */
function owner(through: RegExp): Belongings | undefined {
  const belongings = running.getStore();
  const scripts = belongings ? getCallSites(30).map(({ scriptName }) => scriptName) : [];
  const [here] = scripts;
  const outer = scripts.slice(scripts.findIndex((script) => script !== here));
  const caller = outer.find((script) => script === here || !through.test(script)) ?? '';
  const path = caller.startsWith('file:') ? fileURLToPath(caller) : caller;
  return belongings?.files.has(path) ? belongings : undefined;
}

const NOTHING = /^$/;
const NODE = /^node:|^$/;
const LIBRARIES = /^node:|^$|node_modules[\\/](?!waymark[\\/])(?!.*\?plugin=)/;

function watchProcess(): void {
  for (const name of ['setTimeout', 'setInterval'] as const) {
    const watched = new Proxy(timers[name], {
      apply: (start, _this, values) => startTimer(start as Work, values, name === 'setInterval'),
    });
    for (const holder of [globalThis, timers]) Object.assign(holder, { [name]: watched });
  }
  syncBuiltinESMExports();

  // Stdout belongs to JSON, or to the terminal's screen.
  for (const name of ['log', 'info', 'debug', 'warn', 'error'] as const) {
    console[name] = new Proxy(console[name], {
      apply(print, _this, values) {
        const belongings = owner(LIBRARIES);
        if (belongings) belongings.say(`says: ${format(...values)}`);
        else print(...values);
      },
    });
  }

  subscribe('child_process', (message) => adopt((message as { process: ChildProcess }).process));
  subscribe('tracing:net.server.listen:asyncStart', (message) => {
    const { server } = message as { server: Server };
    owner(LIBRARIES)?.add(() => server.close());
  });
  process.on('newListener', (event: string, listener: () => void) => {
    owner(NODE)?.add(() => process.off(event, listener));
  });
  process.on('unhandledRejection', (error) => {
    const belongings = running.getStore();
    if (belongings) belongings.report(error);
    else if (process.listenerCount('unhandledRejection') === 1) throw error;
  });
}

function startTimer(start: Work, [ring, ...rest]: unknown[], repeats: boolean): unknown {
  const belongings = owner(NOTHING);
  if (!belongings || typeof ring !== 'function') return start(ring, ...rest);
  const sheltered = (...values: unknown[]): void => {
    if (!repeats) forget();
    try {
      ring(...values);
    } catch (error) {
      belongings.report(error);
    }
  };
  const timer = start(sheltered, ...rest) as NodeJS.Timeout;
  const forget = belongings.add(() => clearTimeout(timer));
  return timer;
}

function adopt(child: ChildProcess): void {
  const belongings = owner(LIBRARIES);
  if (!belongings) return;
  const forget = belongings.add(() => endProcess(child));
  child.once('close', forget);
  child.on('error', (error) => child.listenerCount('error') === 1 && belongings.report(error));
}

async function endProcess(child: ChildProcess): Promise<void> {
  const { pid } = child;
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (pid === undefined || child.exitCode !== null || child.signalCode !== null) break;
    for (const one of descendantsOf(pid)) orNothing(() => process.kill(one, 'SIGKILL'));
    // Only a detached process leads a group.
    if (!orNothing(() => process.kill(-pid, signal))) child.kill(signal);
    await once(child, 'exit', { signal: AbortSignal.timeout(GRACE) }).catch(() => undefined);
  }
  for (const pipe of child.stdio) pipe?.destroy();
}

/** Such as a shell's commands. Only Linux tells. */
function descendantsOf(pid: number): number[] {
  const children = textOf(`/proc/${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
  return children.map(Number).flatMap((child) => [child, ...descendantsOf(child)]);
}
