/** Streamable HTTP, behind a bearer token. */

import { hash, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport as Session,
} from '@modelcontextprotocol/server';
import { InputError, messageOf } from '../../core/errors.ts';
import { isLoopback, normalHost } from '../../machinery/hosts.ts';

const LIMITS = { maxRequestBodySize: 1024 * 1024 };
const MOST_SESSIONS = 200;

export interface Listening {
  readonly host: string;
  readonly port: number;
  readonly token: string;
  /** Names that clients may use, beside loopback's and `host`. */
  readonly names: readonly string[];
}

export async function listen(
  newServer: () => Server,
  options: Listening,
): Promise<{ url: string; close(): void }> {
  const modern = createMcpHandler(newServer, { ...LIMITS, legacy: 'reject' });
  const legacy = inSessions(newServer);
  const fetch = async (request: Request): Promise<Response> =>
    (await isLegacyRequest(request, undefined, LIMITS)) ? legacy(request) : modern.fetch(request);
  const handle = toNodeHandler({ fetch }, LIMITS);

  const server = createServer((request, response) => {
    const refusal = refusalOf(request, options);
    if (!refusal) return void handle(request, response);
    const [status, message] = refusal;
    const challenge = status === 401 && { 'www-authenticate': 'Bearer' };
    response.writeHead(status, { 'content-type': 'application/json', ...challenge });
    response.end(JSON.stringify(errorOf(message)));
  });
  const { host } = options;
  await once(server.listen(options.port, host), 'listening').catch((error: unknown) => {
    throw new InputError(`Can't listen: ${messageOf(error)}. Choose another --port or --host.`);
  });
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${port}/mcp`,
    close: () => server.close().closeAllConnections(),
  };
}

function refusalOf(
  { headers, url = '' }: IncomingMessage,
  { host, names, token }: Listening,
): [status: number, message: string] | undefined {
  // A web page can reach this machine under a name of its own, or post to it from anywhere.
  const named = normalHost(headers.host ?? '');
  if (!isLoopback(named) && ![host, ...names].map(normalHost).includes(named))
    return [403, 'This Host is not served. Start the server with --allow-host NAME.'];
  if (headers.origin !== undefined && URL.parse(headers.origin)?.host !== headers.host)
    return [403, 'Requests from another Origin are refused.'];

  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  if (!timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer')))
    return [401, 'Send the header "Authorization: Bearer TOKEN".'];
  return /^\/mcp\/?(\?|$)/.test(url) ? undefined : [404, 'The server is at /mcp.'];
}

/** The old protocol needs a session to cancel a call, or to answer a question. */
function inSessions(newServer: () => Server): (request: Request) => Promise<Response> {
  const sessions = new Map<string, Session>();
  return async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id !== null) {
      const session = sessions.get(id);
      if (!session) return Response.json(errorOf('The session has ended.'), { status: 404 });
      // The one that is longest unused stays first.
      sessions.delete(id);
      sessions.set(id, session);
      return session.handleRequest(request);
    }
    const session = new Session({
      ...LIMITS,
      sessionIdGenerator: randomUUID,
      async onsessioninitialized(made): Promise<void> {
        sessions.set(made, session);
        if (sessions.size > MOST_SESSIONS) await sessions.values().next().value?.close();
      },
    });
    session.onclose = () => sessions.delete(session.sessionId ?? '');
    await newServer().connect(session);
    return session.handleRequest(request);
  };
}

function errorOf(message: string): object {
  return { jsonrpc: '2.0', id: null, error: { code: -32_000, message } };
}
