import { readUserText } from '../../machinery/encoding.ts';

const LARGEST_FILE = 1024 * 1024;

const FRONT_MATTER = /^\s*---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|$)/;

export interface Document {
  /** With its fences, so that its lines keep their numbers. Empty where there is none. */
  readonly front: string;
  readonly body: string;
}

export function readDocument(path: string): Document {
  const text = readUserText(path, LARGEST_FILE);
  const front = FRONT_MATTER.exec(text)?.[0] ?? '';
  return { front, body: text.slice(front.length).trim() };
}
