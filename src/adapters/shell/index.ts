import type { Shell } from '../../core/ports.ts';
import type { ShellOptions } from './options.ts';
import { findProgram, type Program } from './program.ts';
import type { Runner } from './runner.ts';

export type { ShellOptions, Wrap } from './options.ts';

/** Loads and starts nothing until the first command. */
export function openShell(options: ShellOptions): Shell {
  let found: Program | undefined;
  let runner: Runner | undefined;
  let loading: Promise<Runner> | undefined;

  const program = (): Program => (found ??= findProgram(options.env));
  const load = async (): Promise<Runner> => {
    const { Runner } = await import('./runner.ts');
    runner = new Runner(program(), options);
    return runner;
  };
  const loaded = (): Promise<Runner> => (loading ??= load());

  return {
    get name() {
      return program().name;
    },
    confine: () => undefined,
    sandbox: async () => undefined,
    busy: () => runner?.busy() ?? false,
    run: async (command) => (await loaded()).run(command),
    start: async (command) => (await loaded()).start(command),
    close: async () => {
      const closing = loading;
      loading = undefined;
      await (await closing)?.close();
    },
  };
}
