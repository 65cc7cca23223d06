import type { Prompt } from '../../../core/messages.ts';
import type { Endpoint } from './endpoint.ts';

export function isOpenAi({ vendor, baseUrl }: Endpoint): boolean {
  return vendor === 'openai' || baseUrl.startsWith('https://api.openai.com/');
}

/**
 * Sends requests with the same head to the same cache. Other servers may refuse the field.
 * The hash is FNV-1a, since `node:crypto` is slow to load and a collision only costs a cache miss.
 */
export function cacheKey({ system, tools }: Prompt, endpoint: Endpoint): string | undefined {
  if (!isOpenAi(endpoint)) return undefined;
  const head = system + tools.map((tool) => tool.name).join();
  let hash = 0x811c9dc5;
  for (let at = 0; at < head.length; at++) hash = Math.imul(hash ^ head.charCodeAt(at), 0x01000193);
  return `waymark-${(hash >>> 0).toString(16)}`;
}
