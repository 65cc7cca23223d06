/** How large a prompt is, and how the window is shared out. */

import type { Message, Prompt } from './messages.ts';
import type { Conversation } from './state.ts';

const TOKENS_PER_IMAGE = 1500;

/** What a wire format adds around each message and call, a call's id included. */
const FRAMING = 20;

/** A longer run of letters is no word, and takes many more tokens. */
const LONGEST_WORD = 12;

/** Deep in a word, one of these shows that it may be no word. */
const RARE_LETTERS = new Set(['j', 'q', 'x', 'z'].map((letter) => letter.charCodeAt(0)));

/**
 * An estimate, for any model: no tokenizer has to load. A token ends where the kind of character
 * changes, which is what makes base64, hashes and numbers cost twice as much as prose.
 */
export function tokensOf(text: string): number {
  let tokens = 0;
  let before: Kind = 'mark';
  let run = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const kind = kindOf(code);
    run = kind === before ? run + 1 : 0;
    tokens += costOf(kind, before, run) + (run > 1 && RARE_LETTERS.has(code) ? 2 : 0);
    before = kind;
  }
  return Math.ceil(tokens);
}

type Kind = 'lower' | 'upper' | 'digit' | 'space' | 'break' | 'mark' | 'letter' | 'wide';

function kindOf(code: number): Kind {
  if (code >= 0x61 && code <= 0x7a) return 'lower';
  if (code === 0x20) return 'space';
  if (code >= 0x41 && code <= 0x5a) return 'upper';
  if (code >= 0x30 && code <= 0x39) return 'digit';
  if (code < 0x20) return 'break';
  if (code < 0x80) return 'mark';
  return code < 0x800 ? 'letter' : 'wide';
}

/** `run` counts the characters of the same kind that stand right before this one. */
function costOf(kind: Kind, before: Kind, run: number): number {
  switch (kind) {
    case 'lower':
      if (run === 0) return before === 'upper' ? 0.4 : 1;
      return run < LONGEST_WORD ? 0.06 : 0.6;
    case 'upper':
      return run === 0 ? 1 : 0.8;
    case 'digit':
      if (run > 0) return 0.5;
      return before === 'space' ? 2 : 1;
    case 'space':
      return run === 1 ? 1 : 0.02;
    case 'mark':
      return run === 0 ? 0.8 : 0.45;
    case 'letter':
      return 0.6;
    case 'break':
    case 'wide':
      return 1.2;
  }
}

/** A message never changes, and is measured at every step. */
const MEASURED = new WeakMap<Message, number>();

export function tokensOfMessage(message: Message): number {
  const tokens = MEASURED.get(message) ?? measure(message);
  MEASURED.set(message, tokens);
  return tokens;
}

function measure(message: Message): number {
  if (message.role !== 'assistant') {
    return FRAMING + tokensOf(message.text) + (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
  }
  const texts = message.parts.map((part) =>
    part.type === 'call' ? part.name + part.arguments : part.text,
  );
  return texts.reduce((sum, text) => sum + FRAMING + tokensOf(text), 0);
}

export function tokensOfMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + tokensOfMessage(message), 0);
}

export function tokensOfHead({ system, tools }: Pick<Prompt, 'system' | 'tools'>): number {
  return tokensOf(system) + tokensOf(JSON.stringify(tools));
}

/** Some servers count only what they had not cached, or nothing. So much of the estimate stands. */
const LEAST_BELIEVED = 0.8;

/** The next request: the provider's count of the last one, and an estimate of what came since. */
export function sizeOf({ prompt: { messages }, head, counted }: Conversation): number {
  const estimate = head + tokensOfMessages(messages);
  if (!counted) return estimate;
  const added = tokensOfMessages(messages.slice(counted.messages));
  return added + Math.max(counted.tokens, Math.ceil((estimate - added) * LEAST_BELIEVED));
}

/** The most that a reply may take. It leaves some room beside a full request, for a low estimate. */
export function replyLimitOf(window: number): number {
  return Math.floor(window * 0.15);
}

/** The most that a request may take. The rest of the window is the reply's. */
export function limitOf(window: number): number {
  return Math.floor(window * 0.8);
}

/** The most tokens of attached text that the model is given whole. */
export function roomForMaterial(window: number): number {
  return Math.min(window * 0.3, 60_000);
}
