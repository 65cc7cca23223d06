/** Connections from Waymark's own process, direct or through the user's proxy. */

import { lookup } from 'node:dns';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { type Address, hostRuleOf, isNearby, nameOf, normalHost } from '../../machinery/hosts.ts';
import type { Environment } from '../shell/options.ts';

const PATIENCE = 30_000;

/** Its message names the address. */
export class Refused extends Error {}

export async function dial(address: Address, mayBeNearby: boolean): Promise<Socket> {
  const refused = new Refused(nameOf(address));
  if (!mayBeNearby && isNearby(address.host)) throw refused;
  // The addresses that are judged are the ones that are dialled, so a second answer can't differ.
  const lookUpFar: LookupFunction = (host, options, done) => {
    lookup(host, { ...options, all: true }, (error, found) => {
      done(error ?? (found.some((one) => isNearby(one.address)) ? refused : null), found);
    });
  };
  const options = { ...address, allowHalfOpen: true, noDelay: true, autoSelectFamily: true };
  return opened(connect(mayBeNearby ? options : { ...options, lookup: lookUpFar }), 'connect');
}

export function proxyFor(scheme: string, address: Address, env: Environment): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const proxy = variable(`${scheme}_proxy`) || variable('all_proxy');
  const exceptions = (variable('no_proxy') ?? '').split(/[\s,]+/);
  if (!proxy || exceptions.some((entry) => isExcepted(entry, address))) return undefined;
  const url = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(`Set ${scheme}_proxy to an http:// or https:// address.`);
}

function isExcepted(entry: string, { host, port }: Address): boolean {
  const rule = hostRuleOf(entry.replace(/^\*?\./, ''));
  if (!rule || (rule.port ?? port) !== port) return false;
  return rule.host === '*' || `.${host}`.endsWith(`.${rule.host}`);
}

export function dialProxy(proxy: URL): Promise<Socket> {
  const host = normalHost(proxy.hostname);
  if (proxy.protocol === 'http:') return dial({ host, port: Number(proxy.port || 80) }, true);
  const options = { host, port: Number(proxy.port || 443), servername: isIP(host) ? '' : host };
  return opened(process.getBuiltinModule('node:tls').connect(options), 'secureConnect');
}

export function loginFor({ username, password }: URL): Record<string, string> {
  if (!username) return {};
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  return { 'proxy-authorization': `Basic ${login}` };
}

export async function tunnel(proxy: URL, { host, port }: Address): Promise<Socket> {
  const socket = await dialProxy(proxy);
  const path = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const headers = { host: path, ...loginFor(proxy) };
  const asking = request({
    createConnection: () => socket,
    method: 'CONNECT',
    path,
    headers,
  }).end();
  try {
    const signal = AbortSignal.timeout(PATIENCE);
    const [{ statusCode }, , head] = await once(asking, 'connect', { signal });
    if (statusCode !== 200) throw new Error(`Your own proxy answered ${statusCode}.`);
    socket.unshift(head);
    return socket;
  } catch (error) {
    asking.on('error', () => {});
    socket.destroy();
    throw error;
  }
}

async function opened(socket: Socket, event: string): Promise<Socket> {
  // The sandbox's end of a connection decides how long it lasts.
  socket.on('error', () => {}).unref();
  try {
    await once(socket, event, { signal: AbortSignal.timeout(PATIENCE) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
