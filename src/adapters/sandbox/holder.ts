import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { statOf } from '../../machinery/disk.ts';
import type { Address } from '../../machinery/hosts.ts';
import { within } from '../shell/waiting.ts';
import type { Cache } from './caches.ts';
import { NoSandbox } from './options.ts';

const PATIENCE = 10_000;

/**
 * Layers the caches, and then starts a socat for each line of input. The input ends when Waymark
 * does, however it died, and the kernel then kills all that is in the namespace.
 */
const SCRIPT = `
trap '' HUP INT TERM
bridge() { "$SOCAT" -d -d -t 3600 -lp "$1" "$2" "UNIX-CONNECT:$1" 2>&1 & }
if [ -n "$LAYERS" ]; then
  printf %s "$LAYERS" > fstab
  "$MOUNT" --all --no-mtab --fstab fstab 2>/dev/null &
  mounting=$!
fi
[ -z "$SOCAT" ] || bridge $FIRST
[ -z "$mounting" ] || wait $mounting
echo ready
while read -r name address; do bridge "$name" "$address"; done
`;

export interface Programs {
  readonly bwrap: string;
  readonly nsenter: string;
  readonly socat: string | undefined;
  readonly mount: string | undefined;
}

/** Settles once its socat listens, or has failed. */
type Bridge = PromiseWithResolvers<boolean> & { pid?: string };

export interface HolderOptions {
  readonly programs: Programs;
  /** An empty folder, on the same disk as the caches' layers. */
  readonly folder: string;
  readonly caches: readonly Cache[];
  readonly proxy: Address;
}

/**
 * The process that keeps a run's namespaces alive. Commands join them, and so share one network
 * and one list of processes. It has no way out but its bridges, which end in Waymark's process.
 */
export class Holder {
  /** The id of the namespaces' first process. */
  pid = 0;
  #isOver = false;
  readonly #options: HolderOptions;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #exited: Promise<unknown>;
  readonly #ready = Promise.withResolvers<boolean>();
  readonly #bridges = new Map<string, Bridge>();
  readonly #servers = new Map<string, Server>();
  #isSetUp = false;
  #complaint = '';

  constructor(options: HolderOptions) {
    this.#options = options;
    const { programs, folder, caches, proxy } = options;
    const live = `${folder}/live`;
    mkdirSync(live);
    const layered = caches.filter((cache) => cache.original && programs.mount);
    const args = [
      ['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--die-with-parent'],
      ['--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--info-fd', '3'],
      ['--dev-bind', '/', '/', '--tmpfs', live, '--proc', this.inside('proc'), '--chdir', live],
      layered.flatMap(({ variable }) => ['--dir', this.inside(variable)]),
    ];
    const env = {
      SCRIPT,
      SOCAT: programs.socat,
      MOUNT: programs.mount,
      FIRST: bridgeLine(proxy),
      LAYERS: layered
        .map((cache) => layerLine(cache, folder, this.inside(cache.variable)))
        .join(''),
    };
    const command = ['/bin/sh', '-c', 'eval "$SCRIPT"', 'waymark-sandbox'];
    this.#child = spawn(programs.bwrap, [...args.flat(), ...command], {
      cwd: '/',
      env,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    this.#bridges.set(bridgeName(proxy), Promise.withResolvers());
    this.#exited = new Promise((resolve) => this.#child.on('close', resolve).on('error', resolve));
    void this.#exited.then(() => this.#release());
    this.#listen();
  }

  /** Its folder goes before its exit is reported. */
  get isAlive(): boolean {
    return !this.#isOver && (!this.#isSetUp || !this.pid || statOf(this.reach('.')) !== undefined);
  }

  async started(): Promise<void> {
    if (await within(PATIENCE, this.#ready.promise)) return;
    await this.close();
    throw new NoSandbox(this.#complaint.trim() || 'bwrap did not start.');
  }

  /** A file of the holder's folder in memory, as a mount names it. */
  inside(name: string): string {
    return `${this.#options.folder}/live/${name}`;
  }

  /** The same file, as Waymark reaches it. */
  reach(name: string): string {
    return `/proc/${this.pid}/cwd/${name}`;
  }

  /** Where the holder has the cache's two layers as one folder, if the kernel could do that. */
  layered({ variable, original }: Cache): string | undefined {
    if (!original) return undefined;
    const device = statOf(this.reach(variable))?.dev;
    const isMounted = device !== undefined && device !== statOf(this.reach('.'))?.dev;
    return isMounted ? this.inside(variable) : undefined;
  }

  /** Opens a port inside, whose connections go to `accept`. False where it couldn't be opened. */
  async bridge(address: Address, accept: (client: Socket) => void): Promise<boolean> {
    if (!this.#options.programs.socat) return false;
    const name = bridgeName(address);
    if (!this.#servers.has(name)) {
      const server = createServer({ pauseOnConnect: true, allowHalfOpen: true }, accept);
      server.on('error', () => {}).unref();
      this.#servers.set(name, server.listen({ path: this.reach(name), exclusive: true }));
    }
    const bridge = this.#bridges.get(name) ?? Promise.withResolvers<boolean>();
    if (!this.#bridges.has(name)) this.#child.stdin.write(`${bridgeLine(address)}\n`);
    this.#bridges.set(name, bridge);
    return (await within(PATIENCE, bridge.promise)) ?? false;
  }

  async close(): Promise<void> {
    this.#release();
    this.#child.stdin.end();
    if ((await within(1_000, this.#exited)) === undefined) this.#child.kill('SIGKILL');
  }

  #release(): void {
    this.#isOver = true;
    this.#ready.resolve(false);
    for (const bridge of this.#bridges.values()) bridge.resolve(false);
    for (const server of this.#servers.values()) server.close();
    this.#servers.clear();
  }

  #listen(): void {
    const { stdin, stdout, stderr } = this.#child;
    let unfinished = '';
    stdout.on('data', (chunk: Buffer) => {
      const lines = (unfinished + chunk.toString()).split('\n');
      unfinished = lines.pop() ?? '';
      for (const line of lines) this.#hear(line);
    });
    this.#child.stdio[3]?.on('data', (chunk: Buffer) => this.#hear(chunk.toString()));
    stderr.on('data', (chunk: Buffer) => (this.#complaint ||= chunk.toString()));
    for (const stream of [stdin, stdout, stderr]) (stream as Socket).on('error', () => {}).unref();
    this.#child.unref();
  }

  #hear(line: string): void {
    this.pid ||= childPidIn(line) ?? 0;
    this.#isSetUp ||= line === 'ready';
    if (this.pid && this.#isSetUp) this.#ready.resolve(true);

    // Each connection has a socat of its own, which logs under the same name.
    const [, name = '', pid, news] = /(\S+)\[(\d+)\] N (listening|exit\()/.exec(line) ?? [];
    const bridge = this.#bridges.get(name);
    if (!bridge || (bridge.pid ??= pid) !== pid) return;
    bridge.resolve(news === 'listening');
    if (news !== 'listening') this.#bridges.delete(name);
  }
}

/** From what bwrap writes to its `--info-fd`. */
export function childPidIn(info: string): number | undefined {
  return Number(/"child-pid": (\d+)/.exec(info)?.[1]) || undefined;
}

function bindingOf({ host }: Address): string {
  return host === '::1' || host.startsWith('127.') ? host : '127.0.0.1';
}

function bridgeName(address: Address): string {
  return `port-${address.port}-${bindingOf(address).replaceAll(':', '_')}`;
}

function bridgeLine(address: Address): string {
  const host = bindingOf(address);
  const [kind, bind] = host === '::1' ? ['TCP6', '[::1]'] : ['TCP4', host];
  const options = `bind=${bind},fork,reuseaddr,nodelay,backlog=512`;
  return `${bridgeName(address)} ${kind}-LISTEN:${address.port},${options}`;
}

/** A line of fstab(5). A mount empties its work folder, so each run has its own. */
function layerLine(
  { variable, original = '', layer }: Cache,
  folder: string,
  target: string,
): string {
  const work = `${folder}/${variable}`;
  for (const path of [layer, work]) mkdirSync(path, { recursive: true });
  const options = `lowerdir=${original},upperdir=${layer},workdir=${work},userxattr`;
  const fields = ['overlay', target, 'overlay', options];
  const escaped = (char: string) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `${fields.map((field) => field.replace(/[ \t\n\\]/g, escaped)).join(' ')}\n`;
}
