import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import type { Folder } from './folders.ts';
import { child } from './paths.ts';

/** With fewer files, a thread costs more than it saves. */
const WORTH_A_THREAD = 10_000;

/** What is known of a folder during one scan. */
const [OPEN, UNCHANGED, TAKEN] = [0, 1, 2];

/** As text, so that it needs no file in the bundle. Its comparison is `matches` in stamps.ts. */
const PROGRAM = `
  const { lstatSync } = process.getBuiltinModule('node:fs');
  const folders = [];

  function isUnchanged({ prefix, files, stamps }) {
    try {
      return files.every((name, index) => {
        const { ctimeMs, mtimeMs, size, ino } = lstatSync(prefix + name);
        const at = index * 4;
        return stamps[at] === ctimeMs && stamps[at + 1] === mtimeMs &&
          stamps[at + 2] === size && stamps[at + 3] === ino;
      });
    } catch {
      return false;
    }
  }

  process.getBuiltinModule('node:worker_threads').parentPort.on('message', ({ news, board }) => {
    for (const folder of news) folders[folder.slot] = folder;
    for (let slot = board.length - 1; slot >= 0; slot--) {
      if (Atomics.load(board, slot) === ${OPEN} && isUnchanged(folders[slot]))
        Atomics.compareExchange(board, slot, ${OPEN}, ${UNCHANGED});
    }
  });
`;

/**
 * A second thread that looks over the known folders from the far end while a scan walks from the
 * near one. The scan never waits for it, so a slow or failed thread costs nothing but its help.
 */
export class Scout {
  readonly #told = new Map<string, { slot: number; folder: Folder }>();
  #worker: Worker | undefined;
  /** New for each scan, so that nothing seen before the scan began can count. */
  #board: Int32Array = new Int32Array(0);

  begin(folders: ReadonlyMap<string, Folder>): void {
    this.#worker ??= isWorthIt(folders) ? startWorker() : undefined;
    if (!this.#worker) return;
    const news = [];
    for (const [path, folder] of folders) {
      const told = this.#told.get(path);
      // A file without a version has to be tried again, whatever its stamp.
      if (told?.folder === folder || folder.versions.includes(null)) continue;
      const slot = told?.slot ?? this.#told.size;
      this.#told.set(path, { slot, folder });
      const { listing, stamps } = folder;
      news.push({ slot, prefix: child(path, ''), files: listing.files, stamps });
    }
    this.#board = new Int32Array(new SharedArrayBuffer(this.#told.size * 4));
    this.#worker.postMessage({ news, board: this.#board });
  }

  /** Whether it has seen, during this scan, that all the folder's files match their stamps. */
  vouchesFor(path: string, folder: Folder): boolean {
    const told = this.#told.get(path);
    return told?.folder === folder && Atomics.exchange(this.#board, told.slot, TAKEN) === UNCHANGED;
  }

  close(): void {
    void this.#worker?.terminate();
  }
}

function isWorthIt(folders: ReadonlyMap<string, Folder>): boolean {
  const files = folders.values().reduce((sum, { versions }) => sum + versions.length, 0);
  return files >= WORTH_A_THREAD && availableParallelism() > 1;
}

function startWorker(): Worker | undefined {
  try {
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const worker = new Worker(PROGRAM, {
      eval: true,
      execArgv: [],
      stdout: true,
      stderr: true,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    worker.on('error', () => undefined).unref();
    return worker;
  } catch {
    return undefined;
  }
}
