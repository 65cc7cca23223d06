/** Ties each sentence of a text to a quote, and each quote to the file that it names. */

import { join, resolve } from 'node:path';
import {
  type Citation,
  count,
  type Finding,
  type QuotesEvidence,
  type RunContext,
} from '../../api.ts';
import { orNothing, realPathOf } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { matchExactly } from '../../machinery/globs.ts';
import { isInside } from '../../machinery/paths.ts';
import { MARK, proseOf } from './prose.ts';
import { lineOf, readSource } from './sources.ts';

const MOST_PROBLEMS = 20;
/** Letters and digits. A word or two occur anywhere, and prove nothing. */
const SHORTEST_QUOTE = 8;

const FORM = '[^1]: path/of/file: "words copied from it"';
const SOURCE_AND_QUOTE = /^`?(.+?)`?(?::\d+(?:-\d+)?)?[:：,，]? *["“「](.+)["”」][.。]?$/;

export function describeFootnotes({ subject, of }: QuotesEvidence): string {
  return `${of ?? 'your final answer'} is Markdown in which every sentence, list item and table row has a footnote mark such as [^1], and each footnote is a line like ${FORM}, from a file that matches the glob ${subject}. Each number in a sentence must be in a quote that it cites. Only headings, code and gaps written as [OPEN: what is unknown] need no mark`;
}

export async function checkFootnotes(evidence: QuotesEvidence, run: RunContext): Promise<Finding> {
  const { of } = evidence;
  const text = of ? orNothing(() => readUserText(resolve(run.cwd, of))) : run.answer;
  if (text === undefined) return { held: false, output: `${of} is not a text file.` };
  const { sentences, notes } = proseOf(text);
  if (sentences.length === 0) return { held: false, output: 'The text has no sentence.' };

  const isSource = await sourceTest(evidence, run);
  const citations: Citation[] = [];
  const problems: string[] = [];
  const quotes = new Map<string, string>();
  for (const { id, text: note } of notes) {
    const [, file = '', quote = ''] = SOURCE_AND_QUOTE.exec(note) ?? [];
    const line = quotes.has(id) ? 'is defined twice.' : locate(file, quote, isSource, run.cwd);
    if (typeof line === 'string') problems.push(`[^${id}] ${line}`);
    else citations.push({ item: `[^${id}]`, quote, file, line });
    quotes.set(id, quote);
  }
  problems.push(...sentences.flatMap((sentence) => faultOf(sentence, quotes) ?? []));
  if (problems.length > 0)
    return { held: false, output: problems.slice(0, MOST_PROBLEMS).join('\n') };
  const output = `${count(sentences.length, 'sentence')} tied to ${count(notes.length, 'quote')}.`;
  return { held: true, output, citations };
}

/** What a model wrote is no source: this run's changes, the text itself, or any task's notes. */
async function sourceTest(
  { subject, of }: QuotesEvidence,
  run: RunContext,
): Promise<(file: string) => boolean> {
  const isListed = matchExactly([subject], run.cwd);
  const written = [
    ...(await run.changes()).map(({ path }) => join(run.root, path)),
    ...(of ? [resolve(run.cwd, of)] : []),
    join(run.root, '.agents', 'tasks'),
  ].flatMap((path) => realPathOf(path) ?? []);
  return (file) => {
    const path = realPathOf(resolve(run.cwd, file));
    if (path === undefined || !isListed(path) || !run.mayRead(path)) return false;
    return !written.some((place) => isInside(place, path));
  };
}

/** The quote's line, or what is wrong with it. */
function locate(
  file: string,
  quote: string,
  isSource: (file: string) => boolean,
  cwd: string,
): number | string {
  if (file === '') return `is not of the form ${FORM}`;
  const source = isSource(file) ? readSource(file, cwd) : undefined;
  if (!source) return `names ${file}, which is not a source. Name a text file of the user's.`;
  if (quote.replace(/[^\p{L}\p{N}]/gu, '').length < SHORTEST_QUOTE)
    return 'has too short a quote. Copy the whole statement.';
  return (
    lineOf(quote, source) ??
    `has a quote that is not in ${file}. Copy one passage exactly, with nothing left out.`
  );
}

function faultOf(sentence: string, quotes: ReadonlyMap<string, string>): string | undefined {
  const ids = Array.from(sentence.matchAll(MARK), ([, id = '']) => id);
  const shown = JSON.stringify(sentence);
  if (ids.length === 0) return `${shown} has no footnote mark. Add one, or leave it out.`;
  const unknown = ids.find((id) => !quotes.has(id));
  if (unknown !== undefined) return `[^${unknown}] is used, but no footnote defines it.`;
  const quoted = new Set(ids.flatMap((id) => numbersIn(quotes.get(id) ?? '')));
  const invented = numbersIn(sentence.replace(MARK, ' ')).find((one) => !quoted.has(one));
  return invented && `${shown} has the number ${invented}, which is in no quote that it cites.`;
}

/** The digits in a name, as in Q3, are not a number. Those of USD500 are. */
function numbersIn(text: string): string[] {
  const ungrouped = text.normalize('NFKC').replace(/(?<=\d),(?=\d{3}\b)/g, '');
  return ungrouped.match(/(?:(?<![A-Za-z\d])|(?<=USD|EUR|GBP|JPY|CNY|RMB))\d+(?:\.\d+)?/g) ?? [];
}
