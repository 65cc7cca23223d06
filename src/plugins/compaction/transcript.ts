/** What was compacted away, as a file that the model can search. */

import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Message } from '../../api.ts';
import { inReadableLines } from '../../machinery/excerpt.ts';

const NAME = 'transcript.txt';

export function transcriptOf(messages: readonly Message[]): string {
  return messages.flatMap(linesOf).join('\n');
}

function linesOf(message: Message): string[] {
  if (message.role !== 'assistant') {
    const images = message.images?.length ? ' (with an image, not kept)' : '';
    const speaker = message.role === 'user' ? 'message' : `result of ${message.name}`;
    return [`[${speaker}${images}]\n${message.text}`];
  }
  return message.parts.flatMap((part) => {
    if (part.type === 'call') return `[call] ${part.name} ${part.arguments}`;
    return part.type === 'text' ? `[agent]\n${part.text}` : [];
  });
}

/** Gives the file, or nothing where it can't be written: the journal still has it all. */
export function archive(messages: readonly Message[], outputs: string): string | undefined {
  const file = join(outputs, NAME);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${inReadableLines(transcriptOf(messages))}\n\n`, { mode: 0o600 });
    return file;
  } catch {
    return undefined;
  }
}

/** The file may have been pruned, cut short by a crash, or copied from a run that went further. */
export function rebuild(contexts: Iterable<readonly Message[]>, outputs: string): void {
  try {
    rmSync(join(outputs, NAME), { force: true });
  } catch {
    return;
  }
  for (const messages of contexts) archive(messages, outputs);
}
