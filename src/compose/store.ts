/** Picks the store of runs. */

import { join } from 'node:path';
import { openStore } from '../adapters/journal/index.ts';
import type { Store } from '../core/ports.ts';
import { orNothing } from '../machinery/disk.ts';
import { readUserText } from '../machinery/encoding.ts';
import { type Environment, waymarkHome } from '../settings/places.ts';
import { configPath, readUserConfig } from '../settings/read.ts';

/** The user's config alone decides, so that every folder sees the same runs. */
export async function chooseStore(
  env: Environment,
  notice: (text: string) => void,
): Promise<Store> {
  const home = waymarkHome(env);
  // Looking at the text spares most users the parser.
  const text = orNothing(() => readUserText(configPath(join(home, 'config')))) ?? '';
  const config = text.includes('storage') ? await readUserConfig(home, home) : {};
  if (config.storage === undefined) return openStore(home);
  const { openStorage } = await import('./user-plugins/storage.ts');
  return openStorage(config.storage, config, env, notice);
}
