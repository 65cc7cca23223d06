/** What a user can do with plugins outside a run. */

import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  type Blueprint,
  loadPluginSurvey,
  type PluginRow,
  providersIn,
  type Surroundings,
} from '../compose.ts';
import { InputError } from '../core/errors.ts';
import { orNothing } from '../machinery/disk.ts';
import { nearest } from '../machinery/nearest.ts';
import type { Config } from '../settings/config-file.ts';
import { contractOf, setupOf } from '../settings/contract.ts';
import { forgetSwitch, saveSwitch } from '../settings/edit-config.ts';
import type { TaskOptions } from '../settings/options.ts';
import { placeOf, waymarkHome } from '../settings/places.ts';
import { readUserConfig } from '../settings/read.ts';
import { type Caller, notice, surroundingsOf } from './caller.ts';
import { configFor } from './prepare.ts';

export type PluginOptions = Pick<TaskOptions, 'profile' | 'trust'>;

export async function listPlugins(
  options: PluginOptions,
  caller: Caller,
  how?: 'tried',
): Promise<PluginRow[]> {
  const { config } = await configFor(placeOf(caller.cwd), options.trust ?? false, caller);
  return (await loadPluginSurvey()).surveyPlugins(blueprintOf(config, options, caller), how);
}

/** For work that asks a model without a run. A plugin that fails to load is left out. */
export async function withPluginProviders<Value>(
  config: Config,
  options: PluginOptions,
  caller: Caller,
  work: (surroundings: Surroundings) => Promise<Value>,
): Promise<Value> {
  const { withRoster } = await loadPluginSurvey();
  return withRoster(blueprintOf(config, options, caller), async (roster) => {
    await roster.update({});
    return work({ ...surroundingsOf(caller), providers: providersIn(roster.setting.kernel) });
  });
}

function blueprintOf(config: Config, options: PluginOptions, caller: Caller): Blueprint {
  return {
    run: 'none',
    place: placeOf(caller.cwd),
    config,
    setup: { ...setupOf(config, options), model: '' },
    contract: contractOf({ result: '' }, config, {}),
    surroundings: surroundingsOf(caller),
    notice: (text: string) => notice(caller, text),
  };
}

/** To enable a plugin is also to approve its code as it is now. Gives what to tell the user. */
export async function switchPlugin(
  name: string,
  enabled: boolean,
  options: PluginOptions,
  caller: Caller,
): Promise<string> {
  const home = waymarkHome(caller.env);
  const quiet = { env: caller.env, cwd: caller.cwd };
  // A profile that doesn't exist yet is made here.
  const { path, from } = await findPlugin(
    name,
    { trust: options.trust, profile: 'default' },
    quiet,
  );
  if (enabled && path) {
    const { approve, readSources } = await loadPluginSurvey();
    approve(orNothing(() => [...readSources(path).keys()]) ?? [path], home);
  }
  const state = enabled ? 'on' : 'off';
  const isSo = async (): Promise<boolean> =>
    (await findPlugin(name, options, quiet)).enabled === enabled;
  const caveat =
    enabled && from === 'project' ? ' It runs only while `waymark trust` holds here.' : '';
  if (!options.profile && (await isSo())) return `"${name}" is ${state}.${caveat}`;

  const file = saveSwitch(home, name, enabled, options.profile);
  if (await isSo()) return `"${name}" is ${state}.${caveat} Saved in ${file}`;
  return `Saved in ${file}, but the project's config or the default profile overrides it: "${name}" is not ${state} here.`;
}

export async function removePlugin(
  name: string,
  options: PluginOptions,
  caller: Caller,
): Promise<string> {
  const home = waymarkHome(caller.env);
  const { from, path = '' } = await findPlugin(name, options, caller);
  const own = await readUserConfig(home, caller.cwd);
  const entries = [own.plugins, ...Object.values(own.profiles ?? {})].flatMap(
    (set) => set?.[name] ?? [],
  );
  const isOwnPackage = entries.some((entry) => entry.package);
  if (from === 'built-in' || from === 'pack' || (from === 'package' && !isOwnPackage)) {
    const whose = {
      'built-in': 'Waymark',
      pack: 'a pack or repository',
      package: "the project's config",
    };
    throw new InputError(
      `"${name}" comes with ${whose[from]}. To switch it off, run: waymark plugins disable ${name}`,
    );
  }
  if (entries.length > 0) forgetSwitch(home, name);
  if (from === 'package') return `Took "${name}" out of your config. Its package stays installed.`;

  const kept = join(home, 'removed', `${Date.now()}-${basename(path)}`);
  mkdirSync(join(home, 'removed'), { recursive: true });
  cpSync(path, kept, { dereference: true });
  rmSync(path);
  return `Removed ${path}. A copy is in ${kept}`;
}

async function findPlugin(
  name: string,
  options: PluginOptions,
  caller: Caller,
): Promise<PluginRow> {
  const rows = await listPlugins(options, caller);
  const row = rows.find((one) => one.name === name);
  if (row) return row;
  const meant = nearest(
    name,
    rows.map((one) => one.name),
  );
  throw new InputError(
    `There is no plugin "${name}". Did you mean "${meant}"? See: waymark plugins`,
  );
}
