import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { entriesOf, isWithin } from '../../machinery/disk.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { Launch, Script } from '../shell/options.ts';
import { isExecutable } from '../shell/program.ts';
import type { Access } from './access.ts';
import { cachesOf, redirections, substitutesFolder } from './caches.ts';
import type { Gate } from './gate.ts';
import { type Backend, NoSandbox } from './options.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const DEVICES = ['null', 'zero', 'stdout', 'stderr', 'tty', 'fd', 'dtracehelper'].map(
  (name) => `/dev/${name}`,
);
/** Go and other programs check certificates through this service. */
const TRUST_SERVICE = 'com.apple.trustd.agent';

export function openSeatbelt(gate: Gate): Backend {
  if (!isExecutable(SANDBOX_EXEC)) throw new NoSandbox(`${SANDBOX_EXEC} is missing.`);
  return new Seatbelt(gate);
}

/** Seatbelt can allow and deny, but not mount: tools are sent to folders of their own instead. */
export class Seatbelt implements Backend {
  readonly name = 'seatbelt';
  readonly mounts = false;
  readonly #gate: Gate;
  #proxy: Server | undefined;

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  async wrap(launch: Launch, { copy, isCheck }: Script, access: Access): Promise<Launch> {
    const { layout } = access;
    const temporary = join(layout.outputs, isCheck ? 'check-tmp' : 'tmp');
    const substitutes = substitutesFolder(layout);
    for (const folder of [temporary, substitutes])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const writable = [...(copy ? [copy] : access.writable), temporary, substitutes];
    const secret = [...access.credentials, ...access.hidden, ...access.redacted.keys()];
    const sockets = this.#gate.sockets().map((path) => resolvePath(layout.cwd, path));
    const isInHome = (path: string): boolean => isWithin(layout.home, path);
    // A denial beats every allowance, so a home that is in reach is denied part by part.
    const homeIsInReach = writable.some((folder) => isWithin(folder, layout.home));

    const line = wrapCommandWithSandboxMacOS({
      command: 'exec "$@"',
      binShell: '/bin/sh',
      needsNetworkRestriction: true,
      allowLocalBinding: true,
      allowUnixSockets: [...sockets, temporary],
      allowMachLookup: [TRUST_SERVICE],
      readConfig: {
        denyOnly: [],
        literalDenyOnly: [...secret, layout.home],
        literalAllowWithinDeny: [
          ...(isCheck ? [] : [layout.outputs]),
          ...writable.filter(isInHome),
        ],
      },
      writeConfig: {
        allowOnly: DEVICES,
        literalAllowOnly: writable,
        denyWithinAllow: [],
        literalDenyWithinAllow: [
          ...access.readOnly,
          ...secret,
          ...(homeIsInReach ? allBut(layout.home, [temporary, substitutes]) : []),
        ],
      },
    });
    // The library sets a TMPDIR of its own, so ours is set inside.
    const inside = ['/usr/bin/env', `TMPDIR=${temporary}`, ...launch.argv];
    return {
      argv: [
        '/bin/sh',
        '-c',
        `exec ${line.replace(/^env /, '/usr/bin/env ')} sh "$@"`,
        'sh',
        ...inside,
      ],
      cwd: launch.cwd,
      env: {
        ...launch.env,
        ...redirections(cachesOf(layout, launch.env)),
        ...this.#gate.variables(await this.#proxyPort()),
      },
    };
  }

  async close(): Promise<void> {
    this.#proxy?.close();
    this.#proxy = undefined;
  }

  async #proxyPort(): Promise<number> {
    const options = { pauseOnConnect: true, allowHalfOpen: true };
    this.#proxy ??= createServer(options, (client) => this.#gate.accept(client))
      .listen(0, '127.0.0.1')
      .unref();
    const proxy = this.#proxy;
    if (!proxy.listening) await once(proxy, 'listening');
    return (proxy.address() as AddressInfo).port;
  }
}

/** The topmost paths in a folder that leave out the given ones. */
function allBut(folder: string, spared: readonly string[]): string[] {
  if (spared.includes(folder)) return [];
  if (!spared.some((path) => isWithin(folder, path))) return [folder];
  return entriesOf(folder).flatMap(({ name }) => allBut(join(folder, name), spared));
}
