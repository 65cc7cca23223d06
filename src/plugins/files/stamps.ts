/** What each file held when the model last saw it. Stamps are journalled, so they outlast a resume. */

import { closeSync, readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type RunContext, ToolError } from '../../api.ts';
import { openToRead, sizeInWords } from '../../machinery/encoding.ts';
import { notAFile, type Target } from './target.ts';

/** A file is changed in memory. A larger one is refused, and so needs no stamp. */
export const MAX_CHANGED_BYTES = 64 * 1024 * 1024;

/** A checksum is enough to notice a colleague's edit, and keeps node:crypto unloaded. */
function stampOf(chunks: Iterable<Buffer>): string {
  let size = 0;
  let checksum = 0;
  for (const chunk of chunks) {
    size += chunk.length;
    checksum = crc32(chunk, checksum);
  }
  return `${size}:${checksum}`;
}

function keyOf({ path }: Target): string {
  return `files.seen:${path}`;
}

export async function markSeen(
  target: Target,
  chunks: Iterable<Buffer>,
  context: RunContext,
): Promise<void> {
  const stamp = stampOf(chunks);
  if (context.recall(keyOf(target)) !== stamp) await context.record(keyOf(target), stamp);
}

/** The bytes of a file that exists and may be changed. One that was never read may be. */
export function loadToChange(target: Target, context: RunContext): Buffer | undefined {
  const { name, stats } = target;
  if (!stats) return undefined;
  if (!stats.isFile()) throw notAFile(name, stats);
  if (stats.size > MAX_CHANGED_BYTES) {
    throw new ToolError('too_large', `${name} is larger than ${sizeInWords(MAX_CHANGED_BYTES)}.`, {
      suggestion: 'Change it with bash.',
      where: name,
    });
  }
  const bytes = loadWhole(target.path);
  const seen = context.recall(keyOf(target));
  if (seen !== undefined && seen !== stampOf([bytes])) {
    throw new ToolError('file_changed', `${name} has changed since you read or wrote it.`, {
      suggestion: 'Read it again, then make your change.',
      where: name,
    });
  }
  return bytes;
}

export function loadWhole(path: string): Buffer {
  const file = openToRead(path);
  try {
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}
