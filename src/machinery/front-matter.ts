import { readUserText } from './encoding.ts';

const LARGEST_FILE = 1024 * 1024;

const FRONT_MATTER = /^\s*---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|$)/;
/** Without a closing fence, it reaches as far as its lines look like YAML. */
const UNCLOSED = /^\s*---[ \t]*\n+[\w-]+:.*(?:\n(?:[\w-]+:.*|[ \t#-].*|(?=\n)))*/;

export interface Document {
  /** With its fences, so that its lines keep their numbers. Empty where there is none. */
  readonly front: string;
  readonly body: string;
  /** The body is then the whole text, since its start can only be guessed. */
  readonly isUnclosed?: true;
}

export function readDocument(path: string): Document {
  const text = readUserText(path, LARGEST_FILE);
  const front = FRONT_MATTER.exec(text)?.[0] ?? '';
  const unclosed = front === '' && UNCLOSED.exec(text)?.[0];
  if (unclosed) return { front: `${unclosed}\n---`, body: text.trim(), isUnclosed: true };
  return { front, body: text.slice(front.length).trim() };
}
