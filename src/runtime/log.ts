import { apply } from '../core/apply.ts';
import type { CallResult, Entry, Event } from '../core/events.ts';
import type { Json } from '../core/json.ts';
import type { Message } from '../core/messages.ts';
import type { State } from '../core/state.ts';

/** The messages of each context that has ended, one context in memory at a time. */
export function* endedContexts(entries: Iterable<Entry>): Generator<readonly Message[]> {
  let state: State | undefined;
  for (const entry of entries) {
    const ends = entry.event.type === 'context.opened' && state?.conversation.opened;
    if (state && ends) yield state.conversation.prompt.messages;
    state = apply(state, entry);
  }
}

interface InnerCall {
  readonly repeatable: boolean;
  readonly mark?: string;
  readonly result?: CallResult;
}

/** A journal, folded. Running, resuming and reporting all read a run through this. */
export class Log {
  #state: State | undefined;
  #length = 0;
  #contexts = 0;
  /** Kept beside the state, since no decision of the loop depends on them. */
  readonly #records = new Map<string, Json>();
  readonly #callIds = new Set<string>();
  readonly #innerCalls = new Map<string, InnerCall>();

  constructor(entries: Iterable<Entry> = []) {
    for (const entry of entries) this.add(entry);
  }

  get state(): State {
    if (!this.#state) throw new Error('The run has not been opened.');
    return this.#state;
  }

  get length(): number {
    return this.#length;
  }

  get hasCompacted(): boolean {
    return this.#contexts > 1;
  }

  add(entry: Entry): void {
    this.#state = apply(this.#state, entry);
    this.#length = entry.seq + 1;
    this.#index(entry.event);
  }

  recall(key: string): Json | undefined {
    return this.#records.get(key);
  }

  hasCall(id: string): boolean {
    return this.#callIds.has(id);
  }

  innerCall(id: string): InnerCall | undefined {
    return this.#innerCalls.get(id);
  }

  #index(event: Event): void {
    if (event.type === 'plugin.recorded') this.#records.set(event.key, event.value);
    if (event.type === 'context.opened') this.#contexts++;
    if (event.type === 'call.started' && event.inner)
      this.#innerCalls.set(event.call, { repeatable: event.repeatable, mark: event.inner.mark });
    // All the calls of the last reply have settled by now, so none asks for its inner ones again.
    if (event.type === 'model.replied') this.#innerCalls.clear();
    if (event.type !== 'call.settled') return;
    this.#callIds.add(event.call);
    const refused = event.refused && { repeatable: true, mark: event.refused.mark };
    const inner = refused ?? this.#innerCalls.get(event.call);
    if (inner) this.#innerCalls.set(event.call, { ...inner, result: event.result });
  }
}
