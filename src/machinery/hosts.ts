/** Reads the entries of `boundaries.network` and `boundaries.services`. */

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface HostRule {
  /** May hold `*`. */
  readonly host: string;
  /** Absent: any port. */
  readonly port: number | undefined;
}

const ENTRY = /^(?:[a-z]+:\/\/)?(\[[\da-f:.]+\]|[^:/\s]*)(?::(\d+))?(?:\/.*)?$/;

/** Undefined for the path of a socket, and for what names no host. */
export function hostRuleOf(entry: string): HostRule | undefined {
  const text = entry.trim().toLowerCase().replace(/^\d+$/, ':$&');
  const [, host, port] = (socketPathOf(entry) ? undefined : ENTRY.exec(text)) ?? [];
  if ((!host && !port) || Number(port) > 65_535 || Number(port) === 0) return undefined;
  return { host: normalHost(host || 'localhost'), port: port ? Number(port) : undefined };
}

export function socketPathOf(entry: string): string | undefined {
  return /^(?:unix:(?:\/\/)?)?((?:~|\.{1,2})?\/.*)$/.exec(entry.trim())?.[1];
}

/** As a client would send it: lower case, in Punycode, with no brackets and no final dot. */
export function normalHost(host: string): string {
  const parsed = URL.parse(`http://${host}`)?.hostname ?? host;
  return parsed.replace(/^\[|\]$|\.$/g, '');
}

export function isLoopback(host: string): boolean {
  return /^((.+\.)?localhost|(::ffff:)?127(\.\d+){3}|::ffff:7f[\da-f]{2}:.*|::1?|0\.0\.0\.0)$/.test(
    host,
  );
}

/** This machine, or its link-local network, where clouds serve their credentials. */
export function isNearby(address: string): boolean {
  return (
    isLoopback(address) || /^((::ffff:)?(169\.254|0)\.|::ffff:(a9fe|0):|fe[89ab].:)/.test(address)
  );
}

export function covers(rule: HostRule, { host, port }: Address): boolean {
  if (isLoopback(host)) return isLoopback(rule.host) && rule.port === port;
  if (rule.port !== undefined && rule.port !== port) return false;
  if (!rule.host.includes('*')) return rule.host === host;
  const pattern = rule.host.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.+');
  return !isNearby(host) && new RegExp(`^${pattern}$`).test(host);
}

/** As it is written in the boundaries. */
export function nameOf({ host, port }: Address): string {
  const name = host.includes(':') ? `[${host}]` : host;
  return [80, 443].includes(port) && !isLoopback(host) ? name : `${name}:${port}`;
}
