/** What starting and resuming a run have in common. */

import { assemble, type Blueprint, type Parts } from '../compose.ts';
import { InputError } from '../core/errors.ts';
import type { Place } from '../core/events.ts';
import type { Config } from '../settings/config-file.ts';
import { waymarkHome } from '../settings/places.ts';
import { mergeConfigs, readProjectConfig, readUserConfig } from '../settings/read.ts';
import { type Caller, notice, surroundingsOf } from './caller.ts';

export async function configFor(place: Place, caller: Caller): Promise<Config> {
  const user = await readUserConfig(waymarkHome(caller.env), place.cwd);
  return mergeConfigs(user, await readProjectConfig(place));
}

/** Lends a run's parts to `work`, and leaves none of them open. */
export async function withParts<Value>(
  plan: Omit<Blueprint, 'surroundings' | 'notice'>,
  caller: Caller,
  work: (parts: Parts) => Promise<Value>,
): Promise<Value> {
  const parts = await assemble({
    ...plan,
    surroundings: surroundingsOf(caller),
    notice: (text) => notice(caller, text),
  });
  try {
    return await work(parts);
  } finally {
    await parts.close();
  }
}

/** A limit that can't be counted would be a promise that can't be kept. */
export function requirePrice({ priced }: Parts, model: string): void {
  if (priced) return;
  throw new InputError(
    `A cost limit is set, but the price of ${model} is unknown. Use --max-steps or --max-time instead, ` +
      `or give the price in config: models: { "${model}": { price: { input: 1, output: 5 } } }, ` +
      'in US dollars for a million tokens.',
  );
}
