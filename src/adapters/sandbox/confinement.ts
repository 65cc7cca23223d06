import { messageOf } from '../../core/errors.ts';
import type { Sandbox } from '../../core/ports.ts';
import type { Launch, Outcome, Script, ShellOptions } from '../shell/options.ts';
import { AccessRules } from './access.ts';
import { openBubblewrap } from './bubblewrap.ts';
import { explainBlocks, explainWithheld } from './explain.ts';
import { Gate } from './gate.ts';
import { type Backend, type Limits, NoSandbox, type SandboxOptions } from './options.ts';
import { makeRunFolder } from './run-folder.ts';

/** Puts each command in the system's sandbox, and says afterwards what that blocked. */
export class Confinement {
  readonly #options: SandboxOptions;
  readonly #limits: () => Limits;
  readonly #rules: AccessRules;
  readonly #gate: Gate;
  #backend: Promise<Backend | undefined> | undefined;

  constructor(options: SandboxOptions, limits: () => Limits) {
    this.#options = options;
    this.#limits = limits;
    this.#rules = new AccessRules(options);
    this.#gate = new Gate(limits, options.shell.env);
  }

  async sandbox(): Promise<Sandbox | undefined> {
    const backend = await this.#opened();
    return backend && { name: backend.name, mounts: backend.mounts };
  }

  shellOptions(): ShellOptions {
    const { shell, enabled, layout } = this.#options;
    return {
      ...shell,
      wrap: (launch, command) => this.#wrap(launch, command),
      // In Waymark's home, no command can write into the output of another.
      ...(enabled &&
        process.platform === 'linux' && { pipesFolder: () => makeRunFolder(layout.home) }),
    };
  }

  /** Lets the sandbox start while the shell is made ready. */
  prepare({ grant }: Script): void {
    if (!grant?.unconfined) void this.#opened();
  }

  async #wrap(launch: Launch, command: Script): Promise<Launch> {
    const withheld = (ended?: Outcome): string =>
      ended ? explainWithheld(command.script, ended, this.#options.shell, launch.env) : '';
    const backend = command.grant?.unconfined ? undefined : await this.#opened();
    if (!backend) return { ...launch, finish: withheld };

    const access = this.#rules.under(this.#limits());
    const pass = this.#gate.admit(command.grant);
    try {
      const wrapped = await backend.wrap(launch, command, access);
      const finish = (ended?: Outcome): string => {
        const refused = pass.end();
        const remarks = wrapped.finish?.(ended) ?? '';
        if (!ended) return '';
        const scene = { ...ended, ...command, refused, access, gate: this.#gate };
        return explainBlocks(scene) + remarks + withheld(ended);
      };
      return { ...wrapped, finish };
    } catch (error) {
      pass.end();
      throw error;
    }
  }

  /** A later command opens it again. */
  async close(): Promise<void> {
    await (await this.#backend)?.close();
    this.#gate.close();
  }

  #opened(): Promise<Backend | undefined> {
    if (!this.#options.enabled) return Promise.resolve(undefined);
    this.#backend ??= this.#open().catch((error: unknown) => {
      this.#options.notice(`Commands run without a sandbox. ${messageOf(error)}`);
      return undefined;
    });
    return this.#backend;
  }

  async #open(): Promise<Backend> {
    if (process.platform === 'linux') return openBubblewrap(this.#options, this.#gate);
    if (process.platform === 'darwin')
      return (await import('./seatbelt.ts')).openSeatbelt(this.#gate);
    throw new NoSandbox('This system has none. On Windows, run Waymark in WSL 2.');
  }
}
