/** The latest bytes of a stream, in one buffer that is used again and again. */
export class Backlog {
  /** How many bytes fell off the front. */
  dropped = 0;
  readonly #limit: number;
  #buffer = Buffer.alloc(0);
  #start = 0;
  #end = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Valid until the next `push`. */
  get bytes(): Buffer {
    return this.#buffer.subarray(this.#start, this.#end);
  }

  push(chunk: Buffer): void {
    if (this.#end + chunk.length > this.#buffer.length) this.#makeRoom(chunk.length);
    this.#end += chunk.copy(this.#buffer, this.#end);
    const excess = Math.max(0, this.#end - this.#start - this.#limit);
    this.#start += excess;
    this.dropped += excess;
  }

  /** Removes bytes from the front. They are valid until the next `push`. */
  take(count: number): Buffer {
    this.#start += count;
    return this.#buffer.subarray(this.#start - count, this.#start);
  }

  #makeRoom(count: number): void {
    const kept = this.bytes;
    const needed = kept.length + count;
    if (needed * 2 > this.#buffer.length) this.#buffer = Buffer.allocUnsafe(needed * 3);
    this.#start = 0;
    this.#end = kept.copy(this.#buffer);
  }
}
