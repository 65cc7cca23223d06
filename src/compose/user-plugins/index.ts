/** Users' plugins. Where there are none, nothing else of this folder loads. See docs/plugins.md. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout } from '../../core/events.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { type Shelf, type ShelfPlaces, shelvesOf } from '../../machinery/shelves.ts';
import { hostFor, type Plugin } from '../../runtime/host.ts';
import { BEFORE_STEP } from '../../runtime/slots.ts';
import type { Switches } from '../../settings/config-file.ts';
import type { Blueprint } from '../blueprint.ts';
import type { CreationInput } from './creation.ts';
import type { Roster } from './roster.ts';

/** Code that the user approved for this run alone, by the plugin's name. */
export const TRIALS = 'plugins.trials';

const HINT =
  'To gain a new ability or to configure Waymark, first use call_tool: {"name":"skill","arguments":{"name":"waymark"}}';

export interface Setting {
  readonly blueprint: Blueprint;
  readonly layout: Layout;
  readonly kernel: Kernel;
  readonly switches: Switches;
  /** Their names, whether they are on or off. */
  readonly builtIns: readonly string[];
}

/** Of two plugins with one name, the one in the earlier folder counts. */
export function pluginFolders(places: ShelfPlaces): Shelf[] {
  const shelves = shelvesOf(places, 'plugin');
  const own: Shelf = { kind: 'plugin', path: join(places.home, 'plugins'), isOwn: true };
  if (!existsSync(own.path)) return shelves;
  return [...shelves.filter(({ pack }) => !pack), own, ...shelves.filter(({ pack }) => pack)];
}

/** Loads them, and keeps them as their files are. Throws `InputError` if a required one fails. */
export async function loadUserPlugins(setting: Setting): Promise<void> {
  const { kernel, layout, switches, builtIns } = setting;
  let roster: Promise<Roster> | undefined;
  const open = (): Promise<Roster> =>
    (roster ??= import('./roster.ts').then(({ Roster }) => new Roster(setting)));
  const ifAny = (): Promise<Roster> | undefined =>
    roster ?? (pluginFolders(layout).length > 0 ? open() : undefined);

  await kernel.load('plugins', (scope) => {
    const host = hostFor(scope);
    scope.add(BEFORE_STEP, async (run) =>
      (await (run.recall(TRIALS) ? open() : ifAny()))?.refresh(run),
    );
    host.beforeWrite(async () => (await ifAny())?.watch.begin());
    // A job could write the first plugin later on.
    host.afterWrite(async (run, call) =>
      (await (run.shell.busy() ? open() : ifAny()))?.watch.end(run, call),
    );
    host.beforeAsk(async (run) => (await roster)?.ownUp(run));
    host.audit(async (run) => (await roster)?.ownUp(run));
  });
  if (switches.creation?.enabled !== false)
    await kernel.load('creation', (scope) => creation(open, switches)(hostFor(scope)));
  const isNamed = Object.keys(switches).some((name) => !builtIns.includes(name));
  await (await (isNamed ? open() : ifAny()))?.start();
}

const creation =
  (roster: () => Promise<Roster>, { skills, toolbox }: Switches): Plugin =>
  (host) => {
    const isFound = skills?.enabled !== false && toolbox?.enabled !== false;
    host.system(({ charter }) =>
      isFound && !charter.parent && !charter.readOnly
        ? [{ kind: 'system', label: 'creation', text: HINT }]
        : [],
    );
    host.tool<CreationInput>({
      name: 'plugin',
      description:
        'Gain a new ability: inspect the running plugins, try one that you wrote, or install it. Load the skill "waymark" first.',
      // It asks a person itself, whatever the guards would say.
      permission: 'read-only',
      apart: true,
      listed: false,
      input: {
        type: 'object',
        properties: {
          action: { enum: ['inspect', 'try', 'install'] },
          name: { type: 'string' },
          code: { type: 'string' },
        },
        required: ['action'],
      },
      run: async (input, run) => (await import('./creation.ts')).create(input, await roster(), run),
    });
  };
