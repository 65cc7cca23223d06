import type { Boundaries } from '../../api.ts';
import { matches } from './wildcards.ts';

export interface Openings {
  readonly network: readonly string[];
  readonly services: readonly string[];
}

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])(:\d+)?$/;
const HOST = /^([a-z\d_][a-z\d_.-]*|\[[\da-f:]+\])$/;

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

/** The host of a URL. This machine's servers differ by port, so there the port is kept. */
export function hostOf(address: string): string | undefined {
  const url = URL.parse(address);
  const name = url?.hostname.toLowerCase().replace(/\.$/, '');
  if (!url || !name || !HOST.test(name)) return undefined;
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return isLoopback(name) ? `${name}:${port}` : name;
}

/** Those of the hosts and services that the boundaries don't open yet, if there are any. */
export function beyond(addresses: readonly string[], open: Boundaries): Openings | undefined {
  const entries = [...open.network, ...open.services];
  const closed = [...new Set(addresses)].filter(
    (address) => !entries.some((entry) => covers(entry, address)),
  );
  const network = closed.filter((address) => !isService(address));
  const services = closed.filter(isService);
  return network.length + services.length > 0 ? { network, services } : undefined;
}

export function listed({ network, services }: Openings): string {
  return [...network, ...services.map((service) => `${service} on this machine`)].join(', ');
}

/** A port or a socket of this machine. */
function isService(address: string): boolean {
  return isLoopback(address) || /^(:?\d+$|unix:|[~.]*\/)/.test(address);
}

function covers(entry: string, address: string): boolean {
  if (isService(address)) return isService(entry) && portOf(entry) === portOf(address);
  const known = entry.toLowerCase().replace(/^[a-z]+:\/\/|\/.*$/g, '');
  const name = address.replace(/:\d+$/, '');
  return known === address || matches(known.replace(/:443$/, '').split('*'), name);
}

function portOf(service: string): string {
  return service.replace(/^.*:/, '');
}
