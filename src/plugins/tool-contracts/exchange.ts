/** One request and its reply, through the user's proxy. */

import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { orNothing } from '../../machinery/disk.ts';
import { proxyFor } from '../../machinery/proxy.ts';
import type { Environment } from './contract.ts';
import { tooLarge } from './failures.ts';
import type { Request } from './request.ts';

const LARGEST_REPLY = 16_000_000;

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

export async function exchange(
  { method, url, headers, body }: Request,
  env: Environment,
  signal: AbortSignal,
): Promise<Reply> {
  const http = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const { Agent, request } = http as typeof import('node:http');
  const agent = new Agent({ proxyEnv: proxyFor(url, env) });
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method, headers: { ...headers, ...length }, agent, signal }, resolve)
        .on('error', reject)
        .end(body);
    });
    const text = await textOf(response);
    return { status: response.statusCode ?? 0, headers: response.headers, text };
  } finally {
    agent.destroy();
  }
}

async function textOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Some servers compress unasked. An error of either stream reaches the loop.
  const isZipped = /gzip|deflate/i.test(response.headers['content-encoding'] ?? '');
  const body = isZipped ? pipeline(response, createUnzip(), () => undefined) : response;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_REPLY) throw tooLarge('The reply passes the limit of 16 MB.');
    chunks.push(chunk);
  }
  const charset = /charset="?([\w-]+)/i.exec(response.headers['content-type'] ?? '')?.[1];
  const decoder = orNothing(() => new TextDecoder(charset)) ?? new TextDecoder();
  const text = decoder.decode(Buffer.concat(chunks));
  if (!text.includes('\0')) return text;
  return `(${size} bytes of ${response.headers['content-type'] ?? 'data'}, which are not text)`;
}
