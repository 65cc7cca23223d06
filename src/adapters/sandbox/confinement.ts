import { messageOf } from '../../core/errors.ts';
import type { Sandbox } from '../../core/ports.ts';
import type { Launch, Outcome, Script, ShellOptions } from '../shell/options.ts';
import { AccessRules } from './access.ts';
import { openBubblewrap } from './bubblewrap.ts';
import { explainBlocks, explainWithheld } from './explain.ts';
import { Gate } from './gate.ts';
import { type Backend, type Limits, NoSandbox, type SandboxOptions } from './options.ts';
import { Reach } from './reach.ts';
import { makeRunFolder } from './run-folder.ts';

/** Puts each command in the system's sandbox, and says afterwards what that blocked. */
export class Confinement {
  readonly #options: SandboxOptions;
  readonly #limits: () => Limits;
  readonly #rules: AccessRules;
  readonly #gate: Gate;
  readonly #reach = new Reach();
  readonly #told = new Set<string>();
  #backend: Promise<Backend | undefined> | undefined;

  constructor(options: SandboxOptions, limits: () => Limits) {
    this.#options = options;
    this.#limits = limits;
    this.#rules = new AccessRules(options);
    this.#gate = new Gate(limits, options.shell.env);
  }

  async sandbox(): Promise<Sandbox | undefined> {
    const backend = await this.#opened();
    // A plugin's sandbox is not taken at its word, so the watch over guarded files stays whole.
    const held = (path: string, since: number): boolean =>
      !this.#options.plugged && this.#reach.held(path, since);
    return backend && { name: backend.name, mounts: backend.mounts, held };
  }

  shellOptions(): ShellOptions {
    const { shell, enabled, layout } = this.#options;
    return {
      ...shell,
      wrap: (launch, command) =>
        this.#wrap(launch, command.copy ? { ...command, isCheck: true } : command),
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
    const isFrozen = command.readOnly || (this.#options.frozen && !command.isCheck);
    const backend = command.grant?.unconfined && !isFrozen ? undefined : await this.#opened();
    const usual = backend && this.#rules.under(this.#limits());
    const access = usual && isFrozen ? { ...usual, readOnly: usual.writable } : usual;
    this.#reach.note(access);
    if (!backend || !access) return { ...launch, finish: withheld };

    const pass = this.#gate.admit(command.grant);
    try {
      const wrapped = await backend.wrap(launch, command, access);
      const finish = (ended?: Outcome): string => {
        const refused = pass.end();
        const remarks = wrapped.finish?.(ended) ?? '';
        if (!ended) return '';
        const scene = { ...ended, ...command, refused, access, gate: this.#gate };
        const blocks = explainBlocks(scene);
        if (command.isCheck && ended.exitCode !== 0) this.#tellUser(blocks);
        return blocks.map((block) => `[Sandbox: ${block}]\n`).join('') + remarks + withheld(ended);
      };
      return { ...wrapped, finish };
    } catch (error) {
      pass.end();
      throw error;
    }
  }

  /** The model can't get a check past the sandbox, so the user hears at once, and once. */
  #tellUser(blocks: readonly string[]): void {
    for (const block of blocks.filter((one) => !this.#told.has(one))) {
      this.#told.add(block);
      this.#options.notice(`A check failed in the sandbox: ${block}`);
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
    const { plugged } = this.#options;
    if (plugged) return (await import('./plugged.ts')).pluggedBackend(plugged, this.#limits);
    if (process.platform === 'linux') return openBubblewrap(this.#options, this.#gate);
    if (process.platform === 'darwin')
      return (await import('./seatbelt.ts')).openSeatbelt(this.#gate);
    throw new NoSandbox('This system has none. On Windows, run Waymark in WSL 2.');
  }
}
