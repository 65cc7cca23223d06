/** Which plugins are on, by config and the run's profile. */

import { InputError } from '../core/errors.ts';
import { UNGUARDED } from '../core/next.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Plugin } from '../runtime/host.ts';
import type { Config, Switches } from '../settings/config-file.ts';
import { mergeSwitches } from '../settings/read.ts';
import type { Blueprint } from './blueprint.ts';

/** What nothing looks after while each of these is off. */
const SAFEGUARDS = new Map([
  ['permissions', 'Whether each call was allowed'],
  ['secrets', 'Whether a secret was overwritten'],
  ['boundaries', 'Whether protected files were changed'],
  ['integrity', 'Whether the checks were tampered with'],
  ['hooks', 'What command hooks would have refused'],
  ['skills', 'The evidence that skills ask for'],
]);

/** Without one of these, a check that passes proves too little for `verified`. */
const BEHIND_THE_VERDICT = ['boundaries', 'integrity'];

export function switchesOf(config: Config, profile = config.profile): Switches {
  const profiles = { default: {}, ...config.profiles } as Record<string, Switches>;
  const name = profile ?? 'default';
  if (Object.hasOwn(profiles, name)) return mergeSwitches(config.plugins, profiles[name]);
  throw new InputError(
    `There is no profile "${name}". Use one of: ${Object.keys(profiles).join(', ')}. Or add it to config, under "profiles".`,
  );
}

/** The name in config of a key in the table of built-in plugins. */
export function featureName(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

/** The last three are not in the table, since they load later or only for their command. */
export function featureNames(all: Record<string, Plugin>): string[] {
  return [...Object.keys(all).map(featureName), 'creation', 'goals', 'planning'];
}

export function requireOn(name: string, switches: Switches): void {
  if (switches[name]?.enabled !== false) return;
  throw new InputError(
    `This run needs "${name}", which is switched off. Run: waymark plugins enable ${name}`,
  );
}

/** Leaves out what is switched off, and has the receipt say which safeguards were. */
export function switchedOn(
  all: Record<string, Plugin>,
  switches: Switches,
  { charter }: Blueprint,
): Record<string, Plugin> {
  const off = Object.keys(switches).filter((name) => switches[name]?.enabled === false);
  if (off.length === 0) return all;
  if (charter?.goal) requireOn('goals', switches);
  if (charter?.planning) requireOn('planning', switches);
  if (charter?.readOnly) requireOn('read-only', switches);
  const on = Object.entries(all).filter(([key]) => !off.includes(featureName(key)));
  return {
    switches: owningUpTo(off.filter((name) => SAFEGUARDS.has(name) || switches[name]?.required)),
    ...Object.fromEntries(on),
  };
}

const owningUpTo =
  (off: readonly string[]): Plugin =>
  (host) => {
    const ownUp = async (run: RunContext): Promise<undefined> => {
      for (const name of off) {
        const topic = `${BEHIND_THE_VERDICT.includes(name) ? UNGUARDED : 'off'} ${name}`;
        const what = SAFEGUARDS.get(name) ?? 'What a required plugin looks after';
        await run.caveat(topic, `${what}: "${name}" was switched off.`);
      }
    };
    host.beforeWrite(ownUp);
    host.beforeAsk(ownUp);
    host.audit(ownUp);
  };
