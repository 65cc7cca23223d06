/** The timers, processes, servers and listeners that a plugin's own code starts, which end with it. */

import { AsyncLocalStorage } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import type { Server } from 'node:net';
import timers from 'node:timers';
import waits from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { format, getCallSites } from 'node:util';
import { codeOf, messageOf } from '../../core/errors.ts';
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

  /** A wait that ended with the plugin is no failure. */
  readonly report = (error: unknown): void => {
    if (this.signal.aborted && codeOf(error) === 'ABORT_ERR') return;
    this.warn(`failed: ${messageOf(error)}`);
  };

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

type Instead = (belongings: Belongings, original: Work, values: unknown[]) => unknown;

/** Has `instead` take those calls of a function of Node's that a plugin makes. */
function divert(holder: object, name: string, through: RegExp, instead: Instead): void {
  const diverted = new Proxy(Reflect.get(holder, name) as Work, {
    apply(original, self, values) {
      const belongings = owner(through);
      if (!belongings) return original.apply(self, values);
      return instead(belongings, original.bind(self), values);
    },
  });
  Reflect.set(holder, name, diverted);
}

function watchProcess(): void {
  for (const name of ['setTimeout', 'setInterval']) {
    for (const holder of [globalThis, timers])
      divert(holder, name, NOTHING, timerStarter(name === 'setInterval'));
    divert(waits, name, NOTHING, ({ signal }, wait, [delay, value, given]) => {
      const options = (given ?? {}) as { signal?: AbortSignal };
      const either = AbortSignal.any([signal, options.signal ?? signal]);
      return wait(delay, value, { ...options, signal: either });
    });
  }
  divert(fs, 'watch', LIBRARIES, (belongings, watch, values) => {
    const watcher = watch(...values) as fs.FSWatcher;
    const forget = belongings.add(() => watcher.close());
    return watcher.once('close', forget);
  });
  divert(fs, 'watchFile', LIBRARIES, (belongings, watch, values) => {
    belongings.add(() => fs.unwatchFile(values[0] as string, values.at(-1) as fs.StatsListener));
    return watch(...values);
  });
  // Its exit code would pass for the run's verdict.
  divert(process, 'exit', LIBRARIES, () => {
    throw new Error('A plugin may not call process.exit. Throw an error instead.');
  });

  // Stdout belongs to JSON, or to the terminal's screen.
  for (const name of ['log', 'info', 'debug', 'warn', 'error'])
    divert(console, name, LIBRARIES, ({ say }, _print, values) =>
      say(`says: ${format(...values)}`),
    );
  divert(process.stdout, 'write', LIBRARIES, ({ say }, _write, [text, ...rest]) => {
    say(`says: ${String(text).trimEnd()}`);
    for (const done of rest) if (typeof done === 'function') process.nextTick(done);
    return true;
  });
  syncBuiltinESMExports();

  subscribe('child_process', (message) => adopt((message as { process: ChildProcess }).process));
  subscribe('tracing:net.server.listen:asyncStart', (message) => {
    const { server } = message as { server: Server };
    owner(LIBRARIES)?.add(() => server.close());
  });
  for (const emitter of [process, process.stdout, process.stderr] as NodeJS.EventEmitter[]) {
    emitter.on('newListener', (event: string, listener: () => void) => {
      owner(NODE)?.add(() => emitter.off(event, listener));
    });
  }
  process.on('unhandledRejection', (error) => {
    const belongings = running.getStore();
    if (belongings) belongings.report(error);
    else if (process.listenerCount('unhandledRejection') === 1) throw error;
  });
}

const timerStarter =
  (repeats: boolean): Instead =>
  (belongings, start, [ring, ...rest]) => {
    if (typeof ring !== 'function') return start(ring, ...rest);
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
  };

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
