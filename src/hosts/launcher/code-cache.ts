/**
 * Keeps compiled code between starts. Node's own cache is made before a file has run, so it lacks
 * most functions; this one is made at exit. Whatever goes wrong with it costs only time.
 */

import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve, sep } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

/** A file is a checksum of the source and the code, then the code. V8 itself checks neither. */
const CHECKSUM_BYTES = 4;

/** Seconds. A process this old may have compiled more, and can spare the time to find out. */
const WORTH_RENEWING = 1;

/** Old versions of Node lack `crc32`, and only start a newer one. */
export const CAN_CACHE = typeof crc32 === 'function' && !process.env.NODE_DISABLE_COMPILE_CACHE;

interface Compiled {
  readonly script: Script;
  readonly sourceSum: number;
  /** Zero where nothing usable was kept. */
  readonly keptBytes: number;
}

export class CodeCache {
  readonly #folder = cacheFolder();
  readonly #compiled = new Map<string, Compiled>();

  compile(source: string, filename: string): Script {
    const path = this.#folder + sep + basename(filename, '.cjs');
    const sourceSum = crc32(source);
    const cachedData = readCode(path, sourceSum);
    const script = new Script(source, { filename, cachedData });
    const keptBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
    this.#compiled.set(path, { script, sourceSum, keptBytes });
    return script;
  }

  save(): void {
    const isRenewing = process.uptime() > WORTH_RENEWING;
    try {
      for (const [path, { script, sourceSum, keptBytes }] of this.#compiled) {
        if (keptBytes > 0 && !isRenewing) continue;
        const code = script.createCachedData();
        if (code.length <= keptBytes) continue;
        mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        writeCode(path, sourceSum, code);
      }
    } catch {
      // The home may be read-only, or the disk full.
    }
  }
}

/** Finds the home without settings/places.ts, which is among the code to be loaded. */
function cacheFolder(): string {
  const home = process.env.WAYMARK_HOME || join(homedir(), '.waymark');
  return resolve(home, 'cache', 'compiled', `${process.version}-${process.arch}`);
}

function readCode(path: string, sourceSum: number): Buffer | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    if (!isPrivate(fstatSync(file))) return undefined;
    const bytes = readFileSync(file);
    const code = bytes.subarray(CHECKSUM_BYTES);
    return bytes.readUInt32LE() === crc32(code, sourceSum) ? code : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Code that another user could have written is never run. Windows has no such modes to read. */
function isPrivate({ uid, mode }: Stats): boolean {
  return !process.geteuid || (uid === process.geteuid() && (mode & 0o022) === 0);
}

/** A reader that comes halfway through finds a wrong checksum, and compiles for itself. */
function writeCode(path: string, sourceSum: number, code: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(code, sourceSum));
  rmSync(path, { force: true });
  writeFileSync(path, Buffer.concat([checksum, code]), { flag: 'wx', mode: 0o600 });
}
