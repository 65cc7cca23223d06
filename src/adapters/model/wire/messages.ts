import type * as Api from '@anthropic-ai/sdk/resources/messages';
import { isObject } from '../../../core/json.ts';
import type { Prompt, Reply, ToolMessage, UserMessage } from '../../../core/messages.ts';
import type { Draft } from './draft.ts';
import type { Endpoint } from './endpoint.ts';
import { DEFAULT_MAX_OUTPUT, type Format, type Reader, type ValidPart } from './format.ts';

const CACHE = { type: 'ephemeral' } as const;

const FINISHES: Partial<Record<Api.StopReason, Reply['finish']>> = {
  max_tokens: 'cut',
  model_context_window_exceeded: 'cut',
  refusal: 'refused',
};

/** Anthropic's Messages API. */
export const format: Format = {
  path: () => '/messages',
  headers: (key) => ({ 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }),
  head,
  list: 'messages',
  user: (message): Api.MessageParam[] => [{ role: 'user', content: content(message) }],
  assistant: (parts): Api.MessageParam[] => [{ role: 'assistant', content: parts.flatMap(block) }],
  results: (results): Api.MessageParam[] => [{ role: 'user', content: results.map(result) }],
  reader: (draft) => new MessagesReader(draft),
};

/**
 * One cache mark ends the head, which other runs share. The top-level one follows the history's
 * end by itself, so no message ever changes.
 */
function head(
  { system, tools }: Prompt,
  endpoint: Endpoint,
): Omit<Api.MessageCreateParamsStreaming, 'messages'> {
  const declared = tools.map(({ name, description, input }) => ({
    name,
    description,
    input_schema: { ...input, type: 'object' as const },
  }));
  return {
    model: endpoint.id,
    stream: true,
    max_tokens: endpoint.maxOutput ?? DEFAULT_MAX_OUTPUT,
    cache_control: CACHE,
    tools: declared.length > 0 ? declared : undefined,
    system: system.trim() ? [{ type: 'text', text: system, cache_control: CACHE }] : undefined,
  };
}

function content({
  text,
  images = [],
}: UserMessage | ToolMessage): (Api.TextBlockParam | Api.ImageBlockParam)[] {
  const pictures = images.map(({ mediaType, data }): Api.ImageBlockParam => {
    const media_type = mediaType as Api.Base64ImageSource['media_type'];
    return { type: 'image', source: { type: 'base64', media_type, data } };
  });
  return [{ type: 'text', text }, ...pictures];
}

function result(message: ToolMessage): Api.ToolResultBlockParam {
  return {
    type: 'tool_result',
    tool_use_id: message.call,
    content: message.images?.length ? content(message) : message.text,
    is_error: message.failed || undefined,
  };
}

function block(part: ValidPart): (Api.TextBlockParam | Api.ToolUseBlockParam | Thinking)[] {
  if (part.type === 'text') return part.text.trim() ? [{ type: 'text', text: part.text }] : [];
  if (part.type === 'call') {
    return [{ type: 'tool_use', id: part.id, name: part.name, input: part.input }];
  }
  const { signature, redacted } = isObject(part.replay) ? part.replay : {};
  if (typeof redacted === 'string') return [{ type: 'redacted_thinking', data: redacted }];
  if (typeof signature === 'string') return [{ type: 'thinking', thinking: part.text, signature }];
  return [];
}

type Thinking = Api.ThinkingBlockParam | Api.RedactedThinkingBlockParam;

class MessagesReader implements Reader {
  readonly #draft: Draft;
  readonly #calls = new Set<number>();
  #finish: Reply['finish'] = 'done';
  #uncached = 0;

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  event(data: unknown): boolean {
    const event = data as Api.RawMessageStreamEvent;
    switch (event.type) {
      case 'message_start':
        this.#count(event.message.usage);
        break;
      case 'content_block_start':
        this.#start(event.index, event.content_block);
        break;
      case 'content_block_delta':
        this.#extend(event.index, event.delta);
        break;
      case 'message_delta':
        this.#count(event.usage);
        this.#finish = FINISHES[event.delta.stop_reason ?? 'end_turn'] ?? 'done';
        break;
      case 'message_stop':
        this.#draft.finish = this.#finish;
        return true;
    }
    return false;
  }

  whole(data: unknown): void {
    const message = data as Api.Message;
    if (!Array.isArray(message.content)) return;
    for (const [index, block] of message.content.entries()) this.#start(index, block);
    this.#count(message.usage);
    this.#draft.finish = FINISHES[message.stop_reason ?? 'end_turn'] ?? 'done';
  }

  #start(index: number, block: Api.ContentBlock): void {
    const draft = this.#draft;
    if (block.type === 'text') {
      draft.write('text', index, block.text);
    } else if (block.type === 'thinking') {
      const part = draft.write('reasoning', index, block.thinking);
      if (block.signature) part.replay = { signature: block.signature };
    } else if (block.type === 'redacted_thinking') {
      draft.write('reasoning', index).replay = { redacted: block.data };
    } else if (block.type === 'tool_use') {
      // In a stream the input starts as `{}`, which the fragments replace.
      const json = JSON.stringify(block.input ?? {});
      const call = draft.call(index, json === '{}' ? '' : json);
      call.id = block.id ?? '';
      call.name = block.name ?? '';
      this.#calls.add(index);
    }
  }

  #extend(index: number, delta: Api.RawContentBlockDelta): void {
    const draft = this.#draft;
    if (delta.type === 'text_delta') {
      draft.write('text', index, delta.text);
    } else if (delta.type === 'thinking_delta') {
      draft.write('reasoning', index, delta.thinking);
    } else if (delta.type === 'signature_delta') {
      draft.write('reasoning', index).replay = { signature: delta.signature };
    } else if (delta.type === 'input_json_delta' && this.#calls.has(index)) {
      draft.call(index, delta.partial_json);
    }
  }

  /** A later count revises an earlier one, field by field. */
  #count(usage: Api.Usage | Api.MessageDeltaUsage | undefined): void {
    if (!usage) return;
    const before = this.#draft.tokens;
    this.#uncached = usage.input_tokens ?? this.#uncached;
    const cached = usage.cache_read_input_tokens ?? before?.cached ?? 0;
    const cacheWrite = usage.cache_creation_input_tokens ?? before?.cacheWrite ?? 0;
    const output = usage.output_tokens ?? before?.output ?? 0;
    this.#draft.tokens = {
      input: this.#uncached + cached + cacheWrite,
      cached,
      cacheWrite,
      output,
    };
  }
}
