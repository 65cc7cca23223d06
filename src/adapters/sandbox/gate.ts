import type { Socket } from 'node:net';
import { type Grant, mergeGrants } from '../../core/boundaries.ts';
import {
  type Address,
  covers,
  type HostRule,
  hostRuleOf,
  isLoopback,
  socketPathOf,
} from '../../machinery/hosts.ts';
import type { Environment } from '../shell/options.ts';
import type { Limits } from './options.ts';
import type { Relay } from './relay.ts';

const MOST_REFUSALS = 20;
const LOCAL_NAMES = 'localhost,127.0.0.1,::1,0.0.0.0';

interface Pass {
  readonly grant: Grant | undefined;
  readonly refused: Address[];
}

/** The one way out of the sandbox. It knows what is allowed at this moment, and what it refused. */
export class Gate {
  readonly #limits: () => Limits;
  readonly #env: Environment;
  readonly #passes = new Set<Pass>();
  readonly #clients = new Set<Socket>();
  #relay: Promise<Relay> | undefined;

  constructor(limits: () => Limits, env: Environment) {
    this.#limits = limits;
    this.#env = env;
  }

  /** The grant holds until `end`, which gives what was refused in the meantime. */
  admit(grant: Grant | undefined): { end(): readonly Address[] } {
    const pass: Pass = { grant, refused: [] };
    this.#passes.add(pass);
    return {
      end: () => {
        this.#passes.delete(pass);
        return pass.refused;
      },
    };
  }

  rules(): HostRule[] {
    return this.#entries().flatMap((entry) => hostRuleOf(entry) ?? []);
  }

  /** The open TCP ports of this machine. */
  services(): Address[] {
    return this.rules().flatMap(({ host, port }) =>
      port && isLoopback(host) ? { host, port } : [],
    );
  }

  /** The open unix sockets, as they were written. */
  sockets(): string[] {
    return this.#entries().flatMap((entry) => socketPathOf(entry) ?? []);
  }

  rulesFor(address: Address): HostRule[] {
    return this.rules().filter((rule) => covers(rule, address));
  }

  refuse(address: Address): void {
    for (const { refused } of this.#passes) {
      const isKnown = refused.some(
        ({ host, port }) => host === address.host && port === address.port,
      );
      if (!isKnown && refused.length < MOST_REFUSALS) refused.push(address);
    }
  }

  /** Takes a paused connection to a service, or without one, to the proxy. */
  accept(client: Socket, service?: Address): void {
    this.#clients.add(client);
    client.on('error', () => client.destroy()).on('close', () => this.#clients.delete(client));
    this.#relay ??= import('./relay.ts').then(({ Relay }) => new Relay(this, this.#env));
    this.#relay.then((relay) => relay.serve(client, service)).catch(() => client.destroy());
  }

  /** The variables that send programs to the proxy, but not for the sandbox's own servers. */
  variables(port: number): Environment {
    const url = `http://127.0.0.1:${port}`;
    // This slows every Node's start, so it waits until there is a host to reach.
    const hasHosts = this.rules().some(({ host }) => !isLoopback(host));
    return {
      ...inBothCases({ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: LOCAL_NAMES }),
      npm_config_proxy: url,
      npm_config_https_proxy: url,
      YARN_HTTP_PROXY: url,
      YARN_HTTPS_PROXY: url,
      NODE_USE_ENV_PROXY: hasHosts ? '1' : undefined,
    };
  }

  close(): void {
    for (const client of this.#clients) client.destroy();
  }

  #entries(): string[] {
    const grants = [...this.#passes].map((pass) => pass.grant);
    const { network = [], services = [] } = mergeGrants([this.#limits(), ...grants]);
    return [...network, ...services];
  }
}

function inBothCases(env: Environment): Environment {
  const upper = Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...env, ...Object.fromEntries(upper) };
}
