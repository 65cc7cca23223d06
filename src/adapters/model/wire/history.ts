import { isObject, type JsonObject } from '../../../core/json.ts';
import {
  type AssistantMessage,
  type CallPart,
  callsOf,
  type Message,
  type Prompt,
  type ToolMessage,
  type UserMessage,
} from '../../../core/messages.ts';
import { PORTABLE_NAME } from '../../../core/tool-names.ts';
import type { Endpoint } from './endpoint.ts';
import type { Format, ValidCall, ValidPart } from './format.ts';
import { parseJson, wellFormedJson } from './json-text.ts';

const PORTABLE_ID = /^[\w-]{1,40}$/;
const NO_TEXT = '(empty)';
const BAD_ARGUMENTS_SHOWN = 2000;

/** A user's message, or a reply with the results of its calls. */
interface Turn {
  readonly lead: UserMessage | AssistantMessage;
  readonly results: ToolMessage[];
}

interface Written {
  readonly lead: Message;
  /** The call ids that it was written with, which depend on the turns before it. */
  readonly ids: string;
  readonly bytes: Buffer;
}

export interface Body {
  readonly bytes: Buffer;
  readonly callIds: ReadonlySet<string>;
}

/**
 * Writes request bodies. The list of messages comes last, and a turn's bytes depend on nothing
 * after it, so each body repeats the one before up to its closing brackets.
 */
export class History {
  readonly #endpoint: Endpoint;
  /** By each turn's last message. */
  readonly #written = new WeakMap<Message, Written>();

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  write(prompt: Prompt, format: Format, endpoint: Endpoint = this.#endpoint): Body {
    const fields = merge(format.head(prompt, endpoint), endpoint.extraBody ?? {});
    delete fields[format.list];
    const opening = format.opening?.(prompt) ?? [];
    const head = wellFormedJson({ ...fields, [format.list]: opening }).slice(0, -']}'.length);
    const callIds = new Set<string>();
    const turns = turnsOf(prompt.messages).map((turn) => this.#writeTurn(turn, format, callIds));
    if (opening.length === 0 && turns[0]) turns[0] = turns[0].subarray(','.length);
    return { bytes: Buffer.concat([Buffer.from(head), ...turns, Buffer.from(']}')]), callIds };
  }

  #writeTurn(turn: Turn, format: Format, taken: Set<string>): Buffer {
    const { lead, results } = turn;
    const ids = lead.role === 'assistant' ? claimIds(lead, this.#endpoint, taken) : [];
    const last = results.at(-1) ?? lead;
    const known = this.#written.get(last);
    if (known?.lead === lead && known.ids === ids.join()) return known.bytes;
    const items =
      lead.role === 'user'
        ? format.user({ ...lead, text: orPlaceholder(lead.text) })
        : this.#replyItems(lead, results, ids, format);
    const bytes = Buffer.from(items.map((item) => `,${wellFormedJson(item)}`).join(''));
    this.#written.set(last, { lead, ids: ids.join(), bytes });
    return bytes;
  }

  #replyItems(
    reply: AssistantMessage,
    results: readonly ToolMessage[],
    ids: readonly string[],
    format: Format,
  ): object[] {
    const parts = validParts(reply, ids, reply.model === this.#endpoint.name);
    const items = format.assistant(parts, this.#endpoint);
    const calls = parts.filter((part) => part.type === 'call');
    if (calls.length === 0) return items;
    return [...items, ...format.results(pair(callsOf(reply.parts), calls, results), calls)];
  }
}

function turnsOf(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === 'tool') turns.at(-1)?.results.push(message);
    else turns.push({ lead: message, results: [] });
  }
  return turns;
}

/** Keeps a call's id, unless it is taken or comes from another model in a form that may not fit. */
function claimIds(reply: AssistantMessage, endpoint: Endpoint, taken: Set<string>): string[] {
  return callsOf(reply.parts).map(({ id }) => {
    const fits = reply.model === endpoint.name ? id !== '' : PORTABLE_ID.test(id);
    let free = fits ? id : `call_${taken.size}`;
    for (let n = taken.size; taken.has(free); n++) free = `call_${n}`;
    taken.add(free);
    return free;
  });
}

function validParts(reply: AssistantMessage, ids: readonly string[], own: boolean): ValidPart[] {
  const unused = [...ids];
  const parts = reply.parts
    .filter((part) => own || part.type !== 'reasoning')
    .map((part) => (own ? part : { ...part, replay: undefined }))
    .map((part) => (part.type === 'call' ? validCall(part, unused.shift() ?? part.id) : part));
  const speaks = ids.length > 0 || parts.some((part) => part.type === 'text' && part.text.trim());
  return speaks ? parts : [{ type: 'text', text: NO_TEXT }];
}

function validCall(call: CallPart, id: string): ValidCall {
  const name = PORTABLE_NAME.test(call.name) ? call.name : 'invalid_tool_name';
  const json = call.arguments.trim() ? call.arguments : '{}';
  const parsed = parseJson(json);
  if (isObject(parsed)) {
    return { ...call, id, name, input: parsed, arguments: json, mended: name !== call.name };
  }
  const input = { invalid_arguments: json.slice(0, BAD_ARGUMENTS_SHOWN).toWellFormed() };
  return { ...call, id, name, input, arguments: JSON.stringify(input), mended: true };
}

/** Each call's result, in the order of the calls and under the id and name that the call is sent with. */
function pair(
  written: readonly CallPart[],
  sent: readonly ValidCall[],
  results: readonly ToolMessage[],
): ToolMessage[] {
  const unpaired = [...results];
  return sent.map(({ id, name }, n) => {
    const at = unpaired.findIndex((result) => result.call === written[n]?.id);
    const [result] = at < 0 ? [] : unpaired.splice(at, 1);
    if (!result) throw new Error(`The call ${id} of ${name} has no result in the prompt.`);
    return { ...result, call: id, name, text: orPlaceholder(result.text) };
  });
}

function orPlaceholder(text: string): string {
  return text.trim() ? text : NO_TEXT;
}

/** Lays the user's fields over ours, as a JSON merge patch: objects merge, and null removes. */
function merge(ours: object, theirs: JsonObject): Record<string, unknown> {
  const merged: Record<string, unknown> = { ...ours };
  for (const [key, value] of Object.entries(theirs)) {
    const before = merged[key];
    merged[key] = isObject(before) && isObject(value) ? merge(before, value) : (value ?? undefined);
  }
  return merged;
}
