import { mkdirSync, readFileSync, renameSync, type Stats, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

interface Found {
  readonly path: string;
  readonly stats: Stats;
}

/** No program can set the change time back, as it can the modification time. */
type Stamp = Pick<Stats, 'ino' | 'size' | 'ctimeMs'>;

interface Entry<Value> extends Stamp {
  readonly path: string;
  readonly value: Value;
}

/** Keeps what was parsed, so that a warm start loads no YAML parser and opens no file. */
export class ParseCache<Value> {
  readonly #file: string;
  readonly #old: ReadonlyMap<string, Entry<Value>>;
  readonly #entries: Entry<Value>[] = [];
  #hasNews = false;

  /** Raise `format` whenever a file could give another value than before. */
  constructor(stem: string, format: number) {
    this.#file = `${stem}.${format}.json`;
    this.#old = readEntries(this.#file);
  }

  known({ path, stats }: Found): Value | undefined {
    const entry = this.#old.get(path);
    if (!entry || !isSame(entry, stats)) return undefined;
    this.#entries.push(entry);
    return entry.value;
  }

  parse({ path, stats }: Found, read: (path: string) => Value): Value {
    const isSettled = hasSettled(stats);
    const value = read(path);
    const { ino, size, ctimeMs } = stats;
    if (isSettled) this.#entries.push({ path, ino, size, ctimeMs, value });
    this.#hasNews ||= isSettled;
    return value;
  }

  save(): void {
    if (!this.#hasNews && this.#entries.length === this.#old.size) return;
    const draft = `${this.#file}.${process.pid}`;
    try {
      mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
      writeFileSync(draft, inAscii(JSON.stringify(this.#entries)), { mode: 0o600 });
      renameSync(draft, this.#file);
    } catch {
      // The next start parses again.
    }
  }
}

function readEntries<Value>(file: string): Map<string, Entry<Value>> {
  try {
    const entries = JSON.parse(readFileSync(file, 'latin1')) as Entry<Value>[];
    return new Map(entries.map((entry) => [entry.path, entry]));
  } catch {
    return new Map();
  }
}

/** One wide character would make the whole file several times slower to read. */
function inAscii(json: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\x80-\uffff]/g, escape);
}

function isSame(a: Stamp, b: Stamp): boolean {
  return a.ino === b.ino && a.size === b.size && a.ctimeMs === b.ctimeMs;
}

/** A second edit within one tick of the disk's clock would leave the same stamp. */
export function hasSettled({ ctimeMs }: Stats): boolean {
  const tick = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Date.now() - ctimeMs > tick;
}
