import { resolve } from 'node:path';
import {
  type Citation,
  count,
  type Finding,
  InputError,
  isObject,
  type Json,
  type QuotesEvidence,
  type RunContext,
} from '../../api.ts';
import { jsonSubject } from './json-subject.ts';
import { indexOfWords, lineOf, plain, readSource, type Source, sourceFiles } from './sources.ts';

const MOST_PROBLEMS = 20;

interface Item {
  /** Its place in the JSON, such as `actions[2]`. */
  readonly place: string;
  readonly value: Json;
}

export function describeQuotes(
  { subject, of, verbatim = [] }: QuotesEvidence,
  cwd: string,
): string {
  // A glob may be for sources that the run itself gathers.
  if (!/[*?[{]/.test(subject) && sourceFiles(subject, cwd).length === 0) {
    throw new InputError(
      `The source ${subject} is not a file in ${cwd}. "quotes" names a file or a glob.`,
    );
  }
  const rule = `${of ?? 'your final answer'} is JSON with a list of objects, each with a "quote" copied word for word from ${subject}`;
  if (verbatim.length === 0) return rule;
  return `${rule}; the value of ${verbatim.map((field) => `"${field}"`).join(' and of ')} must be words from that same quote, or else "unknown"`;
}

export async function checkQuotes(
  { subject, of, verbatim = [] }: QuotesEvidence,
  run: RunContext,
): Promise<Finding> {
  const found = await jsonSubject(of, run);
  if ('problem' in found) return { held: false, output: found.problem };
  const items = itemsOf(found.json);
  if (!items) return { held: false, output: 'The JSON has no list of items with a "quote" each.' };

  const sources = sourceFiles(subject, run.cwd)
    .filter((file) => of === undefined || resolve(run.cwd, file) !== resolve(run.cwd, of))
    .flatMap((file) => readSource(file, run.cwd) ?? []);
  if (sources.length === 0) return { held: false, output: `No text file matches ${subject}.` };

  const citations: Citation[] = [];
  const problems: string[] = [];
  for (const item of items) {
    const citation = cite(item, sources);
    if (typeof citation === 'string') {
      problems.push(`${item.place}: ${citation}`);
      continue;
    }
    citations.push(citation);
    problems.push(...verbatim.flatMap((field) => inventedField(item, field, citation.quote)));
  }
  if (problems.length > 0)
    return { held: false, output: problems.slice(0, MOST_PROBLEMS).join('\n') };
  return { held: true, output: `${count(items.length, 'item')} quoted.`, citations };
}

/** The entries of the outermost lists, and any deeper object with a quote. Undefined for none. */
function itemsOf(json: Json): Item[] | undefined {
  const lists = outermostLists({ place: '', value: json });
  const quoted = quotedObjects({ place: '', value: json });
  if (lists.length === 0 && quoted.length === 0) return undefined;

  // Beside a list of items, a list of plain words (tags, names) is not one of items.
  const listed = lists
    .filter((list) => quoted.length === 0 || list.some(({ value }) => isObject(value)))
    .flat();
  const isGroup = ({ place, value }: Item): boolean =>
    isObject(value) &&
    !('quote' in value) &&
    quoted.some((inner) => inner.place.startsWith(`${place}.`));
  const entries = listed.flatMap((item) => (isGroup(item) ? itemsBelow(item) : [item]));
  return [...new Map([...entries, ...quoted].map((item) => [item.place, item])).values()];
}

/** The items of an entry that only groups them, as in a list of meetings with actions each. */
function itemsBelow(group: Item): Item[] {
  return outermostLists(group)
    .flat()
    .filter(({ value }) => isObject(value));
}

function outermostLists(item: Item): Item[][] {
  return Array.isArray(item.value) ? [childrenOf(item)] : childrenOf(item).flatMap(outermostLists);
}

function quotedObjects(item: Item): Item[] {
  const own = isObject(item.value) && 'quote' in item.value ? [item] : [];
  return [...own, ...childrenOf(item).flatMap(quotedObjects)];
}

function childrenOf({ place, value }: Item): Item[] {
  if (Array.isArray(value))
    return value.map((entry: Json, index) => ({ place: `${place}[${index}]`, value: entry }));
  if (!isObject(value)) return [];
  return Object.entries(value).map(([key, entry]) => ({
    place: place ? `${place}.${key}` : key,
    value: entry ?? null,
  }));
}

/** Where the item's quote stands, or what is wrong with it. */
function cite({ place, value }: Item, sources: readonly Source[]): Citation | string {
  const quote = isObject(value) ? value.quote : value;
  if (typeof quote !== 'string' || !/[\p{L}\p{N}].*[\p{L}\p{N}]/su.test(quote)) {
    return 'it has no "quote". Add the words of the source, or leave the item out.';
  }
  for (const source of sources) {
    const line = lineOf(quote, source);
    if (line !== undefined) return { item: place || 'answer', quote, file: source.file, line };
  }
  return `the quote ${JSON.stringify(quote)} does not occur in the source. Copy it exactly, or leave the item out.`;
}

function inventedField({ place, value }: Item, field: string, quote: string): string[] {
  const given = isObject(value) ? value[field] : undefined;
  const values: readonly (Json | undefined)[] = Array.isArray(given) ? given : [given];
  if (values.every((one) => isUnknown(one) || occursIn(quote, one))) return [];
  const what =
    given === undefined ? 'is missing' : `${JSON.stringify(given)} is not in the item's quote`;
  return [`${place}: ${field} ${what}. Use the quote's own words, or "unknown".`];
}

function isUnknown(value: Json | undefined): boolean {
  return typeof value === 'string' && value.trim().toLowerCase() === 'unknown';
}

function occursIn(quote: string, value: Json | undefined): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const words = plain(String(value)).toLowerCase();
  return words !== '' && indexOfWords(words, plain(quote).toLowerCase()) !== -1;
}
