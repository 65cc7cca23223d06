import { isObject, type JsonObject } from '../../../core/json.ts';
import { parseJson } from './json-text.ts';

export interface WrittenCall {
  readonly name: string;
  readonly arguments: string;
}

type Names = ReadonlySet<string>;

const NAME_KEYS = ['tool', 'tool_name', 'name'];
const INPUT_KEYS = ['arguments', 'args', 'parameters', 'input'];
const ASIDE_KEYS = ['id', 'type', 'thought'];
const WRAPPER_KEYS = ['tool_calls', 'tool_call', 'function_call', 'function'];

/** A tag that starts a line or stands before JSON, a made-up result, or a JSON object or list. */
const START =
  /^ {0,8}<tool_call>|<tool_call>(?=\s{0,8}(?:[{[]|```))|^<tool_res(?:ult|ponse)\b|(?:\[\s{0,40})?\{(?=\s{0,40}["']?\w{1,40}["']?\s{0,8}:)/gm;
const NAMED = /["']?\b(?:name|tool|tool_name)["']?\s{0,8}:\s{0,8}["']([^"'\n]{0,128})["']/;
const TAKES_INPUT = /\b(?:arguments|args|parameters)["']?\s{0,8}:/;
const OPEN_FENCE = /```\w{0,20}\s{0,40}$/;

/**
 * Finds the calls in a model's text. Whatever stands in `<tool_call>` tags is one. JSON outside
 * them is one only if it has a call's shape and nothing more. A call that can't be read comes back
 * with all its text as its arguments, which are then not JSON.
 */
export function findCalls(text: string, tools: Names): { prose: string; calls: WrittenCall[] } {
  const calls: WrittenCall[] = [];
  const start = new RegExp(START);
  let prose = '';
  let rest = 0;
  let limit = text.length;
  for (let match = start.exec(text); match; match = start.exec(text)) {
    if (match[0].startsWith('<tool_res')) {
      if (calls.length === 0) continue;
      limit = match.index;
      break;
    }
    const found = match[0].endsWith('>')
      ? readTagged(text, start.lastIndex, tools)
      : readBare(text, match.index, tools);
    start.lastIndex = found.end;
    if (found.calls.length === 0) continue;
    const before = text.slice(rest, match.index);
    const fenced = OPEN_FENCE.test(before) && before.split('```').length % 2 === 0;
    prose += fenced ? before.replace(OPEN_FENCE, '') : before;
    rest = skip(text, found.end, /[\s}]*<\/tool_call>/y);
    if (fenced) rest = skip(text, rest, /\s*```/y);
    calls.push(...found.calls);
  }
  return { prose: (prose + text.slice(rest, limit)).trimEnd(), calls };
}

interface Found {
  readonly calls: readonly WrittenCall[];
  readonly end: number;
}

function readTagged(text: string, from: number, tools: Names): Found {
  const start = skip(text, from, /\s*(```\w*)?\s*/y);
  const end = endOfJson(text, start);
  const calls = callsIn(parseJson(text.slice(start, end)), tools, true);
  if (calls)
    return { calls, end: start > skip(text, from, /\s*/y) ? skip(text, end, /\s*```/y) : end };
  const closing = skip(text, from, /[^]*?(?=<\/?tool_call>|$)/y);
  return { calls: [brokenCall(text.slice(from, closing).trim())], end: closing };
}

function readBare(text: string, start: number, tools: Names): Found {
  const end = endOfJson(text, start);
  const isQuoted = text[start - 1] === '`' && text[start - 2] !== '`';
  if (isQuoted) return { calls: [], end };
  const written = text.slice(start, end).trim();
  const value = parseJson(written);
  if (value !== undefined) return { calls: callsIn(value, tools, false) ?? [], end };
  const call = brokenCall(written);
  return { calls: tools.has(call.name) && TAKES_INPUT.test(written) ? [call] : [], end };
}

/** Valid JSON that is no call gets no name, so that it can never pass for a tool's arguments. */
function brokenCall(written: string): WrittenCall {
  const name = parseJson(written) === undefined ? NAMED.exec(written)?.[1] : undefined;
  return { name: name ?? '', arguments: written };
}

/** Undefined unless the value is a call, or a list of nothing but calls. */
function callsIn(value: unknown, tools: Names, tagged: boolean): WrittenCall[] | undefined {
  const calls = (Array.isArray(value) ? value : [value]).flatMap((item) => {
    const inner = unwrap(item);
    return (Array.isArray(inner) ? inner : [inner]).map((one) =>
      callOf(unwrap(one), tools, tagged),
    );
  });
  return calls.length > 0 && calls.every((call) => call !== undefined) ? calls : undefined;
}

function unwrap(value: unknown): unknown {
  if (!isObject(value)) return value;
  const [key, ...others] = ownKeys(value);
  return key && others.length === 0 && WRAPPER_KEYS.includes(key) ? value[key] : value;
}

function callOf(value: unknown, tools: Names, tagged: boolean): WrittenCall | undefined {
  if (!isObject(value)) return undefined;
  const nameKey = NAME_KEYS.find((key) => typeof value[key] === 'string');
  if (!nameKey) return undefined;
  const { [nameKey]: named, ...others } = value;
  const name = named as string;
  const inputKey = INPUT_KEYS.find((key) => key in others);
  const extras = ownKeys(others).filter((key) => key !== inputKey);
  if (!inputKey) {
    // The arguments stand beside the name.
    const isCall = tagged || (tools.has(name) && (nameKey !== 'name' || extras.length === 0));
    return isCall ? { name, arguments: JSON.stringify(others) } : undefined;
  }
  const input = others[inputKey] ?? {};
  const isUnmistakable = isObject(input) && (inputKey === 'arguments' || nameKey !== 'name');
  if (!tagged && (extras.length > 0 || !(tools.has(name) || isUnmistakable))) return undefined;
  return { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
}

function ownKeys(value: JsonObject): string[] {
  return Object.keys(value).filter((key) => !ASIDE_KEYS.includes(key));
}

/** Where the brackets that open at `start` close, or where a tag or a fence cuts them short. */
function endOfJson(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if ('<`'.includes(character)) return at;
    else if ('{['.includes(character)) depth++;
    else if ('}]'.includes(character) && --depth <= 0) return at + 1;
  }
  return text.length;
}

/** The place after a sticky pattern's match at `from`, or `from` itself. */
function skip(text: string, from: number, pattern: RegExp): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}
