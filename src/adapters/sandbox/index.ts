import type { Shell } from '../../core/ports.ts';
import { openShell } from '../shell/index.ts';
import type { Confinement } from './confinement.ts';
import type { Limits, SandboxOptions } from './options.ts';

export type { SandboxOptions } from './options.ts';

/** A shell whose commands are confined. It loads and starts nothing until one needs it. */
export function openSandbox(options: SandboxOptions): Shell {
  let limits: Limits = { protect: [], network: [], services: [] };
  let loading: Promise<Confinement> | undefined;

  const load = async (): Promise<Confinement> => {
    const { Confinement } = await import('./confinement.ts');
    return new Confinement(options, () => limits);
  };
  const loaded = (): Promise<Confinement> => (loading ??= load());
  const shell = openShell({
    ...options.shell,
    wrap: async (launch, command) => (await loaded()).wrap(launch, command),
  });

  return {
    get name() {
      return shell.name;
    },
    confine: (boundaries) => {
      limits = boundaries;
    },
    sandbox: async () => (options.enabled ? (await loaded()).sandbox() : undefined),
    busy: () => shell.busy(),
    run: async (command) => {
      (await loaded()).prepare(command);
      return shell.run(command);
    },
    start: (command) => shell.start(command),
    close: async () => {
      await shell.close();
      await (await loading)?.close();
    },
  };
}
