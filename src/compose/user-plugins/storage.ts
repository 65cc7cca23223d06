/** Loads the plugin that stores runs. That comes before any run, and so before the other plugins. */

import { pluggedStore } from '../../adapters/journal/plugged.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { Store } from '../../core/ports.ts';
import { Scope } from '../../kernel/kernel.ts';
import { STORAGES } from '../../runtime/slots.ts';
import type { Config } from '../../settings/config-file.ts';
import { type Environment, userHome, waymarkHome } from '../../settings/places.ts';
import { findPlugins } from './find.ts';
import { launch } from './launch.ts';
import { readSources } from './sources.ts';
import { unapprovedIn } from './unapproved.ts';

/** It never falls back on the built-in store, where the user's runs would seem lost. */
export async function openStorage(
  name: string,
  { plugins: switches = {}, repositories }: Config,
  env: Environment,
  notice: (text: string) => void,
): Promise<Store> {
  const [home, folder] = [waymarkHome(env), userHome(env)];
  const layout = { home, userHome: folder, workspace: folder, cwd: folder, outputs: home };
  const found = findPlugins({ ...layout, repositories }, switches);
  const scope = new Scope();
  const close = (): Promise<void> =>
    scope.dispose((error) =>
      notice(`The plugin "${name}" failed to clean up: ${messageOf(error)}`),
    );
  try {
    const path = found.find((one) => one.name === name)?.path;
    if (!path) throw new Error(`There is no such plugin in ${home}/plugins, or among your own.`);
    const sources = readSources(path);
    if (switches[name]?.enabled === false || unapprovedIn(sources, home).length > 0)
      throw new Error(
        `It is off, or a run changed it. Read it, then run \`waymark plugins enable ${name}\`.`,
      );
    await launch({ ...switches[name], sources }, scope, { name, builtInTools: [] }, notice);
    const storage = scope.get(STORAGES).at(-1);
    if (!storage) throw new Error('It does not call host.storage.');
    return pluggedStore({ ...storage, name }, home, close);
  } catch (error) {
    await close();
    throw new InputError(`Your config has the plugin "${name}" store runs. ${messageOf(error)}`);
  }
}
