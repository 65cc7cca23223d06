import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageFunctionToolCall,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { isObject, type JsonObject } from '../../../core/json.ts';
import type { Prompt, ReasoningPart, UserMessage } from '../../../core/messages.ts';
import { ChatReader } from './chat-reader.ts';
import type { Endpoint } from './endpoint.ts';
import {
  bearer,
  dataUrl,
  type Format,
  imagesOfResults,
  type ValidCall,
  type ValidPart,
} from './format.ts';
import { cacheKey, isOpenAi } from './openai.ts';

/** In thinking mode these refuse a past call without reasoning, even another model's. */
const DEMAND_REASONING = new Set(['deepseek', 'kimi']);

/** OpenAI's Chat Completions, as the many compatible servers speak it. */
export const format: Format = {
  path: () => '/chat/completions',
  headers: bearer,
  head,
  list: 'messages',
  opening: ({ system }) => (system ? [{ role: 'system', content: system }] : []),
  user,
  assistant,
  results: (results): ChatCompletionMessageParam[] => [
    ...results.map(({ call, text }) => ({
      role: 'tool' as const,
      tool_call_id: call,
      content: text,
    })),
    ...imagesOfResults(results).flatMap(user),
  ],
  reader: (draft) => new ChatReader(draft),
};

function head(
  prompt: Prompt,
  endpoint: Endpoint,
): Omit<ChatCompletionCreateParamsStreaming, 'messages'> {
  const tools = prompt.tools.map(({ name, description, input }) => ({
    type: 'function' as const,
    function: { name, description, parameters: input },
  }));
  const cachesOnRequest = endpoint.vendor === 'openrouter' && endpoint.id.startsWith('anthropic/');
  return {
    model: endpoint.id,
    stream: true,
    stream_options: { include_usage: true },
    [isOpenAi(endpoint) ? 'max_completion_tokens' : 'max_tokens']: endpoint.maxOutput,
    prompt_cache_key: cacheKey(prompt, endpoint),
    ...(cachesOnRequest && { cache_control: { type: 'ephemeral' } }),
    tools: tools.length > 0 ? tools : undefined,
  };
}

function user({ text, images = [] }: UserMessage): ChatCompletionMessageParam[] {
  if (images.length === 0) return [{ role: 'user', content: text }];
  const pictures = images.map((image) => ({
    type: 'image_url' as const,
    image_url: { url: dataUrl(image) },
  }));
  return [{ role: 'user', content: [{ type: 'text', text }, ...pictures] }];
}

function assistant(
  parts: readonly ValidPart[],
  { vendor = '' }: Endpoint,
): ChatCompletionAssistantMessageParam[] {
  const text = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const calls = parts.filter((part) => part.type === 'call');
  const thought = parts.find((part) => part.type === 'reasoning' && part.replay);
  return [
    {
      role: 'assistant',
      content: text || null,
      ...(calls.length > 0 && DEMAND_REASONING.has(vendor) && { reasoning_content: ' ' }),
      ...(thought?.type === 'reasoning' && reasoningField(thought)),
      tool_calls: calls.length > 0 ? calls.map(toolCall) : undefined,
    },
  ];
}

/** Reasoning goes back in the field that it came in. */
function reasoningField({ text, replay }: ReasoningPart): JsonObject {
  if (!isObject(replay)) return {};
  if (replay.details) return { reasoning_details: replay.details };
  return typeof replay.field === 'string' ? { [replay.field]: text } : {};
}

function toolCall(call: ValidCall): ChatCompletionMessageFunctionToolCall {
  return {
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: call.arguments },
    ...(isObject(call.replay) && { extra_content: call.replay.extra }),
  };
}
