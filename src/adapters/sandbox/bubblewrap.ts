import { mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { Layout } from '../../core/events.ts';
import { pathsOfCheck } from '../../machinery/check-paths.ts';
import { existing, isWithin, statOf, textOf } from '../../machinery/disk.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { Environment, Launch, Script } from '../shell/options.ts';
import { sleep } from '../shell/waiting.ts';
import { type Access, realLayout } from './access.ts';
import { type Cache, cachesOf, linkSettings, redirections, substitutesFolder } from './caches.ts';
import type { Gate } from './gate.ts';
import { childPidIn, Holder, type Programs } from './holder.ts';
import { View } from './mounts.ts';
import { type Backend, NoSandbox, type SandboxOptions } from './options.ts';
import { findTrusted } from './programs.ts';
import { blankRun, coverSockets, hideSecrets, holdReadOnly } from './restrictions.ts';
import { makeRunFolder, removeRunFolder } from './run-folder.ts';
import { Temporary } from './temporary.ts';

/** Above the ports that the kernel hands out, and none that servers like. */
const PROXY = { host: '127.0.0.1', port: 61_873 };
const INSTALL = 'Install it, as with `apt install bubblewrap util-linux socat`.';
const NAMESPACES =
  'It needs user namespaces: see "If there is no sandbox" in docs/sandbox.md, or pass --no-sandbox.';

export async function openBubblewrap(options: SandboxOptions, gate: Gate): Promise<Backend> {
  const layout = realLayout(options.layout);
  const { env } = options.shell;
  const [bwrap, nsenter, socat, mount] = ['bwrap', 'nsenter', 'socat', 'mount'].map((name) =>
    findTrusted(name, env, layout.workspace),
  );
  if (!bwrap || !nsenter)
    throw new NoSandbox(`${bwrap ? 'nsenter' : 'bwrap'} is missing. ${INSTALL}`);
  const backend = new Bubblewrap(
    { bwrap, nsenter, socat, mount },
    layout,
    cachesOf(layout, env),
    gate,
  );
  try {
    await backend.holder();
  } catch (error) {
    await backend.close();
    if (!(error instanceof NoSandbox)) throw error;
    throw new NoSandbox(`bubblewrap failed (${messageOf(error)}). ${NAMESPACES}`);
  }
  if (!socat) options.notice(`Commands can reach no host or service: socat is missing. ${INSTALL}`);
  return backend;
}

/** Each command joins the holder's namespaces, and there gets its own view of the files. */
class Bubblewrap implements Backend {
  readonly name = 'bubblewrap';
  readonly mounts = true;
  readonly #programs: Programs;
  readonly #layout: Layout;
  readonly #caches: readonly Cache[];
  readonly #gate: Gate;
  readonly #temporary: Temporary;
  #holder: Holder | undefined;
  #folder = '';
  #count = 0;
  /** Checks in a row share a /tmp, and after a command of the model's they get a new one. */
  #checkFolder: string | undefined;

  constructor(programs: Programs, layout: Layout, caches: readonly Cache[], gate: Gate) {
    this.#programs = programs;
    this.#layout = layout;
    this.#caches = caches;
    this.#gate = gate;
    this.#temporary = new Temporary(layout.outputs);
  }

  /** A command may have killed the last one. */
  async holder(): Promise<Holder> {
    if (!this.#holder?.isAlive) {
      if (this.#folder) removeRunFolder(this.#folder);
      mkdirSync(substitutesFolder(this.#layout), { recursive: true, mode: 0o700 });
      this.#folder = makeRunFolder(this.#layout.home);
      const [programs, folder, caches] = [this.#programs, this.#folder, this.#caches];
      this.#holder = new Holder({ programs, folder, caches, proxy: PROXY });
    }
    const holder = this.#holder;
    await holder.started();
    return holder;
  }

  async wrap(launch: Launch, command: Script, access: Access): Promise<Launch> {
    const holder = await this.holder();
    const gate = this.#gate;
    await Promise.all([
      holder.bridge(PROXY, (client) => gate.accept(client)),
      ...gate
        .services()
        .map((service) => holder.bridge(service, (client) => gate.accept(client, service))),
    ]);

    const view = this.#viewFor(holder, launch, command, access);
    const args = [
      ['--unshare-user', '--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`],
      ['--cap-drop', 'ALL', '--info-fd', '4', '--chdir', launch.cwd],
      view.arguments(holder.inside('proc')),
    ];
    // The arguments go in a file, which keeps them out of `ps` and away from `pkill -f`.
    const argsFile = holder.reach(this.#fileWith(holder, `${args.flat().join('\0')}\0`));
    const infoFile = `${argsFile}.info`;
    const files = [openSync(argsFile, 'r'), openSync(infoFile, 'w')];
    rmSync(argsFile);
    const { nsenter, bwrap } = this.#programs;
    const joining = [
      '-t',
      `${holder.pid}`,
      '-U',
      '-m',
      '-n',
      '-p',
      '-i',
      '-F',
      '--preserve-credentials',
    ];
    return {
      argv: [nsenter, ...joining, bwrap, '--args', '3', '--', ...launch.argv],
      cwd: launch.cwd,
      env: this.#environment(holder, launch.env, command),
      files,
      isTethered: true,
      pid: () => reportedPid(infoFile),
      finish: (ended) => (ended ? this.#temporary.explain(view, command, ended) : ''),
    };
  }

  async close(): Promise<void> {
    await this.#holder?.close();
    if (this.#folder) removeRunFolder(this.#folder);
  }

  #viewFor(holder: Holder, { env }: Launch, command: Script, access: Access): View {
    const { script, copy, isCheck } = command;
    const { workspace, cwd, outputs, userHome } = this.#layout;
    const view = new View();
    blankRun(view, env);
    const text = [script, `'${workspace}'`, `'${userHome}'`, ...Object.values(env)].join('\n');
    const named = isCheck ? pathsOfCheck(script, command.cwd, userHome) : undefined;
    if (named) {
      this.#checkFolder ??= `${this.#folder}/checks/${++this.#count}`;
      this.#temporary.mountForCheck(view, this.#checkFolder, text, named.outputs);
    } else {
      this.#checkFolder = undefined;
      this.#temporary.mount(view, text, access.hidden);
    }
    for (const path of access.writable) view.write(path);
    if (copy) {
      for (const path of access.writable) view.read(path);
      view.clear(workspace);
      view.write(workspace, copy);
    }
    for (const cache of this.#caches) {
      const layered = holder.layered(cache);
      const isOpened = access.writable
        .slice(1)
        .some((path) => isWithin(path, cache.original ?? ''));
      if (layered && cache.original && !isOpened) view.write(cache.original, layered);
    }
    // The run may have written over a check's own file in a cache's layer.
    for (const path of existing(named?.inputs ?? [])) {
      if (!isWithin(workspace, path) && view.sourceOf(path) !== path && statOf(path)?.isFile())
        view.read(path);
    }
    holdReadOnly(view, access.readOnly);
    hideSecrets(view, access, (text) => holder.inside(this.#fileWith(holder, text)));
    if (!isCheck) view.read(outputs);
    view.write(substitutesFolder(this.#layout));
    const sockets = this.#gate.sockets().map((path) => resolvePath(cwd, path));
    coverSockets(view, existing(sockets), env);
    return view;
  }

  #environment(holder: Holder, given: Environment, { script }: Script): Environment {
    const { workspace, userHome } = this.#layout;
    const unlayered = this.#caches.filter((cache) => !holder.layered(cache));
    const env = { ...given, ...redirections(unlayered) };
    const usesPnpm = script.includes('pnpm') || !!statOf(join(workspace, 'pnpm-lock.yaml'));
    return {
      ...linkSettings(env, userHome, usesPnpm),
      // As root, tar would give files to users that the sandbox doesn't have.
      ...(process.getuid?.() === 0 && { TAR_OPTIONS: '--no-same-owner' }),
      ...env,
      ...this.#gate.variables(PROXY.port),
      TMPDIR: '/tmp',
    };
  }

  /** Gives the file's name in the holder's folder. */
  #fileWith(holder: Holder, text: string): string {
    const name = `file-${++this.#count}`;
    writeFileSync(holder.reach(name), text);
    return name;
  }
}

/** bwrap reports the shell's id outside. The last id in its status is the one inside. */
async function reportedPid(infoFile: string): Promise<number | undefined> {
  for (let waited = 0; waited < 5_000; waited += 5) {
    const pid = childPidIn(textOf(infoFile));
    if (pid) return Number(/^NSpid:.*\s(\d+)$/m.exec(textOf(`/proc/${pid}/status`))?.[1] ?? pid);
    await sleep(5);
  }
  return undefined;
}
