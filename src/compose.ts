/** The one place that picks adapters and plugins. */

import { join } from 'node:path';
import { openModel, type Surroundings } from './adapters/model/index.ts';
import { openShell } from './adapters/shell/index.ts';
import { openWorkspace } from './adapters/workspace/index.ts';
import type { Contract } from './core/contract.ts';
import { messageOf } from './core/errors.ts';
import type { Place, Setup } from './core/events.ts';
import { Kernel } from './kernel/kernel.ts';
import { findSecrets } from './machinery/secrets.ts';
import { dialogue } from './plugins/dialogue/index.ts';
import { evidence } from './plugins/evidence/index.ts';
import { files } from './plugins/files/index.ts';
import { identity } from './plugins/identity/index.ts';
import { search } from './plugins/search/index.ts';
import { shell } from './plugins/shell/index.ts';
import { hostFor, type Plugin } from './runtime/host.ts';
import type { Ports } from './runtime/run.ts';
import type { Config } from './settings/config-file.ts';

export { openStore } from './adapters/journal/index.ts';
export { findModel, installLocal, type Surroundings } from './adapters/model/index.ts';

/** All that decides which parts a run gets. */
export interface Blueprint {
  readonly run: string;
  readonly place: Place;
  readonly setup: Setup;
  readonly contract: Contract;
  readonly config: Config;
  readonly surroundings: Surroundings;
  readonly notice: (text: string) => void;
}

export interface Parts extends Omit<Ports, 'journal'> {
  /** The model's window, in tokens. */
  readonly window: number;
  readonly priced: boolean;
  close(): Promise<void>;
}

export function outputsFolder(home: string, run: string): string {
  return join(home, 'outputs', run);
}

export async function assemble(blueprint: Blueprint): Promise<Parts> {
  const { run, place, setup, contract, config, surroundings, notice } = blueprint;
  const { env, home } = surroundings;

  const choice = { ...setup, fallback: config.fallback, models: config.models ?? {} };
  const { model, window, priced } = await openModel(choice, surroundings);
  const secrets = findSecrets(env, contract.boundaries.env);
  const outputs = outputsFolder(home, run);
  const commands = openShell({ outputs, env, secrets, granted: contract.boundaries.env });
  const workspace = openWorkspace({ root: place.workspace, home, onNotice: notice });

  const kernel = new Kernel((name, error) => {
    notice(`The plugin "${name}" failed to clean up: ${messageOf(error)}`);
  });
  for (const [name, plugin] of Object.entries(builtInPlugins())) {
    await kernel.load(name, (scope) => plugin(hostFor(scope)));
  }

  return {
    model,
    window,
    priced,
    shell: commands,
    workspace,
    kernel,
    now: Date.now,
    mask: secrets.mask,
    async close() {
      await kernel.close();
      await Promise.all([commands.close(), workspace.close(), model.close?.()]);
    },
  };
}

function builtInPlugins(): Record<string, Plugin> {
  return { identity, files, shell, search, dialogue, evidence };
}
