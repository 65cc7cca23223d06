import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { ModelError, messageOf } from '../../../core/errors.ts';
import type { Prompt, Reply } from '../../../core/messages.ts';
import type { Asking } from '../../../core/ports.ts';
import { Draft } from './draft.ts';
import type { Endpoint } from './endpoint.ts';
import { httpError } from './errors.ts';
import type { Format } from './format.ts';
import type { History } from './history.ts';
import type { Connection } from './http.ts';
import { broken, ReplyStream } from './stream.ts';
import { usageOf } from './usage.ts';
import { Watchdog } from './watchdog.ts';

const MAX_ERROR_BODY = 32_000;
const MAX_MESSAGE = 900;

export interface Line {
  readonly endpoint: Endpoint;
  readonly format: Format;
  readonly connection: Connection;
  readonly history: History;
}

/** One request and its reply. */
export async function exchange(line: Line, prompt: Prompt, asking: Asking): Promise<Reply> {
  const { endpoint, format, connection, history } = line;
  asking.signal.throwIfAborted();
  const url = urlOf(endpoint, format);
  const { bytes, callIds } = history.write(prompt, format, endpoint);
  const draft = new Draft(asking.onProgress);
  const watchdog = new Watchdog(asking.signal, endpoint.idleTimeout);
  try {
    const headers = headersOf(line, asking);
    const response = await connection.post({ url, headers, body: bytes, signal: watchdog.signal });
    if ((response.statusCode ?? 0) >= 300) throw await refusalOf(response);
    await readReply(response, draft, format, watchdog);
  } catch (error) {
    asking.signal.throwIfAborted();
    throw located(watchdog.signal.reason ?? error, endpoint, url);
  } finally {
    watchdog.stop();
  }
  const parts = draft.parts(callIds);
  const usage = usageOf({ endpoint, prompt, bodySize: bytes.length, parts }, draft.tokens);
  const finish = draft.finish ?? 'done';
  return { model: endpoint.name, parts, finish, usage };
}

/** The base URL's own query, such as Azure's `api-version`, is kept. */
function urlOf(endpoint: Endpoint, format: Format): URL {
  const url = URL.parse(endpoint.baseUrl);
  if (!url || !/^https?:$/.test(url.protocol)) {
    const message = `The base URL of ${endpoint.name} must be an http:// or https:// address.`;
    throw new ModelError('bad_request', message, { retryable: false });
  }
  const [path, query] = format.path(endpoint).split('?');
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  if (query) url.search = url.search ? `${url.search}&${query}` : query;
  return url;
}

function headersOf({ endpoint, format }: Line, asking: Asking): OutgoingHttpHeaders {
  const key = endpoint.key?.trim();
  if (key && /[^ -~]/.test(key)) {
    const message = 'was not asked: its key has a character that no key has. Copy the key again.';
    throw new ModelError('auth', message, { retryable: false });
  }
  return {
    'content-type': 'application/json',
    'user-agent': 'waymark',
    'X-Waymark-Run': encodeURI(asking.run),
    'X-Waymark-Purpose': encodeURI(asking.purpose),
    ...format.headers(key),
  };
}

async function refusalOf(response: IncomingMessage): Promise<ModelError> {
  let body = '';
  try {
    for await (const text of response.setEncoding('utf8')) {
      body += text;
      if (body.length > MAX_ERROR_BODY) break;
    }
  } catch {
    // The status still tells what went wrong.
  }
  return httpError(response.statusCode ?? 0, response.headers, body);
}

async function readReply(
  response: IncomingMessage,
  draft: Draft,
  format: Format,
  watchdog: Watchdog,
): Promise<void> {
  const stream = new ReplyStream(draft, format.reader(draft), () => watchdog.sawEvent());
  await new Promise<void>((resolve, reject) => {
    response.setEncoding('utf8').on('end', resolve);
    response.on('error', () => reject(broken('dropped the connection')));
    response.on('data', (text: string) => {
      if (stream.closed) return;
      try {
        watchdog.sawBytes();
        stream.feed(text);
      } catch (error) {
        reject(error);
        response.destroy();
      }
      if (!stream.closed) return;
      resolve();
      letGo(response);
    });
  });
  watchdog.signal.throwIfAborted();
  stream.end();
}

/** The socket can be used again if the body ends soon, but nothing waits for that. */
function letGo(response: IncomingMessage): void {
  if (response.complete) return;
  response.socket.unref();
  const timer = setTimeout(() => response.destroy(), 1000).unref();
  response.once('close', () => clearTimeout(timer));
}

/** Says which model failed and where, on one line that holds no secret. */
function located(error: unknown, endpoint: Endpoint, url: URL): ModelError {
  const failure =
    error instanceof ModelError ? error : broken(`sent something unreadable (${messageOf(error)})`);
  const key = endpoint.key?.trim() ?? '';
  const told = key.length < 4 ? failure.message : failure.message.replaceAll(key, '[key]');
  const line = told
    .replace(/(:\/\/)[^\s/]*@/g, '$1')
    .replace(/[\s\x00-\x1f\x7f-\x9f]+/g, ' ')
    .trim();
  const half = MAX_MESSAGE / 2;
  const short = line.length > MAX_MESSAGE ? `${line.slice(0, half)} … ${line.slice(-half)}` : line;
  const message = `${endpoint.name} at ${url.origin}${url.pathname} ${short}`;
  return new ModelError(failure.kind, message, failure.facts);
}
