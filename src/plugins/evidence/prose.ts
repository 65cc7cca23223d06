/** Takes Markdown apart into its sentences and its footnotes. */

export const MARK = /\[\^([^\]\s]+)\]/g;

const NOTE = /^ {0,3}\[\^([^\]\s]+)\]:(.*(?:\n {2,}\S.*)*)/gm;
const CODE = /^ *(`{3,}|~{3,})[^]*?^ *\1/gm;
const OPEN_POINT = /\[OPEN[:：](?:[^[\]\n]|\[[^\]\n]*\]|\n(?!\s*\n))*\]/g;
const HEADING = /^ {0,3}#{1,6} .*/gm;
/** Only a table's first row: a later one may stand above a rule, or a row of dashes. */
const TABLE_HEAD = /^(?<!\|.*\n).*\|.*\n(?=.*\|)[ |:]*-[ |:-]*$/gm;
const BLOCK_START = /\n\s*\n|^ *(?:[-*+]|\d+[.)]) +|^(?= *\|)/m;
const ABBREVIATION =
  /(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|No|Fig|vs|e\.g|i\.e|approx|ca|pp?|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec))\. *$/;
/** Unicode's rules see no new sentence in "… fell. 12 shops closed" or "… fell. iPhones sold". */
const QUIET_START = /(?<=[\p{L}\p{N}%)\]]\. )(?=[$€£¥]?\d|\p{Ll}+\p{Lu})/u;

export interface Prose {
  /** Without headings, code, heads of tables and open points. A table's row is one sentence. */
  readonly sentences: readonly string[];
  readonly notes: readonly { readonly id: string; readonly text: string }[];
}

export function proseOf(markdown: string): Prose {
  const text = markdown.replace(CODE, '\n');
  const notes = Array.from(text.matchAll(NOTE), ([, id = '', note = '']) => ({
    id,
    text: note.replace(/\s+/g, ' ').trim(),
  }));
  const body = [NOTE, OPEN_POINT, HEADING, TABLE_HEAD].reduce(
    (rest, pattern) => rest.replace(pattern, '\n\n'),
    text,
  );
  const sentences = body.split(BLOCK_START).flatMap(sentencesOf);
  return { sentences: sentences.filter((one) => /[\p{L}\p{N}]/u.test(one)), notes };
}

function sentencesOf(block: string): string[] {
  const line = block.replace(/\s+/g, ' ').trim();
  if (line.startsWith('|')) return [line];
  // A mark after the full stop belongs to the sentence before it.
  const marked = line.replace(/([.!?。！？]["”’)）*_]*)((?: ?\[\^[^\]\s]+\])+)/g, '$2$1');
  const sentences: string[] = [];
  const segments = new Intl.Segmenter('en', { granularity: 'sentence' }).segment(marked);
  for (const segment of [...segments].flatMap((one) => one.segment.split(QUIET_START))) {
    const goesOn = ABBREVIATION.test(sentences.at(-1) ?? '');
    sentences.push(goesOn ? `${sentences.pop()}${segment}` : segment);
  }
  return sentences.map((sentence) => sentence.trim());
}
