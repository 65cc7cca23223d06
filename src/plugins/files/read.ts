import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type CallContext, type RunContext, ToolError, type ToolOutput } from '../../api.ts';
import { decodeAs, detectFormat, sizeInWords } from '../../machinery/encoding.ts';
import { loadImage } from '../../machinery/images.ts';
import { byteChunks, sampleAt, textChunks } from './chunks.ts';
import { countLines, type Page, pageOf, type Range } from './page.ts';
import { loadWhole, MAX_CHANGED_BYTES, markSeen } from './stamps.ts';
import { notAFile, notFound, notText, type Target, withTarget } from './target.ts';

export interface ReadInput {
  readonly path: string;
  readonly offset?: number;
  readonly limit?: number;
}

const DEFAULT_LINES = 2000;
const LOADED_WHOLE_BYTES = 1024 * 1024;

export function read(input: ReadInput, context: CallContext): Promise<ToolOutput> {
  return withTarget(input.path, context, async (target) => {
    const { name, stats } = target;
    const range = rangeOf(input);
    if (!stats) throw notFound(target, context);
    if (stats.isDirectory()) return readFolder(target, range, context);
    if (!stats.isFile()) throw notAFile(name, stats);
    if (context.uncut) return readUncut(target, stats.size, input, context);
    return readFile(target, stats.size, range, context);
  });
}

/** Models write 0 for "the start" and for "no limit". */
function rangeOf({ offset, limit }: ReadInput): Range {
  if (Math.min(offset ?? 0, limit ?? 0) < 0) {
    throw new ToolError('invalid_range', 'offset and limit cannot be negative.', {
      suggestion: 'Count lines from 1. For the end of a file, use tail in bash.',
    });
  }
  return { offset: offset || 1, limit: limit || DEFAULT_LINES };
}

async function readFile(
  target: Target,
  size: number,
  range: Range,
  context: RunContext,
): Promise<ToolOutput> {
  const { path, name } = target;
  const isSmall = size <= LOADED_WHOLE_BYTES;
  const head = isSmall ? loadWhole(path) : sampleAt(path, 0);
  if (size <= MAX_CHANGED_BYTES)
    await markSeen(target, isSmall ? [head] : byteChunks(path), context);

  const image = loadImage({ path, name, size }, head);
  if (image) return { text: `${name} (${image.mediaType}, ${sizeInWords(size)})`, images: [image] };
  const format = detectFormat(head);
  if (!format) throw notText(name);

  if (!isSmall) {
    const page = await pageOf(textChunks(path, format, context.signal), range);
    return present(name, page, range, sizeInWords(size));
  }
  const text = decodeAs(format.encoding, head.subarray(format.bom));
  return present(name, await pageOf([text], range), range, `${countLines(text)}`);
}

/** For a program: the text as it is, without line numbers. */
async function readUncut(
  target: Target,
  size: number,
  { offset, limit }: ReadInput,
  context: RunContext,
): Promise<ToolOutput> {
  const { path, name } = target;
  if (size > MAX_CHANGED_BYTES) {
    throw new ToolError('too_large', `${name} is larger than ${sizeInWords(MAX_CHANGED_BYTES)}.`, {
      suggestion: 'Work through it with a command.',
    });
  }
  const bytes = loadWhole(path);
  const format = detectFormat(bytes);
  if (!format) throw notText(name);
  await markSeen(target, [bytes], context);
  const whole = decodeAs(format.encoding, bytes.subarray(format.bom));
  const first = (offset || 1) - 1;
  const lines = offset || limit ? whole.split(/(?<=\n)/) : [whole];
  const value = lines.slice(first, limit ? first + limit : undefined).join('');
  return { text: `${name} (${sizeInWords(size)})`, value };
}

async function readFolder(target: Target, range: Range, context: CallContext): Promise<string> {
  const entries = readdirSync(target.path, { withFileTypes: true })
    .filter((entry) => context.mayRead(join(target.path, entry.name)))
    .map((entry) => entry.name.replace(/[\r\n]/g, '?') + (entry.isDirectory() ? '/\n' : '\n'))
    .sort();
  if (context.uncut) return entries.join('').trimEnd();
  return present(target.name, await pageOf(entries, range), range, `${entries.length}`);
}

function present(name: string, { lines, total }: Page, { offset }: Range, whole: string): string {
  if (total === 0) return `[${name} is empty.]`;
  if (lines.length === 0) {
    throw new ToolError('invalid_range', `${name} ends at line ${total}.`, {
      suggestion: `Use an offset from 1 to ${total}.`,
      where: name,
    });
  }
  const text = lines.join('\n');
  if (total !== undefined) return text;
  const next = offset + lines.length;
  return `${text}\n[Lines ${offset}-${next - 1} of ${whole}. For more, read with offset=${next}.]`;
}
