import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../core/digest.ts';
import { tokensOf } from '../core/tokens.ts';
import { clip } from './clip.ts';

/** The `read` tool cuts a longer line, so such a line is saved in parts. */
const LONGEST_LINE = 2000;
const PART_OF_LINE = /.{900}(?=.)/gsu;

/** A text within so many tokens. A longer one is saved in `folder`, and its ends point there. */
export function excerpt(text: string, tokens: number, folder: string): string {
  if (tokensOf(text) <= tokens) return text;
  const pointer = `\n[Cut to fit. ${save(text, folder)}]`;
  return clipToTokens(text, tokens - tokensOf(pointer)) + pointer;
}

/** Says where the text is now. */
export function save(text: string, folder: string): string {
  const file = join(folder, `text-${digest(text)}.txt`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, inReadableLines(text), { mode: 0o600 });
    return `Use grep, or read with offset and limit. All of it is in ${file}`;
  } catch {
    return 'The rest could not be saved.';
  }
}

export function inReadableLines(text: string): string {
  const lines = text.split('\n');
  return lines
    .map((line) => (line.length > LONGEST_LINE ? line.replace(PART_OF_LINE, '$&\n') : line))
    .join('\n');
}

export function clipToTokens(text: string, tokens: number): string {
  let clipped = text;
  for (let size = tokensOf(text); size > Math.max(tokens, 0); size = tokensOf(clipped)) {
    clipped = clip(text, Math.floor(clipped.length * (Math.max(tokens, 0) / size) * 0.97));
  }
  return clipped;
}
