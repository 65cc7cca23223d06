import type { CompletionUsage } from 'openai/resources/completions';
import type { Json, JsonObject } from '../../../core/json.ts';
import type { Reply } from '../../../core/messages.ts';
import type { Draft } from './draft.ts';
import type { Tokens } from './endpoint.ts';
import { errorInReply } from './errors.ts';
import type { Reader } from './format.ts';
import { ThinkTags } from './think-tags.ts';

// Wider than OpenAI's own types: this is what compatible servers have been seen to send.
interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; usage?: Counts }[];
  usage?: Counts | null;
}

interface Delta {
  content?: string | Block[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallFragment[] | null;
}

interface Block {
  text?: string;
  thinking?: Block[];
}

interface Detail extends JsonObject {
  type?: string;
  text?: string;
  summary?: string;
}

interface CallFragment {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json };
  extra_content?: Json;
}

type Counts = Partial<CompletionUsage> & {
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
};

const FINISHES: Record<string, Reply['finish']> = {
  length: 'cut',
  model_length: 'cut',
  content_filter: 'refused',
  sensitive: 'refused',
};

/** Reasons to finish that mean that the server failed part-way. */
const FAILURES = new Set(['error', 'network_error', 'insufficient_system_resource']);

export class ChatReader implements Reader {
  readonly closesWithDone = true;
  readonly #draft: Draft;
  readonly #content: ThinkTags;
  readonly #details: Detail[] = [];
  /** The latest call at each index of the stream. */
  readonly #slots = new Map<number | undefined, number>();
  #calls = 0;
  #refused = false;

  constructor(draft: Draft) {
    this.#draft = draft;
    this.#content = new ThinkTags((type, text) => draft.write(type, 'content', text));
  }

  event(data: unknown): boolean {
    const { choices, usage } = data as Chunk;
    const choice = choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    if (delta) this.#read(delta);
    const counts = usage ?? choice?.usage;
    if (counts) this.#draft.tokens = tokensOf(counts);
    const reason = choice?.finish_reason;
    if (reason && FAILURES.has(reason)) throw errorInReply({ message: `finish_reason: ${reason}` });
    if (reason) this.#draft.finish = FINISHES[reason] ?? this.#draft.finish ?? 'done';
    return false;
  }

  whole(data: unknown): void {
    const message = (data as Chunk).choices?.[0]?.message;
    if (!message) return;
    for (const [index, call] of (message.tool_calls ?? []).entries()) call.index = index;
    this.event(data);
    this.#draft.finish ??= 'done';
  }

  end(): void {
    this.#content.end();
    if (this.#refused && this.#draft.finish) this.#draft.finish = 'refused';
  }

  #read(delta: Delta): void {
    this.#readReasoning(delta);
    const { content, refusal } = delta;
    for (const block of Array.isArray(content) ? content : [{ text: content ?? '' }]) {
      for (const { text } of block.thinking ?? []) this.#draft.write('reasoning', 'content', text);
      if (block.text) this.#content.push(block.text);
    }
    if (refusal) {
      this.#refused = true;
      this.#content.push(refusal);
    }
    for (const fragment of delta.tool_calls ?? []) this.#readCall(fragment);
  }

  #readReasoning(delta: Delta): void {
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
    const details = delta.reasoning_details ?? [];
    if (!delta[field] && details.length === 0) return;
    for (const detail of details) addDetail(this.#details, detail);
    const part = this.#draft.write('reasoning', 'field', delta[field] ?? '');
    part.replay = this.#details.length > 0 ? { details: this.#details } : { field };
  }

  #readCall(fragment: CallFragment): void {
    const given = fragment.function?.arguments ?? '';
    const json = typeof given === 'string' ? given : JSON.stringify(given);
    const call = this.#draft.call(this.#slotOf(fragment), json);
    call.id ||= fragment.id ?? '';
    call.name ||= fragment.function?.name ?? '';
    if (fragment.extra_content) call.replay = { extra: fragment.extra_content };
  }

  /** Some servers give every call the same index, or none, so a new name and id start a call too. */
  #slotOf({ index, id, function: called }: CallFragment): number {
    const slot = this.#slots.get(index);
    if (slot !== undefined) {
      const open = this.#draft.call(slot);
      const differs = id && open.id ? id !== open.id : index === undefined;
      if (!(differs && called?.name && open.name)) return slot;
    }
    this.#slots.set(index, this.#calls);
    return this.#calls++;
  }
}

/** OpenRouter streams a reasoning detail in fragments, and wants it back whole. */
function addDetail(details: Detail[], next: Detail): void {
  const last = details.at(-1);
  if (!last || last.type !== next.type || last.index !== next.index || next.data) {
    details.push(next);
    return;
  }
  const joined = (key: 'text' | 'summary') =>
    next[key] ? (last[key] ?? '') + next[key] : last[key];
  details[details.length - 1] = {
    ...last,
    ...next,
    text: joined('text'),
    summary: joined('summary'),
    signature: next.signature || last.signature,
  };
}

function tokensOf(counts: Counts): Tokens {
  const { prompt_tokens_details: details, total_tokens: total } = counts;
  const prompt = counts.prompt_tokens ?? 0;
  const cached =
    details?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? counts.cached_tokens ?? 0;
  // xAI can leave cached tokens out of the prompt's count, and reasoning out of the completion's.
  const input = cached > prompt ? prompt + cached : prompt;
  const output = Math.max(counts.completion_tokens ?? 0, (total ?? 0) - input);
  return { input, cached, cacheWrite: details?.cache_write_tokens ?? 0, output };
}
