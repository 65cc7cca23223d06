import { closeSync } from 'node:fs';
import { join } from 'node:path';
import type { Command, Ended, Job } from '../../core/ports.ts';
import { Capture } from './capture.ts';
import { assertRunnable, environmentOf, invocationOf } from './invocation.ts';
import type { Environment, Launch, Script, ShellOptions } from './options.ts';
import type { Sink } from './pipe.ts';
import type { Program } from './program.ts';
import { type Started, Supervisor } from './supervisor.ts';
import { within } from './waiting.ts';

const UPDATE_EVERY = 250;
const PROGRESS_CHARS = 2_000;
/** What a shell that not even SIGKILL ends, such as one on a dead network disk, is reported as. */
const KILLED = 137;
const LAST_WAIT = 1_000;

type Launched = Started & { readonly launch: Launch };

/** Runs commands and jobs, and collects what they print. */
export class Runner {
  readonly #program: Program;
  readonly #options: ShellOptions;
  readonly #env: Environment;
  readonly #supervisor: Supervisor;
  readonly #jobs = new Set<Promise<void>>();
  #count = 0;
  #closed = false;

  constructor(program: Program, options: ShellOptions) {
    this.#program = program;
    this.#options = options;
    this.#env = environmentOf(options);
    this.#supervisor = new Supervisor(options);
  }

  async run(command: Command): Promise<Ended> {
    const { signal, timeout, onOutput } = command;
    signal.throwIfAborted();
    const capture = new Capture(this.#nextFile('output'), this.#options.secrets);
    const report = (): void => onOutput?.(capture.latest(PROGRESS_CHARS));
    const feed = feedInto(capture, report);
    const shell = await this.#launch(command, feed.sink);

    signal.addEventListener('abort', report);
    const inTime = await within(timeout, shell.exited, signal);
    signal.removeEventListener('abort', report);
    if (inTime === undefined) await shell.end();
    const exitCode = inTime ?? (await within(LAST_WAIT, shell.exited)) ?? KILLED;
    await shell.pipe.flush();
    feed.stop();
    const captured = capture.finish();
    const remarks = shell.launch.finish?.({ exitCode, output: captured.output }) ?? '';
    if (inTime === undefined) signal.throwIfAborted();
    const output = remarks
      ? `${captured.output.replace(/[^\n]$/, '$&\n')}${remarks}`
      : captured.output;
    return { ...captured, exitCode, timedOut: inTime === undefined, output };
  }

  async start(command: Script): Promise<Job> {
    assertRunnable(command);
    const file = this.#nextFile('job');
    const capture = new Capture(file, this.#options.secrets);
    capture.keepInFile();
    const feed = feedInto(capture, () => capture.sync());
    const shell = await this.#launch(command, feed.sink).catch((error: unknown) => {
      capture.finish();
      throw error;
    });

    const job = endOfJob(shell).then((exitCode) => {
      feed.stop();
      const output = capture.latest(PROGRESS_CHARS);
      const remarks = shell.launch.finish?.({ exitCode, output }) ?? '';
      capture.finish(`${remarks}[The job ended with exit code ${exitCode}.]\n`);
      this.#jobs.delete(job);
    });
    this.#jobs.add(job);
    return { pid: (await shell.launch.pid?.()) ?? shell.pid, file };
  }

  busy(): boolean {
    return this.#supervisor.busy();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#supervisor.close();
    await within(LAST_WAIT, Promise.all(this.#jobs));
  }

  async #launch(command: Script, sink: Sink): Promise<Launched> {
    assertRunnable(command);
    const { argv, input } = invocationOf(this.#program, command.script);
    const plain = { argv, cwd: command.cwd, env: { ...this.#env, ...command.env } };
    const launch: Launch = (await this.#options.wrap?.(plain, command)) ?? plain;
    try {
      if (this.#closed) throw new Error('The run ended before the command could start.');
      return { ...(await this.#supervisor.start(launch, input, sink)), launch };
    } catch (error) {
      launch.finish?.();
      throw error;
    } finally {
      for (const file of launch.files ?? []) closeSync(file);
    }
  }

  /** The id keeps a resumed run from reusing a name that its history holds. */
  #nextFile(kind: string): string {
    const id = this.#supervisor.id.slice(0, 5).toLowerCase();
    return join(this.#options.outputs, `${kind}-${id}-${++this.#count}.log`);
  }
}

async function endOfJob(shell: Started): Promise<number> {
  const exitCode = await shell.exited;
  // `kill PID` reaches only the shell, and means the whole job.
  if (exitCode > 128) await shell.end();
  await shell.pipe.flush();
  await shell.pipe.ended;
  return exitCode;
}

/** Calls `update` soon after new output. Once stopped, it discards output, so no writer blocks. */
function feedInto(capture: Capture, update: () => void): { sink: Sink; stop(): void } {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const fire = (): void => {
    timer = undefined;
    update();
  };
  return {
    sink(chunk) {
      if (stopped) return;
      capture.write(chunk);
      timer ??= setTimeout(fire, UPDATE_EVERY).unref();
    },
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
