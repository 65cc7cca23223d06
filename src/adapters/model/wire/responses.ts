import type * as Api from 'openai/resources/responses/responses';
import type { Prompt, ToolMessage, UserMessage } from '../../../core/messages.ts';
import type { Endpoint } from './endpoint.ts';
import { bearer, dataUrl, type Format, type ValidPart } from './format.ts';
import { cacheKey } from './openai.ts';
import { type ItemReplay, ResponsesReader } from './responses-reader.ts';

/** These models refuse a request for encrypted reasoning. */
const NEVER_REASONS = /^(ft:)?(gpt-[34]|chatgpt)|-chat/;

/** OpenAI's Responses API, with nothing stored at the provider. */
export const format: Format = {
  path: () => '/responses',
  headers: bearer,
  head,
  list: 'input',
  user: (message): Api.ResponseInputItem[] => [{ role: 'user', content: content(message) }],
  assistant,
  results: (results): Api.ResponseInputItem[] =>
    results.map((result) => ({
      type: 'function_call_output',
      call_id: result.call,
      output: result.images?.length ? content(result) : result.text,
    })),
  reader: (draft) => new ResponsesReader(draft),
};

function head(prompt: Prompt, endpoint: Endpoint): Api.ResponseCreateParamsStreaming {
  const tools = prompt.tools.map(
    ({ name, description, input }): Api.FunctionTool => ({
      type: 'function',
      name,
      description,
      parameters: input,
      // The default would make every optional argument required.
      strict: false,
    }),
  );
  return {
    model: endpoint.id,
    stream: true,
    store: false,
    include: NEVER_REASONS.test(endpoint.id) ? undefined : ['reasoning.encrypted_content'],
    max_output_tokens: endpoint.maxOutput,
    prompt_cache_key: cacheKey(prompt, endpoint),
    tools: tools.length > 0 ? tools : undefined,
    instructions: prompt.system || undefined,
  };
}

function content({
  text,
  images = [],
}: UserMessage | ToolMessage): (Api.ResponseInputText | Api.ResponseInputImage)[] {
  const pictures = images.map(
    (image): Api.ResponseInputImage => ({
      type: 'input_image',
      image_url: dataUrl(image),
      detail: 'auto',
    }),
  );
  return [{ type: 'input_text', text }, ...pictures];
}

/**
 * The API ties a reasoning item to the item after it by their ids, and refuses either without the
 * other. So ids go back only together with reasoning, and reasoning only where something follows.
 */
function assistant(parts: readonly ValidPart[]): Api.ResponseInputItem[] {
  const sendable = parts.filter((part) => {
    if (part.type === 'reasoning') return replayOf(part).item;
    return part.type === 'call' || part.text.trim();
  });
  const sent = sendable.slice(0, sendable.findLastIndex((part) => part.type !== 'reasoning') + 1);
  const withIds = sent.some((part) => part.type === 'reasoning');
  return sent.flatMap((part) => item(part, withIds ? replayOf(part).id : undefined) ?? []);
}

function item(part: ValidPart, id: string | undefined): Api.ResponseInputItem | undefined {
  const { item: reasoning, phase } = replayOf(part);
  if (part.type === 'reasoning') return reasoning;
  if (part.type === 'call') {
    const { name, arguments: json } = part;
    return { type: 'function_call', id, call_id: part.id, name, arguments: json };
  }
  if (!id) return { role: 'assistant', content: part.text, phase };
  const content = [{ type: 'output_text' as const, text: part.text, annotations: [] }];
  return { type: 'message', id, role: 'assistant', status: 'completed', content, phase };
}

function replayOf(part: ValidPart): ItemReplay {
  return (part.replay ?? {}) as ItemReplay;
}
