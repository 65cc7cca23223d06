import { json } from 'node:stream/consumers';
import { InputError } from '../../../core/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../core/json.ts';

/** What a self-hosted server says of a model, where it tells. */
export interface Served {
  readonly baseUrl: string;
  readonly window?: number;
  readonly toolCalls?: 'native' | 'text';
}

interface Question {
  readonly key?: string;
  /** Makes it a POST. */
  readonly body?: JsonObject;
  /** Milliseconds for the whole exchange. */
  readonly timeout?: number;
}

/** Asks a server that may be absent, or another program: anything but a JSON object is no answer. */
export function probe(url: string, question: Question = {}): Promise<JsonObject | undefined> {
  const { key, body, timeout = 1500 } = question;
  const { request } = url.startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  const options = {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    signal: AbortSignal.timeout(timeout),
    agent: false,
  };
  return new Promise((resolve) => {
    request(url, options, (response) => {
      json(response).then(
        (answer) => resolve(response.statusCode === 200 && isObject(answer) ? answer : undefined),
        () => resolve(undefined),
      );
    })
      .on('error', () => resolve(undefined))
      .end(body && JSON.stringify(body));
  });
}

export function positive(value: Json | undefined): number | undefined {
  return typeof value === 'number' && value > 0 ? value : undefined;
}

/** A server's own routes sit beside `/v1`. */
export function rootOf(baseUrl: string): string {
  return baseUrl.replace(/\/v1$/, '');
}

/** Reads `HOST`, `HOST:PORT`, `:PORT` or a URL, as Ollama reads OLLAMA_HOST, into a base URL. */
export function baseUrlOfHost(variable: string, value: string, defaultPort: number): string {
  const host = value.replace(/^["']|["']$/g, '').replace(/^:(?=\d)/, '127.0.0.1:');
  const hasScheme = host.includes('://');
  const url = URL.parse(hasScheme ? host : `http://${host}`);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new InputError(
      `${variable} is ${JSON.stringify(value)}, which is not an address. Write it as in 127.0.0.1:${defaultPort}.`,
    );
  }
  if (!hasScheme && !/:\d+(\/|$)/.test(host)) url.port = String(defaultPort);
  // The server reads these as "listen everywhere", but Windows cannot connect to them.
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  if (url.hostname === '[::]') url.hostname = '[::1]';
  return `${url.origin}${rootOf(url.pathname.replace(/\/+$/, ''))}/v1`;
}
