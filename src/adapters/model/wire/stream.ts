import { createParser } from 'eventsource-parser';
import { ModelError } from '../../../core/errors.ts';
import { isObject } from '../../../core/json.ts';
import { type Draft, endless } from './draft.ts';
import { CHECK_ADDRESS, errorInReply } from './errors.ts';
import type { Reader } from './format.ts';
import { parseJson } from './json-text.ts';

/** Characters in all, and in one event or one body that is not a stream. */
const MAX_STREAM = 256_000_000;
const MAX_PIECE = 16_000_000;
const KEEP_ALIVE = /^(ping|keep.?alive)$/;

/** Turns the text of a 200 reply, be it server-sent events or plain JSON, into a draft. */
export class ReplyStream {
  /** Whether the closing event has arrived. */
  closed = false;
  readonly #draft: Draft;
  readonly #reader: Reader;
  readonly #onEvent: () => void;
  readonly #parser = createParser({ onEvent: ({ event, data }) => this.#take(event, data) });
  /** All the text so far, until an event shows that this is a stream. */
  #plain: string | undefined = '';
  #total = 0;
  #sinceEvent = 0;

  constructor(draft: Draft, reader: Reader, onEvent: () => void) {
    this.#draft = draft;
    this.#reader = reader;
    this.#onEvent = onEvent;
  }

  feed(chunk: string): void {
    const text = this.#total === 0 ? chunk.replace(/^\uFEFF/, '') : chunk;
    this.#total += chunk.length;
    this.#sinceEvent += chunk.length;
    if (this.#total > MAX_STREAM || this.#sinceEvent > MAX_PIECE) throw endless();
    if (this.#plain !== undefined) this.#plain += text;
    this.#parser.feed(text);
  }

  /** Throws unless the draft now holds a whole reply. */
  end(): void {
    // Some servers leave out the blank line after their last event.
    this.#parser.feed('\n\n');
    if (this.#plain !== undefined) this.#takePlain(this.#plain.trim());
    this.#reader.end?.();
    if (!this.#draft.finish) throw broken('ended its reply early');
  }

  #take(name: string | undefined, text: string): void {
    this.#plain = undefined;
    this.#sinceEvent = 0;
    if (this.closed || text.trim() === '' || KEEP_ALIVE.test(name ?? '')) return;
    if (text.trim() === '[DONE]') {
      this.closed = true;
      if (this.#reader.closesWithDone) this.#draft.finish ??= 'done';
      return;
    }
    const data = parseJson(text);
    if (name === 'error') throw errorInReply(data ?? text);
    if (!isObject(data)) throw broken('sent an event that is not a JSON object');
    if (data.type === 'ping') return;
    throwIfError(data);
    this.closed = this.#reader.event(data);
    this.#onEvent();
  }

  #takePlain(text: string): void {
    const data = parseJson(text);
    if (data === undefined && couldBeCutShort(text)) return;
    for (const item of [data].flat()) throwIfError(item);
    if (data) this.#reader.whole(data);
    if (this.#draft.finish) return;
    const message = `did not answer as a model API does. ${CHECK_ADDRESS}`;
    throw new ModelError('bad_request', message, { retryable: false });
  }
}

/** Whether the text starts as JSON or a stream does. */
function couldBeCutShort(text: string): boolean {
  return ['{', '[', ':', 'data:', 'event:'].some((start) =>
    start.startsWith(text.slice(0, start.length)),
  );
}

function throwIfError(data: unknown): void {
  if (!isObject(data)) return;
  const failed = data.error || data.type === 'error' || data.object === 'error';
  if (failed) throw errorInReply(data.error || data);
}

export function broken(what: string): ModelError {
  const message = `${what}, so the reply was discarded. Check the server and the network.`;
  return new ModelError('network', message, { retryable: true });
}
