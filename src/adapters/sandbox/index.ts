import type { Shell } from '../../core/ports.ts';
import { openShell } from '../shell/index.ts';
import { findProgram } from '../shell/program.ts';
import type { Confinement } from './confinement.ts';
import type { Limits, SandboxOptions } from './options.ts';

export type { SandboxOptions } from './options.ts';

interface Loaded {
  readonly confinement: Confinement;
  readonly shell: Shell;
}

/** A shell whose commands are confined. It loads and starts nothing until one needs it. */
export function openSandbox(options: SandboxOptions): Shell {
  let limits: Limits = { protect: [], network: [], services: [] };
  let name: string | undefined;
  let shell: Shell | undefined;
  let loading: Promise<Loaded> | undefined;

  const load = async (): Promise<Loaded> => {
    const { Confinement } = await import('./confinement.ts');
    const confinement = new Confinement(options, () => limits);
    shell = openShell(confinement.shellOptions());
    return { confinement, shell };
  };
  const loaded = (): Promise<Loaded> => (loading ??= load());

  return {
    get name() {
      name ??= findProgram(options.shell.env).name;
      return name;
    },
    confine: (boundaries) => {
      limits = boundaries;
    },
    sandbox: async () => (options.enabled ? (await loaded()).confinement.sandbox() : undefined),
    busy: () => shell?.busy() ?? false,
    run: async (command) => {
      const parts = await loaded();
      parts.confinement.prepare(command);
      return parts.shell.run(command);
    },
    start: async (command) => (await loaded()).shell.start(command),
    close: async () => {
      const parts = await loading;
      await parts?.shell.close();
      await parts?.confinement.close();
    },
  };
}
