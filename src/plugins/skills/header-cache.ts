import { mkdirSync, readFileSync, renameSync, type Stats, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Found } from './scan.ts';
import type { Header, Skill } from './skill.ts';

/** Raise it whenever a file could give another `Header` than before. */
const FORMAT = 3;

/** No program can set the change time back, as it can the modification time. */
type Stamp = Pick<Stats, 'ino' | 'size' | 'ctimeMs'>;

interface Entry extends Stamp {
  readonly path: string;
  readonly header: Header;
}

/** Keeps what was parsed, so that a warm start loads no YAML parser and opens no skill. */
export class HeaderCache {
  readonly #file: string;
  readonly #old: ReadonlyMap<string, Entry>;
  readonly #entries: Entry[] = [];
  #hasNews = false;

  constructor(stem: string) {
    this.#file = `${stem}.${FORMAT}.json`;
    this.#old = readEntries(this.#file);
  }

  known({ path, stats }: Found): Header | undefined {
    const entry = this.#old.get(path);
    if (!entry || !isSame(entry, stats)) return undefined;
    this.#entries.push(entry);
    return entry.header;
  }

  async parse({ path, stats }: Found, kind: Skill['kind']): Promise<Header> {
    const { readHeader } = await import('./header.ts');
    const isSettled = hasSettled(stats);
    const header = readHeader(path, kind);
    const { ino, size, ctimeMs } = stats;
    if (isSettled) this.#entries.push({ path, ino, size, ctimeMs, header });
    this.#hasNews ||= isSettled;
    return header;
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

function readEntries(file: string): Map<string, Entry> {
  try {
    const entries = JSON.parse(readFileSync(file, 'latin1')) as Entry[];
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
function hasSettled({ ctimeMs }: Stats): boolean {
  const tick = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Date.now() - ctimeMs > tick;
}
