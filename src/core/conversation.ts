/** How events grow the prompt. Only `openContext` does anything but append. */

import type { CallResult, EventOf } from './events.ts';
import { callsOf, type Message, type Reply, textOf, type UserMessage } from './messages.ts';
import type { Conversation } from './state.ts';
import { tokensOfHead } from './tokens.ts';

export function openContext(before: Conversation, event: EventOf<'context.opened'>): Conversation {
  const prompt = { system: event.system, tools: event.tools, messages: event.seed };
  return flush({
    ...before,
    prompt,
    sections: event.sections,
    opened: true,
    sealed: false,
    head: tokensOfHead(prompt),
    counted: undefined,
    stated: Math.max(1, event.seed.length),
    outgrown: undefined,
  });
}

export function addWords(before: Conversation, words: Omit<UserMessage, 'role'>): Conversation {
  return flush({ ...before, queued: [...before.queued, { role: 'user', ...words }] });
}

/** Providers refuse an empty turn, so one is left out of the history. */
export function addReply(asked: Conversation, reply: Reply): Conversation {
  const reported = reply.usage.input;
  // The same count for another request is no count.
  const tokens = reported === asked.reported ? 0 : reported;
  const counted = { tokens, messages: asked.prompt.messages.length };
  const before = { ...asked, counted, reported, overflows: 0 };
  if (isEmpty(reply) || reply.finish === 'refused') return { ...before, sealed: true };
  const cut = reply.finish === 'cut';
  return {
    ...append(before, { role: 'assistant', model: reply.model, parts: reply.parts }),
    pending: callsOf(reply.parts).map((call) => ({ ...call, cut })),
  };
}

export function startCall(before: Conversation, event: EventOf<'call.started'>): Conversation {
  const started = { repeatable: event.repeatable };
  const pending = before.pending.map((call) =>
    call.id === event.call ? { ...call, started } : call,
  );
  return { ...before, pending };
}

export function settleCall(before: Conversation, id: string, result: CallResult): Conversation {
  const call = before.pending.find((pending) => pending.id === id);
  if (!call) return before;
  const after = append(before, {
    role: 'tool',
    call: id,
    name: call.name,
    text: result.text,
    failed: result.error !== undefined,
    ...(result.images && { images: result.images }),
  });
  return flush({ ...after, pending: before.pending.filter((pending) => pending !== call) });
}

export function isEmpty({ parts }: Reply): boolean {
  return callsOf(parts).length === 0 && textOf(parts).trim() === '';
}

function flush(conversation: Conversation): Conversation {
  if (!conversation.opened || conversation.pending.length > 0) return conversation;
  return conversation.queued.reduce(say, { ...conversation, queued: [] });
}

/** Neighbouring user turns become one, since some chat templates demand that roles alternate. */
function say(before: Conversation, words: UserMessage): Conversation {
  const { messages } = before.prompt;
  const last = messages.at(-1);
  if (before.sealed || last?.role !== 'user') return append(before, words);

  const images = [...(last.images ?? []), ...(words.images ?? [])];
  const merged: UserMessage = {
    role: 'user',
    text: `${last.text}\n\n${words.text}`,
    ...(images.length > 0 && { images }),
  };
  return { ...before, prompt: { ...before.prompt, messages: messages.with(-1, merged) } };
}

function append(before: Conversation, message: Message): Conversation {
  const messages = [...before.prompt.messages, message];
  return { ...before, prompt: { ...before.prompt, messages }, sealed: false };
}
