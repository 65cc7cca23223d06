/** Picks a run's adapters. */

import { join } from 'node:path';
import { openModel, type Surroundings } from '../adapters/model/index.ts';
import { storedKeys } from '../adapters/model/keys.ts';
import { openSandbox } from '../adapters/sandbox/index.ts';
import { openWorkspace } from '../adapters/workspace/index.ts';
import { type Contract } from '../core/contract.ts';
import type { Layout, Place } from '../core/events.ts';
import type { PluginProvider } from '../core/plugin-ports.ts';
import type { Model } from '../core/ports.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { orNothing } from '../machinery/disk.ts';
import { dotenvVariables } from '../machinery/dotenv.ts';
import { findSecrets, type Secrets } from '../machinery/secrets.ts';
import { isProgramsAlone } from '../plugins/pipelines/index.ts';
import { PROVIDERS, SANDBOXES } from '../runtime/slots.ts';
import { userHome } from '../settings/places.ts';

import type { Blueprint, Keeper, Parts } from './blueprint.ts';
import { denied, loadPlugins } from './plugins.ts';

const KEEP_NOTHING: Keeper = { model: (_, open) => open(), shell: async (_, open) => open() };

const NO_MODEL = {
  model: { ask: () => Promise.reject(new Error('No model may be called here.')) } as Model,
  window: 0,
  priced: true,
};

export function outputsFolder(home: string, run: string): string {
  return join(home, 'outputs', run);
}

/** `granted` names variables that are secret whatever they are called. */
export function secretsOf(
  place: Place,
  { env, home }: Surroundings,
  granted?: readonly string[],
): Secrets {
  return findSecrets(env, granted, {
    inFiles: dotenvVariables([place.workspace, place.cwd]),
    // A file of keys that can't be read is reported where a key is needed.
    stored: Object.values(orNothing(() => storedKeys(home)) ?? {}),
    known: `${place.cwd} ${home}`,
  });
}

export async function assemble(blueprint: Blueprint): Promise<Parts> {
  const {
    run,
    place,
    setup,
    contract,
    config,
    surroundings,
    notice,
    keeper = KEEP_NOTHING,
  } = blueprint;
  const { env, home } = surroundings;
  const layout = {
    ...place,
    home,
    userHome: userHome(env),
    outputs: outputsFolder(home, run),
    repositories: config.repositories,
  };
  const secrets = secretsOf(place, surroundings, contract.boundaries.env);

  // First, since a plugin may supply the model or the sandbox.
  const kernel = await loadPlugins(blueprint, layout, secrets, (): boolean => priced);
  const providers = providersIn(kernel);
  const plugged = kernel.slots().get(SANDBOXES).at(-1);

  const { autonomy: _autonomy, profile: _profile, ...chosen } = setup;
  const choice = { ...chosen, fallback: config.fallback, models: config.models ?? {} };
  const { model, window, priced } =
    modelAtHand(blueprint) ??
    (await keeper
      .model(choice, () => openModel(choice, { ...surroundings, providers }))
      .catch((error) => doWithout(error, contract, layout))
      .catch(async (error) => {
        await kernel.close();
        throw error;
      }));
  const workspace = openWorkspace({ root: place.workspace, home, onNotice: notice });
  const { write, protect, env: granted } = contract.boundaries;
  const fence = { write, protect, readOnly: denied(config, 'write', 'edit') };
  const sandbox = {
    enabled: setup.sandbox ?? true,
    hidden: denied(config, 'read'),
    readOnly: fence.readOnly,
    frozen: blueprint.charter?.readOnly,
  };
  const settings = { run, fence, sandbox, granted, plugged: plugged?.name };
  const commands = await keeper.shell(settings, () =>
    openSandbox({
      ...sandbox,
      plugged,
      shell: {
        outputs: layout.outputs,
        env: { ...env, ...blueprint.charter?.variables },
        secrets,
        granted,
      },
      layout,
      notice,
    }),
  );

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

/** Each request goes to the plugin's version of that moment. */
export function providersIn(kernel: Kernel): PluginProvider[] {
  const all = (): readonly PluginProvider[] => kernel.slots().get(PROVIDERS);
  return all().map((first) => ({
    ...first,
    ask: (request, asking) =>
      (all().findLast(({ name }) => name === first.name) ?? first).ask(request, asking),
  }));
}

/** A pipeline of programs alone runs where no model can be opened. */
async function doWithout(
  error: unknown,
  { result }: Contract,
  layout: Layout,
): Promise<typeof NO_MODEL> {
  if (!result.startsWith('/') || !(await isProgramsAlone(result, layout))) throw error;
  return { model: { ask: () => Promise.reject(error) }, window: 128_000, priced: true };
}

function modelAtHand({ withoutModel, lent }: Blueprint): typeof NO_MODEL | undefined {
  if (withoutModel) return NO_MODEL;
  if (!lent) return undefined;
  const model: Model = { ask: (prompt, asking) => lent.model.ask(prompt, asking) };
  return { model, window: lent.window, priced: true };
}
