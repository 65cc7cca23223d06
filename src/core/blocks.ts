/** The parts of a prompt, named for the person who wants to know what fills it. */

import type { Event, EventOf } from './events.ts';
import { gistOf, inputOf } from './gist.ts';
import { type CallPart, callsOf, type Message, type Part } from './messages.ts';
import { tokensOf, tokensOfMessage } from './tokens.ts';

export const KINDS = [
  'system',
  'tools',
  'instructions',
  'skills',
  'user',
  'assistant',
  'calls',
  'results',
  'notes',
] as const;

export type Kind = (typeof KINDS)[number];

export interface Block {
  readonly kind: Kind;
  readonly label: string;
  readonly tokens: number;
}

const LONGEST_LABEL = 120;

const KIND_OF_TOPIC = new Map<string, Kind>([
  ['instructions', 'instructions'],
  ['skill', 'skills'],
]);

export function blocksOfOpening(opened: EventOf<'context.opened'>): Block[] {
  const { system, sections, tools, seed } = opened;
  const blocks = tools.map((tool) => block('tools', tool.name, tokensOf(JSON.stringify(tool))));
  let start = 0;
  for (const { kind, label, length } of sections) {
    blocks.push(block(kind, label, tokensOf(system.slice(start, start + length))));
    start += length + '\n\n'.length;
  }
  let calls: CallPart[] = [];
  for (const message of seed) {
    if (message.role === 'assistant') calls = callsOf(message.parts);
    blocks.push(...blocksOfMessage(message, calls));
  }
  return blocks;
}

/** Words are taken from their events, since the prompt joins neighbouring ones into one message. */
export function blocksOfWords(event: Event): Block[] {
  switch (event.type) {
    case 'user.said': {
      const said = block('user', event.text, tokensOfMessage({ role: 'user', ...event }));
      if (!event.material) return [said];
      return [said, block('user', 'attached material', tokensOf(event.material))];
    }
    case 'material.attached':
      return [block('user', event.label, tokensOfMessage({ role: 'user', ...event }))];
    case 'note.added': {
      const kind = KIND_OF_TOPIC.get(event.topic) ?? 'notes';
      return [block(kind, event.label ?? event.topic, tokensOf(event.text))];
    }
    case 'claim.rejected':
      return [block('notes', 'failed evidence', tokensOf(event.text))];
    default:
      return [];
  }
}

/** A result is named after the one of `calls` that it answers. */
export function blocksOfMessage(message: Message, calls: readonly CallPart[]): Block[] {
  if (message.role === 'user') return [block('notes', 'carried over', tokensOfMessage(message))];
  if (message.role === 'tool') {
    const call = calls.find(({ id }) => id === message.call);
    const kind = message.name === 'skill' && !message.failed ? 'skills' : 'results';
    return [block(kind, call ? labelOf(call) : message.name, tokensOfMessage(message))];
  }
  return message.parts.map((part) => {
    const tokens = tokensOfMessage({ ...message, parts: [part] });
    return block(part.type === 'call' ? 'calls' : 'assistant', labelOf(part), tokens);
  });
}

/** Rounds the running total, so that the blocks sum to exactly `total`. */
export function scaled(blocks: readonly Block[], total: number): Block[] {
  const scale = total / (tokensIn(blocks) || 1);
  let estimated = 0;
  return blocks.map((one) => {
    const before = Math.round(estimated * scale);
    estimated += one.tokens;
    return { ...one, tokens: Math.round(estimated * scale) - before };
  });
}

export function tokensIn(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { tokens }) => sum + tokens, 0);
}

function labelOf(part: Part): string {
  if (part.type === 'call') return `${part.name} ${gistOf(inputOf(part.arguments))}`;
  return part.type === 'reasoning' ? 'reasoning' : part.text;
}

function block(kind: Kind, text: string, tokens: number): Block {
  const line = text
    .slice(0, LONGEST_LABEL * 4)
    .replace(/\s+/g, ' ')
    .trim();
  const label = line.length > LONGEST_LABEL ? `${line.slice(0, LONGEST_LABEL - 1)}…` : line;
  return { kind, label: label.toWellFormed(), tokens };
}
