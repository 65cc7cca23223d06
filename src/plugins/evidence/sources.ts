import { globSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readUserText } from '../../machinery/encoding.ts';

/** A document in which quotes are looked up. */
export interface Source {
  readonly file: string;
  /** Its text in plain form, with all lines joined. */
  readonly text: string;
  /** Where in `text` each line begins. */
  readonly starts: readonly number[];
}

const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}、。]`;
const SPACE_BY_IDEOGRAPH = new RegExp(`(?<=${IDEOGRAPH}) | (?=${IDEOGRAPH})`, 'gu');
const IDEOGRAPH_AT_JOINT = new RegExp(`${IDEOGRAPH}\n|\n${IDEOGRAPH}`, 'u');

const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]`;
const WITHIN_WORD = new RegExp(String.raw`${LETTER}\n${LETTER}|\d\n[.,]\d|\d[.,]\n\d`, 'u');

export function sourceFiles(pattern: string, cwd: string): string[] {
  const isFile = (name: string): boolean =>
    statSync(resolve(cwd, name), { throwIfNoEntry: false })?.isFile() ?? false;
  if (isFile(pattern)) return [pattern];
  return globSync(pattern, { cwd, exclude: ['**/node_modules'] })
    .filter(isFile)
    .toSorted();
}

/** Undefined where the file is not text. */
export function readSource(file: string, cwd: string): Source | undefined {
  try {
    return { file: file.replaceAll('\\', '/'), ...joinLines(readUserText(resolve(cwd, file))) };
  } catch {
    return undefined;
  }
}

/** Evens out what differs in typing but not in reading: spacing, line breaks, quote marks, width. */
export function plain(text: string): string {
  return joinLines(text).text;
}

/** The line on which a quote begins, counted from 1. */
export function lineOf(quote: string, { text, starts }: Source): number | undefined {
  const offset = indexOfWords(plain(quote), text);
  return offset === -1 ? undefined : starts.findLastIndex((start) => start <= offset) + 1;
}

/** Finds only whole words: "Anna" is not in "Joanna", nor 15 in 15,000. Chinese has no such borders. */
export function indexOfWords(words: string, text: string): number {
  const splitsWord = (at: number): boolean => {
    const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at, at + 2)];
    return WITHIN_WORD.test(`${before}\n${after}`);
  };
  let at = text.indexOf(words);
  while (at !== -1 && (splitsWord(at) || splitsWord(at + words.length)))
    at = text.indexOf(words, at + 1);
  return at;
}

function joinLines(written: string): Omit<Source, 'file'> {
  const pieces: string[] = [];
  const starts: number[] = [];
  let length = 0;
  for (const line of written.split('\n').map(plainLine)) {
    const last = pieces.at(-1)?.slice(-2);
    const isSpaced =
      line !== '' && last !== undefined && !IDEOGRAPH_AT_JOINT.test(`${last}\n${line.slice(0, 2)}`);
    if (isSpaced) {
      pieces.push(' ');
      length += 1;
    }
    starts.push(length);
    if (line !== '') pieces.push(line);
    length += line.length;
  }
  return { text: pieces.join(''), starts };
}

function plainLine(line: string): string {
  return line
    .normalize('NFKC')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, ' ')
    .replace(SPACE_BY_IDEOGRAPH, '')
    .trim();
}
