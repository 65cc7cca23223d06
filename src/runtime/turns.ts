/** Readers go side by side, and a writer goes alone. Each is let in in the order of its coming. */
export class Turns {
  #lastWriter: Promise<unknown> = Promise.resolve();
  readonly #readers = new Set<Promise<unknown>>();

  read<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#lastWriter.then(work);
    const settled: Promise<unknown> = Promise.allSettled([done]).then(() =>
      this.#readers.delete(settled),
    );
    this.#readers.add(settled);
    return done;
  }

  write<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = Promise.all([this.#lastWriter, ...this.#readers]).then(work);
    this.#lastWriter = done.catch(() => undefined);
    return done;
  }
}
