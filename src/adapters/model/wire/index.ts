import { messageOf } from '../../../core/errors.ts';
import type { Message, Prompt } from '../../../core/messages.ts';
import type { Model } from '../../../core/ports.ts';
import { replyLimitOf } from '../../../core/tokens.ts';
import type { Endpoint } from './endpoint.ts';
import { exchange } from './exchange.ts';
import { DEFAULT_MAX_OUTPUT, type Format } from './format.ts';
import { History } from './history.ts';
import { Connection } from './http.ts';

export type { Endpoint, Tokens } from './endpoint.ts';

const FORMATS: Record<Endpoint['format'], () => Promise<{ format: Format }>> = {
  chat: () => import('./chat.ts'),
  messages: () => import('./messages.ts'),
  responses: () => import('./responses.ts'),
  gemini: () => import('./gemini.ts'),
};

/** How the chat templates of Gemma and Mistral refuse a user's turn that follows no reply. */
const ROLES_OUT_OF_TURN = /roles must alternate|role 'user' after role 'tool'/i;

/** Given any word here, a small model repeats it as its next answer. */
const SILENCE: Message = { role: 'assistant', model: '', parts: [{ type: 'text', text: '…' }] };

/** A model that never sends the same request twice. Nothing is opened until it is asked. */
export function connect(endpoint: Endpoint): Model {
  const connection = new Connection();
  const history = new History(endpoint);
  let mustAlternate = false;
  let window = endpoint.window ?? Infinity;
  return {
    async ask(prompt, asking) {
      const { format } = await FORMATS[endpoint.format]();
      window = Math.min(window, asking.window ?? Infinity);
      const line = { endpoint: within(window, endpoint), format, connection, history };
      try {
        return await exchange(line, mustAlternate ? alternating(prompt) : prompt, asking);
      } catch (error) {
        if (mustAlternate || !ROLES_OUT_OF_TURN.test(messageOf(error))) throw error;
        mustAlternate = true;
        return exchange(line, alternating(prompt), asking);
      }
    },
    async close() {
      connection.close();
    },
  };
}

/** A server may refuse a request that leaves less room than its output limit. */
function within(window: number, endpoint: Endpoint): Endpoint {
  const usual = endpoint.format === 'messages' ? DEFAULT_MAX_OUTPUT : undefined;
  const wanted = endpoint.maxOutput ?? usual;
  return wanted ? { ...endpoint, maxOutput: Math.min(wanted, replyLimitOf(window)) } : endpoint;
}

/**
 * Joining the two turns would rewrite one that was sent. A reply between them only appends, since
 * a server that needs it has accepted no request with such a pair.
 */
function alternating(prompt: Prompt): Prompt {
  const messages = prompt.messages.flatMap((message, at) => {
    const before = prompt.messages[at - 1];
    const isOutOfTurn = message.role === 'user' && before && before.role !== 'assistant';
    return isOutOfTurn ? [SILENCE, message] : [message];
  });
  return { ...prompt, messages };
}
