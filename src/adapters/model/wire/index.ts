import type { Model } from '../../../core/ports.ts';
import type { Endpoint } from './endpoint.ts';
import { exchange } from './exchange.ts';
import type { Format } from './format.ts';
import { History } from './history.ts';
import { Connection } from './http.ts';

export type { Endpoint, Tokens } from './endpoint.ts';

const FORMATS: Record<Endpoint['format'], () => Promise<{ format: Format }>> = {
  chat: () => import('./chat.ts'),
  messages: () => import('./messages.ts'),
  responses: () => import('./responses.ts'),
  gemini: () => import('./gemini.ts'),
};

/** A model that asks once and never retries. Nothing is opened until it is asked. */
export function connect(endpoint: Endpoint): Model {
  const connection = new Connection();
  const history = new History(endpoint);
  return {
    async ask(prompt, asking) {
      const { format } = await FORMATS[endpoint.format]();
      return exchange({ endpoint, format, connection, history }, prompt, asking);
    },
    async close() {
      connection.close();
    },
  };
}
