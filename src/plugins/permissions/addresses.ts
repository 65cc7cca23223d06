import type { Boundaries } from '../../api.ts';
import { covers, hostRuleOf, isLoopback, socketPathOf } from '../../machinery/hosts.ts';

export interface Openings {
  readonly network: readonly string[];
  readonly services: readonly string[];
}

const HOST = /^([a-z\d_][a-z\d_.-]*|\[[\da-f:]+\])$/;

/** Takes a host with or without its port. */
export function isLocal(address: string): boolean {
  return isLoopback(hostRuleOf(address)?.host ?? '');
}

/** The host of a URL. This machine's servers differ by port, so there the port is kept. */
export function hostOf(address: string): string | undefined {
  const url = URL.parse(address);
  const name = url?.hostname.toLowerCase().replace(/\.$/, '');
  if (!url || !name || !HOST.test(name)) return undefined;
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return isLocal(name) ? `${name}:${port}` : name;
}

/** Those of the hosts and services that the boundaries don't open yet, if there are any. */
export function beyond(addresses: readonly string[], open: Boundaries): Openings | undefined {
  const entries = [...open.network, ...open.services];
  const closed = [...new Set(addresses)].filter(
    (address) => !entries.some((entry) => opens(entry, address)),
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
  return isLocal(address) || socketPathOf(address) !== undefined;
}

/** As the sandbox will judge it. An address without a port is taken to be for HTTPS. */
function opens(entry: string, address: string): boolean {
  const [rule, wanted] = [hostRuleOf(entry), hostRuleOf(address)];
  if (entry === address) return true;
  if (rule && wanted) return covers(rule, { host: wanted.host, port: wanted.port ?? 443 });
  return (socketPathOf(entry) ?? entry) === socketPathOf(address);
}
