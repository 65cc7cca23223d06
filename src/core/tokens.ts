import type { Message, Prompt } from './messages.ts';

const TOKENS_PER_IMAGE = 1500;

/** What a chat template adds around each message and call. */
const FRAMING = 8;

/** An estimate, for any model: no tokenizer has to load. */
export function tokensOf(text: string): number {
  let wide = 0;
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 0x7f) wide++;
  return Math.ceil((text.length - wide) / 3.5 + wide);
}

export function tokensOfMessage(message: Message): number {
  if (message.role !== 'assistant') {
    return FRAMING + tokensOf(message.text) + (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
  }
  const texts = message.parts.map((part) =>
    part.type === 'call' ? part.name + part.arguments : part.text,
  );
  return texts.reduce((sum, text) => sum + FRAMING + tokensOf(text), 0);
}

export function tokensOfHead({ system, tools }: Pick<Prompt, 'system' | 'tools'>): number {
  return tokensOf(system) + tokensOf(JSON.stringify(tools));
}
