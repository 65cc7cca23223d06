import { isObject, type RunContext, type Tool, tokensOf } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { SearchIndex } from '../../machinery/search-index.ts';
import { signatureOf } from './signature.ts';

const MOST_SHOWN = 5;
const MOST_NAMED = 15;

/** Tokens for a whole result. The best match is shown even if it is larger. */
const ROOM = 2000;

/** Characters. */
const LONGEST_DESCRIPTION = 1500;
const LONGEST_SCHEMA = 8000;

const HOW = 'Use call_tool with the name and arguments, or the signature in run_code.';

export async function searchTools(query: string, run: RunContext): Promise<string> {
  const troubles = await run.discover();
  const tools = new Map(run.tools());
  tools.delete('search_tools');
  tools.delete('call_tool');

  const named = namedIn(query, tools);
  const isJustNames = named.length > 0 && named.length >= wordsOf(query).length;
  // What the model has in its list is shown in full only when it is asked for by name.
  const listed = new Set(run.listedTools());
  for (const name of named) listed.delete(name);
  for (const name of listed) if (tools.get(name)?.listed !== 'if-room') tools.delete(name);

  const found = isJustNames ? named : [...new Set([...named, ...ranked(query, tools)])];
  const show = (name: string): string => describe(name, tools.get(name) as Tool, listed.has(name));
  const answer = found.length > 0 ? present(found, show) : nothingFor(tools);
  return [answer, ...troubles].join('\n\n');
}

function wordsOf(query: string): string[] {
  return query.toLowerCase().match(/[^\s,;，、"'`()]+/g) ?? [];
}

/** Within a sentence, a plain word such as "read" is taken as a word and not as a name. */
function namedIn(query: string, tools: ReadonlyMap<string, Tool>): string[] {
  const words = wordsOf(query).filter((word) => /[_.-]/.test(word));
  const wanted = new Set([query.trim().toLowerCase(), ...words]);
  const whose = (spell: (name: string) => string): string[] =>
    [...tools]
      .filter(([name, tool]) => [name, tool.name].some((one) => wanted.has(spell(one))))
      .map(([name]) => name);
  const whole = whose((name) => name.toLowerCase());
  const withoutServer = whose((name) => name.toLowerCase().replace(/^mcp__.+?__/, ''));
  return [...new Set([...whole, ...withoutServer])];
}

function ranked(query: string, tools: ReadonlyMap<string, Tool>): string[] {
  const sources = [...tools].map(([id, { name, description, input }]) => {
    const fields = Object.keys(isObject(input.properties) ? input.properties : {});
    const title = apart(name.replace(/^mcp__/, ''));
    const text = `${firstChars(description, LONGEST_DESCRIPTION)} ${apart(fields.join(' '))}`;
    return { id, stamp: '', passages: () => [{ title, text }] };
  });
  const index = SearchIndex.of(sources);
  try {
    const words = `${query} ${apart(query)}`;
    return index.search(words, MOST_SHOWN + MOST_NAMED).map(({ source }) => source);
  } finally {
    index.close();
  }
}

/** The index takes snake_case apart by itself, but not camelCase. */
function apart(names: string): string {
  return names.replace(/([a-z\d])([A-Z])/g, '$1 $2');
}

function present(found: readonly string[], show: (name: string) => string): string {
  const entries: string[] = [];
  for (const name of found.slice(0, MOST_SHOWN)) {
    const entry = show(name);
    if (entries.length > 0 && tokensOf(entries.join('') + entry) > ROOM) break;
    entries.push(entry);
  }
  const rest = found.slice(entries.length, entries.length + MOST_NAMED);
  const more =
    rest.length > 0 ? [`Also matching (search a name to see it): ${rest.join(', ')}`] : [];
  return [...entries, ...more, HOW].join('\n\n');
}

function describe(name: string, tool: Tool, isListed: boolean): string {
  const signature = `Signature: ${signatureOf(name, tool)}`;
  if (isListed) return `## ${name}\nAlready in your list.\n${signature}`;
  const schema = JSON.stringify({ ...tool.input, $schema: undefined });
  return [
    `## ${name}`,
    firstChars(tool.description, LONGEST_DESCRIPTION),
    `Arguments: ${schema.length > LONGEST_SCHEMA ? 'the schema is too long to show.' : schema}`,
    signature,
  ].join('\n');
}

function nothingFor(tools: ReadonlyMap<string, Tool>): string {
  const unlisted = [...tools].filter(([, { listed = true }]) => listed !== true);
  const names = unlisted.map(([name]) => name);
  const step = Math.ceil(names.length / MOST_NAMED);
  const sample = names.filter((_, index) => index % step === 0);
  const some = names.length > 0 ? ` Some of the ${names.length} tools: ${sample.join(', ')}.` : '';
  return `No tool matches, beyond those in your list. Try other words, or another language.${some}`;
}
