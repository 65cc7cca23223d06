import { closeSync, readFileSync } from 'node:fs';
import { ToolError } from '../core/errors.ts';
import type { Image } from '../core/messages.ts';
import { openToRead, sizeInWords } from './encoding.ts';

interface File {
  readonly path: string;
  readonly name: string;
  readonly size: number;
}

/** An image that a provider refuses would fail every later request, so the strictest limits hold. */
const MAX_BYTES = 3.5 * 1024 * 1024;
const MAX_SIDE = 8000;

const SIGNATURES = {
  'image/png': /^\x89PNG\r\n\x1a\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a.*[\0-\x08]/s,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/** Gives `undefined` for a file that is no image. `head` is its first bytes. */
export function loadImage({ path, name, size }: File, head: Buffer): Image | undefined {
  const mediaType = mediaTypeOf(head, size, name);
  if (!mediaType) return undefined;
  const file = openToRead(path);
  try {
    return { mediaType, data: readFileSync(file, 'base64') };
  } finally {
    closeSync(file);
  }
}

/** The same, for bytes that are in memory. */
export function imageIn(bytes: Buffer, name: string): Image | undefined {
  const mediaType = mediaTypeOf(bytes, bytes.length, name);
  return mediaType ? { mediaType, data: bytes.toString('base64') } : undefined;
}

function mediaTypeOf(head: Buffer, size: number, name: string): string | undefined {
  const start = head.toString('latin1', 0, 32);
  const [mediaType] = Object.entries(SIGNATURES).find(([, magic]) => magic.test(start)) ?? [];
  if (!mediaType) return undefined;
  if (size > MAX_BYTES || longestPngSide(head) > MAX_SIDE) {
    const limits = `${sizeInWords(MAX_BYTES)} or ${MAX_SIDE} pixels a side`;
    throw new ToolError('too_large', `${name} is an image of more than ${limits}.`, {
      suggestion: 'Make a smaller copy with bash, and read that.',
      where: name,
    });
  }
  return mediaType;
}

/** A screenshot of a whole page is small in bytes, yet very tall. */
function longestPngSide(head: Buffer): number {
  if (head.length < 24 || head.toString('latin1', 12, 16) !== 'IHDR') return 0;
  return Math.max(head.readUInt32BE(16), head.readUInt32BE(20));
}
