import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import type { Version } from '../../core/ports.ts';
import { LARGEST_KEPT } from './options.ts';
import { sleep } from './pace.ts';
import { inspect, isAbsence, isDenial, native } from './paths.ts';
import { FINE_TICK } from './stamps.ts';
import { digest, type Store } from './store.ts';

/** A version is `KIND:HASH`. The kind is a mode in octal, or one of these. */
export const LINK = 'link';
export const UNKEPT = 'unkept';

export function splitVersion(version: string): { kind: string; id: string } {
  const [kind = '', id = ''] = version.split(':');
  return { kind, id };
}

/** Pipes, sockets and devices are not. */
export function isTrackable(stats: Stats): boolean {
  return stats.isFile() || stats.isSymbolicLink();
}

/** Stores what is at a path. Undefined where it has vanished. */
export async function capture(store: Store, path: string): Promise<Version | undefined> {
  if (store.isBatchFull) await store.flush();
  try {
    const file = readFileOrLink(path);
    if (file) return `${file.kind}:${store.put(file.content)}`;
  } catch (error) {
    const isOtherKind = codeOf(error) === 'EINVAL' || codeOf(error) === 'ENXIO';
    if (!isAbsence(error) && !isDenial(error) && !isOtherKind) throw error;
  }
  return describe(path);
}

function readFileOrLink(path: string): { kind: string; content: Buffer } | undefined {
  const readLink = () => ({ kind: LINK, content: readlinkSync(native(path), 'buffer') });
  // Windows has no way to refuse a link on opening.
  if (!constants.O_NOFOLLOW && inspect(path)?.isSymbolicLink()) return readLink();
  try {
    const file = readPlainFile(path, LARGEST_KEPT);
    return file && { kind: (file.mode & 0o777).toString(8), content: file.content };
  } catch (error) {
    if (inspect(path)?.isSymbolicLink()) return readLink();
    throw error;
  }
}

/** A version for a file whose content is not kept, which changes whenever the file does. */
async function describe(path: string): Promise<Version | undefined> {
  // Once the tick of the last edit has passed, any further edit changes the times.
  const changed = inspect(path)?.ctimeMs ?? 0;
  if (Math.abs(Date.now() - changed) < FINE_TICK) await sleep(FINE_TICK);
  const stats = inspect(path);
  if (!stats || !isTrackable(stats)) return undefined;
  return `${UNKEPT}:${digest([stats.mode, stats.size, stats.mtimeMs, stats.ctimeMs].join())}`;
}

/** Undefined for what is larger or no plain file. Never waits on a pipe, or follows a link. */
export function readPlainFile(
  path: string,
  limit: number,
): { content: Buffer; mode: number } | undefined {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = constants;
  const file = openSync(native(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile() || stats.size > limit) return undefined;
    const content = Buffer.allocUnsafe(stats.size);
    let filled = 0;
    while (filled < content.length) {
      const count = readSync(file, content, filled, content.length - filled, filled);
      if (count === 0) break;
      filled += count;
    }
    return { content: content.subarray(0, filled), mode: stats.mode };
  } finally {
    closeSync(file);
  }
}
