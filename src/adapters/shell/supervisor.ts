import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isAbsolute } from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { Fifos } from './fifos.ts';
import type { Launch, ShellOptions } from './options.ts';
import type { Pipe, Sink } from './pipe.ts';
import { endFamily, type Family, groupExists, membersOf } from './process-tree.ts';
import { Watchdog } from './watchdog.ts';

/** An empty group's id may be given to a stranger, so it is soon forgotten. */
const FORGET_EVERY = 1_000;

/** A shell that has started. */
export interface Started {
  readonly pid: number;
  readonly pipe: Pipe;
  /** The exit code. It doesn't keep Node alive. */
  readonly exited: Promise<number>;
  /** Ends the shell and all that it started. */
  end(): Promise<void>;
}

/** Starts a run's processes, and sees to it that none outlives the run. */
export class Supervisor {
  /** Unique, so that a Waymark which a command runs adds its own mark beside this one. */
  readonly id = Math.random().toString(36).slice(2, 12).toUpperCase();
  readonly #variable = `WAYMARK_COMMAND_${this.id}`;
  readonly #leaders = new Set<number>();
  readonly #pipes = new Set<Pipe>();
  readonly #fifos: Fifos;
  readonly #searchPath: string;
  #watchdog: Watchdog | undefined;
  readonly #forgetting = setInterval(() => this.#forgetEmptyGroups(), FORGET_EVERY).unref();
  #count = 0;
  /** Once nothing runs, nothing can until the next start. */
  #idle = true;

  constructor({ env, pipesFolder }: ShellOptions) {
    const folders = (env.PATH ?? '').split(':').filter((folder) => isAbsolute(folder));
    this.#searchPath = ['/usr/bin', '/bin', ...folders].join(':');
    this.#fifos = new Fifos(this.#searchPath, pipesFolder);
  }

  async start(launch: Launch, input: string | undefined, sink: Sink): Promise<Started> {
    if (!launch.isTethered && process.platform !== 'win32') {
      this.#watchdog ??= new Watchdog(this.#variable, this.#fifos.folder, this.#searchPath);
    }
    const label = `${++this.#count}.`;
    const pipe = this.#fifos.open(sink);
    this.#pipes.add(pipe);
    void pipe.ended.then(() => this.#pipes.delete(pipe));
    try {
      const env = { ...launch.env, [this.#variable]: label };
      const child = spawnShell({ ...launch, env }, input, pipe);
      if (child.pid === undefined) throw (await once(child, 'error'))[0];
      return this.#adopt(child, child.pid, pipe, `${this.#variable}=${label}`);
    } catch (error) {
      pipe.close();
      throw cannotStart(launch, error);
    }
  }

  busy(): boolean {
    this.#idle ||= membersOf(this.#everyone()).length === 0;
    return !this.#idle;
  }

  async close(): Promise<void> {
    clearInterval(this.#forgetting);
    if (!this.#idle) await endFamily(this.#everyone());
    this.#idle = true;
    await Promise.all([...this.#pipes].map((pipe) => pipe.flush().then(() => pipe.close())));
    this.#fifos.remove();
    this.#watchdog?.dismiss();
  }

  #adopt(child: ChildProcess, pid: number, pipe: Pipe, mark: string): Started {
    this.#idle = false;
    this.#leaders.add(pid);
    this.#watchdog?.watch(this.#leaders);
    pipe.attach(child);
    child.unref();
    const exited = new Promise<number>((resolve) => {
      child.once('exit', (code, signal) => {
        this.#forgetEmptyGroups();
        resolve(signal ? 128 + constants.signals[signal] : (code ?? 1));
      });
    });
    const end = () => endFamily({ leaders: this.#leaders.has(pid) ? [pid] : [], mark });
    return { pid, pipe, exited, end };
  }

  #everyone(): Family {
    return { leaders: [...this.#leaders], mark: `${this.#variable}=` };
  }

  #forgetEmptyGroups(): void {
    const empty = [...this.#leaders].filter((leader) => !groupExists(leader));
    for (const leader of empty) this.#leaders.delete(leader);
    if (empty.length > 0) this.#watchdog?.watch(this.#leaders);
  }
}

function spawnShell(
  { argv, cwd, env, files = [] }: Launch,
  input: string | undefined,
  pipe: Pipe,
): ChildProcess {
  const [program, ...args] = argv;
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: [input === undefined ? 'ignore' : 'pipe', pipe.stdio, pipe.stdio, ...files],
    // A new session has no terminal to prompt on, and is one group to signal.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  // A shell that dies before it has read its script says so by its exit code.
  child.stdin?.on('error', () => {}).end(input);
  return child;
}

function cannotStart({ argv, cwd }: Launch, error: unknown): ToolError {
  const suggestion =
    codeOf(error) === 'E2BIG'
      ? 'The environment is too large. Pass long values in a file.'
      : 'Check that the program exists, and that the folder may be entered.';
  const message = `${argv[0]} could not start in ${cwd}: ${messageOf(error)}`;
  return new ToolError('cannot_start', message, { suggestion });
}
