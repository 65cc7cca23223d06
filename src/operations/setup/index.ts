import { findKeyedModel } from '../../compose.ts';
import type { TaskOptions } from '../../settings/options.ts';
import { placeOf } from '../../settings/places.ts';
import { type Caller, surroundingsOf } from '../caller.ts';
import { configFor } from '../prepare.ts';
import type { Interview } from './interview.ts';

export type { Choice, Interview } from './interview.ts';

/** Walks to a working model, unless a flag, config or key names one. False: the user gave up. */
export async function ensureModel(
  options: TaskOptions,
  interview: Interview,
  caller: Caller,
): Promise<boolean> {
  if (options.model !== undefined) return true;
  // The run itself says what it leaves out of an untrusted config.
  const quiet = { env: caller.env, cwd: caller.cwd };
  const { config } = await configFor(placeOf(caller.cwd), options.trust ?? false, quiet);
  if (config.model !== undefined || findKeyedModel(surroundingsOf(caller))) return true;

  interview.tell('Waymark needs a model. `waymark setup` changes your choice later.');
  const { chooseModel } = await import('./walk.ts');
  return chooseModel(options, interview, caller);
}
