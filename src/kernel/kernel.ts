/** A place where plugins meet: some add values of one type, and others read them. */
export class Slot<Value> {
  readonly name: string;
  /** Only carries the type. */
  declare readonly value: Value;

  constructor(name: string) {
    this.name = name;
  }
}

/** All that one loaded plugin has registered. */
export class Scope {
  readonly #values = new Map<Slot<unknown>, unknown[]>();
  readonly #cleanups: (() => unknown)[] = [];

  add<Value>(slot: Slot<Value>, value: Value): void {
    this.#values.set(slot, [...this.get(slot), value]);
  }

  get<Value>(slot: Slot<Value>): readonly Value[] {
    return (this.#values.get(slot) ?? []) as Value[];
  }

  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** Runs cleanups last in, first out, one at a time. One that throws doesn't keep the rest from it. */
  async dispose(report: (error: unknown) => void): Promise<void> {
    for (const cleanup of this.#cleanups.splice(0).reverse()) {
      try {
        await cleanup();
      } catch (error) {
        report(error);
      }
    }
  }
}

/** The plugins as they were at one moment. */
export interface Slots {
  get<Value>(slot: Slot<Value>): readonly Value[];
}

export class Kernel {
  readonly #scopes = new Map<string, Scope>();
  readonly #report: (plugin: string, error: unknown) => void;

  /** `report` hears of cleanups that threw. */
  constructor(report: (plugin: string, error: unknown) => void) {
    this.#report = report;
  }

  /** Replaces the plugin of that name. If the new version throws, the old one stays. */
  async load(name: string, setUp: (scope: Scope) => unknown): Promise<void> {
    const scope = new Scope();
    try {
      await setUp(scope);
    } catch (error) {
      await this.#dispose(name, scope);
      throw error;
    }
    const old = this.#scopes.get(name);
    this.#scopes.set(name, scope);
    await this.#dispose(name, old);
  }

  async unload(name: string): Promise<void> {
    const scope = this.#scopes.get(name);
    this.#scopes.delete(name);
    await this.#dispose(name, scope);
  }

  async close(): Promise<void> {
    for (const name of [...this.#scopes.keys()].reverse()) await this.unload(name);
  }

  /** The name of the plugin that registered this value. */
  ownerOf<Value>(slot: Slot<Value>, value: Value): string | undefined {
    return this.#scopes.entries().find(([, scope]) => scope.get(slot).includes(value))?.[0];
  }

  slots(): Slots {
    const scopes = [...this.#scopes.values()];
    return { get: (slot) => scopes.flatMap((scope) => scope.get(slot)) };
  }

  async #dispose(name: string, scope: Scope | undefined): Promise<void> {
    await scope?.dispose((error) => this.#report(name, error));
  }
}
