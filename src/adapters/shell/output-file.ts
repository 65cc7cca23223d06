import { closeSync, ftruncateSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';

/** A file whose start only grows, and whose ending can be replaced. */
export class OutputFile {
  readonly path: string;
  /** Set by a full disk, which costs the file and never the command. */
  broken = false;
  readonly #fd: number;
  #size = 0;
  #hasEnding = false;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.path = path;
    this.#fd = openSync(path, 'wx', 0o600);
  }

  append(text: string): void {
    this.#size += this.#write(text);
    this.#hasEnding = false;
  }

  endWith(text: string): void {
    this.#hasEnding = this.#write(text) > 0;
  }

  close(): void {
    closeSync(this.#fd);
  }

  #write(text: string): number {
    if (this.broken) return 0;
    try {
      const written = writeSync(this.#fd, text, this.#size);
      if (this.#hasEnding) ftruncateSync(this.#fd, this.#size + written);
      this.broken = written < Buffer.byteLength(text);
      return written;
    } catch {
      this.broken = true;
      return 0;
    }
  }
}
