import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../core/errors.ts';
import { type Address, isLoopback, nameOf, normalHost } from '../../machinery/hosts.ts';
import type { Environment } from '../shell/options.ts';
import { dial, dialProxy, loginFor, proxyFor, Refused, tunnel } from './dial.ts';
import type { Gate } from './gate.ts';

/** Carries allowed connections: a service's as they are, and the rest as an HTTP proxy. */
export class Relay {
  readonly #gate: Gate;
  readonly #env: Environment;
  readonly #proxy = createServer({ requestTimeout: 0 });

  constructor(gate: Gate, env: Environment) {
    this.#gate = gate;
    this.#env = env;
    this.#proxy.on('connect', ({ url }, client, head) => {
      this.#tunnel(url ?? '', client, head).catch((error: unknown) => {
        const [status, text] = failureOf(error);
        client.end(
          `HTTP/1.1 ${status} ${status === 403 ? 'Blocked by the sandbox' : 'Bad Gateway'}\r\n\r\n${text}`,
        );
      });
    });
    this.#proxy.on('request', (incoming, response) => {
      this.#forward(incoming, response).catch((error: unknown) => fail(response, error));
    });
  }

  async serve(client: Socket, service?: Address): Promise<void> {
    if (service) return splice(client, await this.#reach(service));
    this.#proxy.emit('connection', client);
    client.resume();
  }

  async #tunnel(target: string, client: Duplex, head: Buffer): Promise<void> {
    const address = addressOf(new URL(`https://${target}`));
    const proxy = this.#upstream('https', address);
    const server = await (proxy ? tunnel(proxy, address) : this.#reach(address));
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    server.write(head);
    splice(client, server);
  }

  async #forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '');
    if (url.protocol !== 'http:') throw new Error(`Use CONNECT for ${url.protocol} addresses.`);
    const address = addressOf(url);
    const proxy = this.#upstream('http', address);
    const server = await (proxy ? dialProxy(proxy) : this.#reach(address));
    if (response.destroyed) return void server.destroy();
    response.on('close', () => server.destroy());

    const ours = Object.entries(incoming.headers).filter(([name]) => !name.startsWith('proxy-'));
    const outgoing = request({
      createConnection: () => server,
      method: incoming.method,
      path: `${proxy ? url.origin : ''}${url.pathname}${url.search}`,
      headers: { ...Object.fromEntries(ours), host: url.host, ...(proxy && loginFor(proxy)) },
    });
    outgoing.on('error', (error) => fail(response, error));
    outgoing.on('response', (reply) => {
      try {
        response.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
        reply.on('error', () => response.destroy()).pipe(response);
      } catch (error) {
        fail(response, error);
      }
    });
    incoming.pipe(outgoing);
  }

  /** The user's own proxy, for an address that is allowed and goes through it. */
  #upstream(scheme: string, address: Address): URL | undefined {
    const isAllowed = this.#gate.rulesFor(address).length > 0;
    return isAllowed && !isLoopback(address.host)
      ? proxyFor(scheme, address, this.#env)
      : undefined;
  }

  async #reach(address: Address): Promise<Socket> {
    const rules = this.#gate.rulesFor(address);
    // A name may resolve to this machine. Only a rule that spells it out may lead here.
    const isSpeltOut = rules.some(
      ({ host, port }) => !host.includes('*') && (port ?? [80, 443].includes(address.port)),
    );
    try {
      if (rules.length === 0) throw new Refused(nameOf(address));
      return await dial(address, isSpeltOut);
    } catch (error) {
      if (error instanceof Refused) this.#gate.refuse(address);
      throw error;
    }
  }
}

function addressOf({ hostname, port, protocol }: URL): Address {
  return { host: normalHost(hostname), port: Number(port || (protocol === 'http:' ? 80 : 443)) };
}

function failureOf(error: unknown): [status: number, text: string] {
  if (error instanceof Refused) return [403, `The sandbox blocked ${error.message}.\n`];
  return [502, `The sandbox's proxy could not connect: ${messageOf(error)}\n`];
}

function fail(response: ServerResponse, error: unknown): void {
  const [status, text] = failureOf(error);
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
}

function splice(client: Duplex, server: Duplex): void {
  if (client.destroyed) return void server.destroy();
  server.on('error', () => client.destroy());
  client.on('close', () => server.end(() => server.destroy()));
  client.pipe(server).pipe(client);
}
