/** Looks at the plugins where there is no run. */

import { Kernel } from '../../kernel/kernel.ts';
import { userHome } from '../../settings/places.ts';
import type { Blueprint } from '../blueprint.ts';
import { secretsOf } from '../parts.ts';
import { builtIns } from '../plugins.ts';
import { featureNames, switchesOf } from '../switches.ts';
import { Roster } from './roster.ts';
import { type PluginRow, rowsOf } from './survey.ts';

export { readSources } from './sources.ts';
export { describeRow } from './survey.ts';
export { approve } from './unapproved.ts';

/** `tried` loads those that a run would, to learn what they add and which are broken. */
export function surveyPlugins(blueprint: Blueprint, how?: 'tried'): Promise<PluginRow[]> {
  return withRoster(blueprint, async (roster) => {
    if (how) await roster.update({});
    return rowsOf(roster);
  });
}

export async function withRoster<Value>(
  blueprint: Blueprint,
  work: (roster: Roster) => Promise<Value>,
): Promise<Value> {
  const { place, surroundings, config, setup } = blueprint;
  const { home, env } = surroundings;
  const { repositories } = config;
  const layout = { ...place, home, userHome: userHome(env), outputs: home, repositories };
  const kernel = new Kernel(() => undefined);
  const names = featureNames(builtIns(blueprint, layout, secretsOf(place, surroundings), kernel));
  const switches = switchesOf(config, setup.profile);
  const roster = new Roster({ blueprint, layout, kernel, switches, builtIns: names });
  try {
    return await work(roster);
  } finally {
    await kernel.close();
  }
}
