import { ModelError } from '../../../core/errors.ts';
import type { Part, Reply } from '../../../core/messages.ts';
import type { Progress } from '../../../core/ports.ts';
import type { Tokens } from './endpoint.ts';

/** Several times what any model may write in one reply. */
const MAX_CHARACTERS = 4_000_000;
const MAX_PARTS = 10_000;

type Growing<Type extends Part['type']> = {
  -readonly [Key in keyof Extract<Part, { type: Type }>]: Extract<Part, { type: Type }>[Key];
};

/** Names a part within its type: whatever the format tells fragments apart by. */
type Slot = string | number;

/** A reply that is still arriving. Its parts keep the order in which they began. */
export class Draft {
  /** Set once the provider has said that the reply is over. */
  finish: Reply['finish'] | undefined;
  tokens: Tokens | undefined;
  readonly #parts = new Map<string, Part>();
  readonly #onProgress: ((progress: Progress) => void) | undefined;
  #characters = 0;

  constructor(onProgress?: (progress: Progress) => void) {
    this.#onProgress = onProgress;
  }

  /** Adds to a part and shows what was added. */
  write(type: 'text' | 'reasoning', slot: Slot, text = ''): Growing<'text' | 'reasoning'> {
    const part = this.#part(slot, { type, text: '' });
    part.text += text;
    this.#count(text);
    if (text) this.#onProgress?.({ type, text });
    return part;
  }

  /** Adds to a call's arguments. */
  call(slot: Slot, fragment = ''): Growing<'call'> {
    const part = this.#part(slot, { type: 'call' as const, id: '', name: '', arguments: '' });
    part.arguments += fragment;
    this.#count(fragment);
    return part;
  }

  /** The finished parts. Each call has an id of its own, which is not among `taken`. */
  parts(taken: ReadonlySet<string>): Part[] {
    const used = new Set<string>();
    const parts = [...this.#parts.values()];
    const kept = parts.filter((part) => part.type === 'call' || part.text || part.replay);
    return kept.map((part) => {
      if (part.type !== 'call') return part;
      const id = part.id && !taken.has(part.id) && !used.has(part.id) ? part.id : newCallId();
      used.add(id);
      const takesNone = part.arguments.trim() === '' && this.finish !== 'cut';
      return { ...part, id, arguments: takesNone ? '{}' : part.arguments };
    });
  }

  #part<Kind extends Part>(slot: Slot, blank: Kind): Kind {
    const key = `${blank.type} ${slot}`;
    if (!this.#parts.has(key)) this.#parts.set(key, blank);
    return this.#parts.get(key) as Kind;
  }

  #count(text: string): void {
    this.#characters += text.length;
    if (this.#characters > MAX_CHARACTERS || this.#parts.size > MAX_PARTS) throw endless();
  }
}

export function endless(): ModelError {
  const message = 'sent a reply that does not end. Set its maxOutput, or use another model.';
  return new ModelError('timeout', message, { retryable: false });
}

function newCallId(): string {
  return `call_${Math.random().toString(36).slice(2)}`;
}
