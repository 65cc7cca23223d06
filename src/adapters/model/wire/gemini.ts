import { isObject, type JsonObject } from '../../../core/json.ts';
import type { Prompt, Reply, ToolMessage, UserMessage } from '../../../core/messages.ts';
import type { Draft } from './draft.ts';
import type { Endpoint, Tokens } from './endpoint.ts';
import {
  type Format,
  imagesOfResults,
  type Reader,
  type ValidCall,
  type ValidPart,
} from './format.ts';

interface Content {
  role: 'user' | 'model';
  parts: ContentPart[];
}

interface ContentPart {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  inlineData?: { mimeType: string; data: string };
  functionCall?: { id?: string; name?: string; args?: JsonObject };
  functionResponse?: { id?: string; name: string; response: JsonObject };
}

interface Chunk {
  candidates?: { content?: Partial<Content>; finishReason?: string; finishMessage?: string }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: Counts;
}

interface Counts {
  promptTokenCount?: number;
  cachedContentTokenCount?: number;
  candidatesTokenCount?: number;
  thoughtsTokenCount?: number;
}

/** The documented stand-in for the signature of a call that this model did not write. */
const UNSIGNED = 'skip_thought_signature_validator';

/** With these, Gemini withholds a call that it could not accept. */
const BAD_CALL = /^(MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)$/;
const FILTERED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE/;

/** Google's Gemini API. */
export const format: Format = {
  path: ({ id }) => `/${id.includes('/') ? id : `models/${id}`}:streamGenerateContent?alt=sse`,
  headers: (key): Record<string, string> => (key ? { 'x-goog-api-key': key } : {}),
  head,
  list: 'contents',
  user,
  assistant,
  results: (results, calls): Content[] => [
    { role: 'user', parts: results.map((result, n) => response(result, calls[n])) },
    ...imagesOfResults(results).flatMap(user),
  ],
  reader: (draft) => new GeminiReader(draft),
};

function head({ system, tools }: Prompt, { maxOutput }: Endpoint): object {
  const functionDeclarations = tools.map(({ name, description, input }) => ({
    name,
    description,
    parametersJsonSchema: input,
  }));
  return {
    generationConfig: maxOutput ? { maxOutputTokens: maxOutput } : undefined,
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    systemInstruction: system ? { parts: [{ text: system }] } : undefined,
  };
}

function user({ text, images = [] }: UserMessage): Content[] {
  const pictures = images.map(({ mediaType, data }) => ({
    inlineData: { mimeType: mediaType, data },
  }));
  return [{ role: 'user', parts: [{ text }, ...pictures] }];
}

function assistant(parts: readonly ValidPart[]): Content[] {
  const firstCall = parts.find((part) => part.type === 'call');
  const sent = parts.flatMap((part): ContentPart[] => {
    const thoughtSignature = replayed(part, 'signature');
    if (part.type === 'call') {
      const functionCall = { id: replayed(part, 'id'), name: part.name, args: part.input };
      const signature = part.mended ? undefined : thoughtSignature;
      const fallback = part === firstCall ? UNSIGNED : undefined;
      return [{ functionCall, thoughtSignature: signature ?? fallback }];
    }
    const thought = part.type === 'reasoning' || undefined;
    const matters = thoughtSignature || (!thought && part.text);
    return matters ? [{ text: part.text, thought, thoughtSignature }] : [];
  });
  return [{ role: 'model', parts: sent }];
}

function response({ name, text, failed }: ToolMessage, call: ValidCall | undefined): ContentPart {
  const id = call && replayed(call, 'id');
  return { functionResponse: { id, name, response: failed ? { error: text } : { output: text } } };
}

function replayed({ replay }: ValidPart, key: 'signature' | 'id'): string | undefined {
  const value = isObject(replay) ? replay[key] : undefined;
  return typeof value === 'string' ? value : undefined;
}

class GeminiReader implements Reader {
  readonly #draft: Draft;
  /** Text gathers in one part until a call or a signature closes it. */
  #slot = 0;

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  event(data: unknown): boolean {
    const { candidates, promptFeedback, usageMetadata } = data as Chunk;
    const { content, finishReason, finishMessage } = candidates?.[0] ?? {};
    for (const part of content?.parts ?? []) this.#read(part);
    if (usageMetadata?.promptTokenCount) this.#draft.tokens = tokensOf(usageMetadata);
    if (promptFeedback?.blockReason) this.#draft.finish = 'refused';
    if (!finishReason) return false;
    this.#draft.finish = finishOf(finishReason);
    // A call without a name never runs, and gets the model a correction.
    if (BAD_CALL.test(finishReason)) this.#draft.call(this.#slot++, finishMessage ?? finishReason);
    return false;
  }

  whole(data: unknown): void {
    for (const chunk of [data].flat()) this.event(chunk);
  }

  #read({ functionCall, text, thought, thoughtSignature: signature }: ContentPart): void {
    if (functionCall) {
      const { id, name = '', args = {} } = functionCall;
      const call = this.#draft.call(this.#slot++, JSON.stringify(args));
      call.id = id ?? '';
      call.name = name;
      if (id || signature) call.replay = { id, signature };
    } else if (text || signature) {
      const part = this.#draft.write(thought ? 'reasoning' : 'text', this.#slot, text);
      if (!signature) return;
      part.replay = { signature };
      this.#slot++;
    }
  }
}

function finishOf(reason: string): Reply['finish'] {
  if (reason === 'MAX_TOKENS') return 'cut';
  return FILTERED.test(reason) ? 'refused' : 'done';
}

function tokensOf(counts: Counts): Tokens {
  return {
    input: counts.promptTokenCount ?? 0,
    cached: counts.cachedContentTokenCount ?? 0,
    cacheWrite: 0,
    output: (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
  };
}
