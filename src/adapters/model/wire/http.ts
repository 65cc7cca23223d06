import type { Agent, ClientRequest, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { codeOf, ModelError, messageOf } from '../../../core/errors.ts';
import { proxyFor, proxyVariable } from '../../../machinery/proxy.ts';

const CONNECT_TIMEOUT = 10_000;
/** How long a socket may lie unused, and a proxy may take to open a tunnel. */
const SOCKET_TIMEOUT = 30_000;

export interface Post {
  readonly url: URL;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
  /** Ends the request at any point, its reply included. */
  readonly signal: AbortSignal;
}

/** Sockets to one address. They are kept between requests, and never keep the process alive. */
export class Connection {
  #agent: Agent | undefined;

  /** Resolves when the reply's headers have arrived. */
  post(post: Post): Promise<IncomingMessage> {
    const { url, headers, body, signal } = post;
    const http = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
    const { Agent, request } = http as typeof import('node:http');
    this.#agent ??= new Agent({
      keepAlive: true,
      timeout: SOCKET_TIMEOUT,
      proxyEnv: usableProxy(url),
    });
    return new Promise((resolve, reject) => {
      let answered = false;
      const sending = request(url, { method: 'POST', headers, agent: this.#agent }, (response) => {
        answered = true;
        resolve(response);
      });
      const giveUp = (reason: unknown) => {
        reject(reason);
        sending.destroy();
      };
      signal.addEventListener('abort', () => giveUp(signal.reason));
      limitConnecting(sending, giveUp);
      sending.on('error', (error) => {
        if (answered || signal.aborted) return;
        // The server closed a socket as it lay unused, just when it was taken up again.
        const stale = sending.reusedSocket && /ECONNRESET|EPIPE/.test(codeOf(error) ?? '');
        if (stale) resolve(this.post(post));
        else reject(unreachable(error, url));
      });
      sending.end(body);
    });
  }

  close(): void {
    this.#agent?.destroy();
  }
}

function limitConnecting(sending: ClientRequest, giveUp: (reason: ModelError) => void): void {
  const timer = setTimeout(() => {
    const message = 'accepted no connection within 10 s. Check the base URL and the network.';
    giveUp(new ModelError('timeout', message, { retryable: true }));
  }, CONNECT_TIMEOUT).unref();
  const stop = () => clearTimeout(timer);
  sending.once('socket', (socket) => (socket.connecting ? socket.once('connect', stop) : stop()));
  sending.once('close', stop);
}

function usableProxy(url: URL): NodeJS.ProcessEnv | undefined {
  try {
    return proxyFor(url);
  } catch (error) {
    throw new ModelError('network', `was not asked: ${messageOf(error)}`, { retryable: false });
  }
}

function unreachable(error: Error, url: URL): ModelError {
  const code = codeOf(error) ?? '';
  const reason = `could not be reached: ${messageOf(error).trim() || code}.`;
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    const advice = 'If you trust its issuer, name the certificate in NODE_EXTRA_CA_CERTS.';
    return new ModelError('network', `${reason} ${advice}`, { retryable: false });
  }
  const proxy = proxyVariable(url);
  const advice = `Check the base URL${proxy ? `, ${proxy}` : ''} and that the server is running.`;
  const lasting = code === 'EPROTO' || /\b40[37]\b/.test(code === 'ERR_PROXY_TUNNEL' ? reason : '');
  return new ModelError('network', `${reason} ${advice}`, { retryable: !lasting });
}
