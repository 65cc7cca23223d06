import type * as Api from 'openai/resources/responses/responses';
import type { Json } from '../../../core/json.ts';
import type { Draft } from './draft.ts';
import { errorInReply } from './errors.ts';
import type { Reader } from './format.ts';

export interface ItemReplay {
  readonly id?: string;
  readonly phase?: Api.ResponseOutputMessage['phase'];
  /** Present where it holds the reasoning itself, since the provider keeps no copy. */
  readonly item?: Api.ResponseReasoningItem;
}

/** Deltas are shown as they come. A finished item then replaces them. */
export class ResponsesReader implements Reader {
  readonly #draft: Draft;
  #itemsArrived = false;
  #refused = false;

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  event(data: unknown): boolean {
    const event = data as Api.ResponseStreamEvent;
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        this.#draft.write('text', event.output_index, event.delta);
        break;
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        this.#draft.write('reasoning', event.output_index, event.delta);
        break;
      case 'response.function_call_arguments.delta':
        this.#draft.call(event.output_index, event.delta);
        break;
      case 'response.output_item.added':
        this.#take(event.output_index, event.item);
        break;
      case 'response.output_item.done':
        this.#itemsArrived = true;
        this.#take(event.output_index, event.item);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.#finish(event.response, event.type.slice('response.'.length));
        return true;
    }
    return false;
  }

  whole(data: unknown): void {
    const response = data as Api.Response;
    if (Array.isArray(response.output)) this.#finish(response, response.status);
  }

  #finish(response: Api.Response, status: string | undefined): void {
    if (status === 'failed') throw errorInReply(response.error ?? { message: 'the reply failed' });
    if (!this.#itemsArrived) {
      for (const [index, item] of (response.output ?? []).entries()) this.#take(index, item);
    }
    const { usage, incomplete_details: details } = response;
    if (usage) {
      this.#draft.tokens = {
        input: usage.input_tokens,
        cached: usage.input_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
        output: usage.output_tokens,
      };
    }
    const cut = status === 'incomplete' || response.status === 'incomplete';
    if (this.#refused || details?.reason === 'content_filter') this.#draft.finish = 'refused';
    else this.#draft.finish = cut ? 'cut' : 'done';
  }

  #take(index: number, item: Api.ResponseOutputItem): void {
    if (item.type === 'function_call') {
      const call = this.#draft.call(index);
      call.id = item.call_id ?? '';
      call.name = item.name ?? '';
      call.arguments = item.arguments ?? '';
      call.replay = { id: item.id };
    } else if (item.type === 'message') {
      const content = item.content ?? [];
      this.#refused ||= content.some((part) => part.type === 'refusal');
      const texts = content.map((part) => (part.type === 'refusal' ? part.refusal : part.text));
      this.#settle('text', index, texts.join(''), { id: item.id, phase: item.phase ?? undefined });
    } else if (item.type === 'reasoning') {
      const { id, encrypted_content } = item;
      const summary = item.summary ?? [];
      const content = item.content?.length ? item.content : undefined;
      const kept = { type: item.type, id, summary, content, encrypted_content };
      const text = (content ?? summary).map((part) => part.text).join('\n\n');
      this.#settle(
        'reasoning',
        index,
        text,
        encrypted_content || content ? { item: kept } : undefined,
      );
    }
  }

  /** Sets a part's text, and shows it if none of it has been shown. */
  #settle(type: 'text' | 'reasoning', index: number, text: string, replay?: ItemReplay): void {
    const part = this.#draft.write(type, index);
    if (part.text === '') this.#draft.write(type, index, text);
    else if (text) part.text = text;
    part.replay = replay as Json | undefined;
  }
}
