import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { openFifo, openStreams, type Pipe, type Sink } from './pipe.ts';

/** Named pipes in a private folder. Making one costs a process, so they are used again. */
export class Fifos {
  /** Absent on Windows, and where no temporary folder can be written. */
  readonly folder: string | undefined;
  readonly #searchPath: string;
  readonly #free: string[] = [];
  #made = 0;

  constructor(searchPath: string, makeFolder = temporaryFolder) {
    this.folder = process.platform === 'win32' ? undefined : attempt(makeFolder);
    this.#searchPath = searchPath;
    // Made now, it costs no time while a sandbox starts.
    const first = this.#make();
    if (first) this.#free.push(first);
  }

  open(sink: Sink): Pipe {
    const path = this.#free.pop() ?? this.#make();
    try {
      if (path) return openFifo(path, sink, () => this.#free.push(path));
    } catch {
      // A command may have emptied the temporary folder.
    }
    return openStreams(sink);
  }

  remove(): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }

  #make(): string | undefined {
    if (!this.folder) return undefined;
    const path = join(this.folder, String(++this.#made));
    const env = { PATH: this.#searchPath };
    const { status } = spawnSync('mkfifo', [path], { env, stdio: 'ignore', timeout: 5_000 });
    return status === 0 ? path : undefined;
  }
}

function temporaryFolder(): string {
  return mkdtempSync(resolve(tmpdir(), 'waymark-pipes-'));
}

function attempt(makeFolder: () => string): string | undefined {
  try {
    return makeFolder();
  } catch {
    return undefined;
  }
}
