import type { Closable, Fence, Keeper, OpenedModel } from '../../compose.ts';
import { canonical } from '../../core/digest.ts';
import type { Shell } from '../../core/ports.ts';
import { unless } from './unless.ts';

interface Kept<Part> {
  readonly key: string;
  readonly part: Part;
}

/** Keeps a model that is loaded in this process, and a shell with jobs, from one turn to the next. */
export class SessionKeeper implements Keeper {
  readonly #signal: () => AbortSignal;
  #model: (Kept<Promise<OpenedModel>> & { loaded?: OpenedModel }) | undefined;
  #shell: Kept<Shell> | undefined;
  readonly #others = new Map<string, Kept<Closable>>();

  /** `signal` gives the one that interrupts the present turn. */
  constructor(signal: () => AbortSignal) {
    this.#signal = signal;
  }

  async model(settings: { model: string }, open: () => Promise<OpenedModel>): Promise<OpenedModel> {
    const key = canonical(settings);
    if (this.#model?.key !== key) await this.#unload();
    // Any other is cheap to open, and so sees a new key or a new window at once.
    if (!settings.model.startsWith('local/')) return open();
    const kept = (this.#model ??= { key, part: open() });
    kept.part.catch(() => {
      if (this.#model === kept) this.#model = undefined;
    });
    // A download can take minutes. It goes on behind an interruption, and serves the next message.
    const signal = this.#signal();
    const part = (kept.loaded ??= await unless(signal, () => kept.part));
    if (!part) throw signal.reason;
    return { ...part, model: { ask: (prompt, asking) => part.model.ask(prompt, asking) } };
  }

  async shell(settings: { fence: Fence }, open: () => Shell): Promise<Shell> {
    const key = canonical(settings);
    if (this.#shell?.key !== key || !this.#shell.part.busy()) await this.endJobs();
    this.#shell ??= { key, part: open() };
    const { part } = this.#shell;
    const { write, protect, readOnly } = settings.fence;
    const isFenced = write !== undefined || protect.length + readOnly.length > 0;
    const close = async (): Promise<void> => {
      // At rest nothing watches the files, so only a sandbox could hold a job to its fence.
      const mayStay = part.busy() && (!isFenced || (await part.sandbox()) !== undefined);
      if (!mayStay) await part.close();
    };
    return Object.create(part, { close: { value: close } }) as Shell;
  }

  readonly part = <Part extends Closable>(
    name: string,
    settings: object,
    open: () => Part,
  ): Part => {
    const key = canonical(settings);
    const kept = this.#others.get(name);
    if (kept?.key === key) return kept.part as Part;
    kept?.part.close().catch(() => undefined);
    const part = open();
    this.#others.set(name, { key, part });
    return part;
  };

  async endJobs(): Promise<void> {
    const kept = this.#shell;
    this.#shell = undefined;
    await kept?.part.close();
  }

  async close(): Promise<void> {
    const others = [...this.#others.values()].map(({ part }) => part.close());
    await Promise.all([this.endJobs(), this.#unload(), ...others]);
  }

  async #unload(): Promise<void> {
    const kept = this.#model;
    this.#model = undefined;
    const closing = kept?.part.then(({ model }) => model.close?.());
    if (kept?.loaded) await closing;
    else closing?.catch(() => undefined);
  }
}
