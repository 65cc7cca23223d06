import type { Part, Prompt, Usage } from '../../../core/messages.ts';
import type { Endpoint, Tokens } from './endpoint.ts';

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1500;

interface Exchanged {
  readonly endpoint: Endpoint;
  readonly prompt: Prompt;
  readonly bodySize: number;
  readonly parts: readonly Part[];
}

/** What the server did not count is estimated, so that limits still hold. */
export function usageOf(exchanged: Exchanged, counted: Tokens | undefined): Usage {
  const input = counted?.input || estimateInput(exchanged);
  const output = counted?.output || estimateOutput(exchanged);
  const { cached = 0, cacheWrite = 0 } = counted ?? {};
  const cost = exchanged.endpoint.price?.({ input, cached, cacheWrite, output }) ?? null;
  return { input, cached, output, cost };
}

function estimateInput({ prompt: { messages }, bodySize }: Exchanged): number {
  const images = messages.flatMap((message) => ('images' in message && message.images) || []);
  const textBytes = images.reduce((left, image) => left - image.data.length, bodySize);
  return Math.ceil(textBytes / BYTES_PER_TOKEN) + images.length * TOKENS_PER_IMAGE;
}

function estimateOutput({ parts }: Exchanged): number {
  const texts = parts.map((part) =>
    part.type === 'call' ? part.name + part.arguments : part.text,
  );
  return Math.ceil(Buffer.byteLength(texts.join('')) / BYTES_PER_TOKEN);
}
