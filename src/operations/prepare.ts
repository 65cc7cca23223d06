/** What starting and resuming a run have in common. */

import { existsSync } from 'node:fs';
import {
  assemble,
  type Blueprint,
  type Parts,
  providersIn,
  type Surroundings,
} from '../compose.ts';
import type { Contract } from '../core/contract.ts';
import { InputError } from '../core/errors.ts';
import type { Place } from '../core/events.ts';
import { missingPacksIn } from '../machinery/packs/contents.ts';
import type { ShelfPlaces } from '../machinery/shelves.ts';
import { READERS, TOOLS } from '../runtime/slots.ts';
import type { Config } from '../settings/config-file.ts';
import { placeOf, userHome, waymarkHome } from '../settings/places.ts';
import { readRecord } from '../settings/project-record.ts';
import { mergeConfigs, readProjectConfig, readUserConfig } from '../settings/read.ts';
import { type Caller, notice, surroundingsOf } from './caller.ts';
import { newRunId } from './run-id.ts';

export interface Settings {
  /** What is in force: the user's config, what they had remembered, and what is trusted of the project's. */
  readonly config: Config;
  /** The checks of both configs, trusted or not. */
  readonly allChecks: Config['checks'];
}

export async function configFor(
  place: Place,
  trustedOnce: boolean,
  caller: Caller,
): Promise<Settings> {
  const settings = await settingsInForce(place, trustedOnce, caller);
  for (const folder of settings.config.repositories ?? []) {
    if (!existsSync(folder))
      notice(
        caller,
        `Config points to the repository ${folder}, which is not there. Clone it to that folder.`,
      );
  }
  const missing = missingPacksIn(place.workspace).join(', ');
  if (missing)
    notice(caller, `Packs that are not installed: ${missing}. Run \`waymark packs add\`.`);
  return settings;
}

async function settingsInForce(
  place: Place,
  trustedOnce: boolean,
  caller: Caller,
): Promise<Settings> {
  const home = waymarkHome(caller.env);
  const record = readRecord(home, place.workspace);
  const { allow, network, services } = record.remembered ?? {};
  const remembered = { permissions: { allow }, boundaries: { network, services } } as Config;
  const user = mergeConfigs(await readUserConfig(home, place.cwd), remembered);
  const project = await readProjectConfig(place);
  const whole = mergeConfigs(user, project);
  if (trustedOnce || Object.keys(project).length === 0)
    return { config: whole, allChecks: whole.checks };

  const { restrictionsOf, trustIn } = await import('../settings/trust.ts');
  const trust = trustIn(home, place.workspace, project.repositories ?? []);
  if (trust.is === 'given') return { config: whole, allChecks: whole.checks };

  const { config, leftOut } = restrictionsOf(project, user, place, record.checks);
  if (leftOut.length > 0) {
    const why =
      trust.is === 'ended'
        ? `is no longer trusted, since ${trust.changed.join(', ')} changed`
        : 'is not trusted';
    notice(
      caller,
      `This project ${why}. Left out of its config: ${leftOut.join(', ')}. Read it, then run \`waymark trust\` or pass --trust.`,
    );
  }
  return { config: mergeConfigs(user, config), allChecks: whole.checks };
}

/** Where a run that began here would look for skills, tools and the like. */
export async function shelfPlacesOf(caller: Caller, trustedOnce = false): Promise<ShelfPlaces> {
  const place = placeOf(caller.cwd);
  const { repositories } = (await configFor(place, trustedOnce, caller)).config;
  return { ...place, home: waymarkHome(caller.env), userHome: userHome(caller.env), repositories };
}

/** A run goes on in the folder that it began in. */
export function placeOfRun(run: string, place: Place): Place {
  if (existsSync(place.cwd)) return place;
  throw new InputError(
    `Run ${run} worked in ${place.cwd}, which is gone. Put the folder back, or start a new run.`,
  );
}

/** The journal would hold such a check masked, and it would then fail for no visible reason. */
export function requireNoSecret({ evidence, onChange }: Contract, parts: Parts): void {
  for (const { kind, subject } of [...evidence, ...onChange]) {
    if (kind !== 'run') continue;
    const masked = parts.mask(subject);
    const name = masked !== subject && /\[secret:(\w+)/.exec(masked)?.[1];
    if (!name) continue;
    throw new InputError(
      `A check holds the value of ${name}, which is secret. Write $${name} in its place, in single quotes, and list ${name} under boundaries.env.`,
    );
  }
}

/** Lends a run's parts to `work`, and leaves none of them open. */
export async function withParts<Value>(
  plan: Omit<Blueprint, 'surroundings' | 'notice' | 'keeper'>,
  caller: Caller,
  work: (parts: Parts) => Promise<Value>,
): Promise<Value> {
  const parts = await assemble({
    ...plan,
    keeper: caller.keeper,
    mcpServers: caller.mcpServers,
    surroundings: surroundingsOf(caller),
    notice: (text) => notice(caller, text),
  });
  try {
    return await work(parts);
  } finally {
    await parts.close();
  }
}

/** Lends the plugins' providers to work that opens a model outside a run. */
export async function withProviders<Value>(
  plan: Pick<Blueprint, 'place' | 'setup' | 'contract' | 'config'>,
  caller: Caller,
  work: (surroundings: Surroundings) => Promise<Value>,
): Promise<Value> {
  return withParts({ ...plan, run: newRunId(), withoutModel: true }, caller, ({ kernel }) =>
    work({ ...surroundingsOf(caller), providers: providersIn(kernel) }),
  );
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

/** Lets plugins refuse the user's words, such as an unknown `/name`, before anything is stored. */
export async function checkWords(words: string, { kernel }: Parts): Promise<void> {
  const slots = kernel.slots();
  const tools = slots.get(TOOLS).map(({ name }) => name);
  for (const reader of slots.get(READERS)) await reader.check?.(words, tools);
}
