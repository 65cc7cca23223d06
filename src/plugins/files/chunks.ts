/** Reads a file of any size in bounded memory. */

import { isAscii } from 'node:buffer';
import { closeSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { detectFormat, openToRead, type TextFormat } from '../../machinery/encoding.ts';

const CHUNK_BYTES = 64 * 1024;
const CHUNKS_BETWEEN_PAUSES = 128;

/** Each chunk is overwritten by the next. */
export function* byteChunks(path: string, start = 0, size = CHUNK_BYTES): Generator<Buffer> {
  const file = openToRead(path);
  try {
    const buffer = Buffer.allocUnsafe(size);
    for (let position = start; ; ) {
      const length = readSync(file, buffer, 0, size, position);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      position += length;
    }
  } finally {
    closeSync(file);
  }
}

/** Two chunks' worth, so that no character of the first is cut. */
export function sampleAt(path: string, position: number): Buffer {
  const [sample = Buffer.alloc(0)] = byteChunks(path, position, 2 * CHUNK_BYTES);
  return sample;
}

/** A file may begin with plain ASCII, so its first other byte decides the encoding. */
export async function* textChunks(
  path: string,
  { encoding, bom }: TextFormat,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const isKnown = bom > 0 || encoding !== 'utf-8';
  let decoder = isKnown ? new TextDecoder(encoding) : undefined;
  let position = 0;
  let count = 0;
  for (const chunk of byteChunks(path)) {
    if (!decoder && !isAscii(chunk)) {
      decoder = new TextDecoder(detectFormat(sampleAt(path, position))?.encoding);
    }
    yield decoder ? decoder.decode(chunk, { stream: true }) : chunk.toString('latin1');
    position += chunk.length;
    if (++count % CHUNKS_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
  }
  if (decoder) yield decoder.decode();
}
