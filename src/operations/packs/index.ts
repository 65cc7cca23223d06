/** `waymark packs`. See docs/packs.md. */

import { existsSync } from 'node:fs';
import { canonical } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import { inspect, realPathOf } from '../../machinery/disk.ts';
import { dropConsent } from '../../machinery/packs/consent.ts';
import { type Kind, manifestOf } from '../../machinery/packs/contents.ts';
import { placeOf, userHome, waymarkHome } from '../../settings/places.ts';
import { trustIn } from '../../settings/trust.ts';
import type { Caller } from '../caller.ts';
import { copyOver, editsIn } from './edits.ts';
import {
  approve,
  type Change,
  changeRack,
  install,
  isApproved,
  type Job,
  newest,
  pinned,
} from './install.ts';
import { Rack, type Scope } from './rack.ts';
import { kindsIn } from './review.ts';
import { type Context, describeSource, type Origin, parseSource } from './source.ts';

export type { Change };

export interface Request {
  readonly caller: Caller;
  readonly scope?: Scope;
  readonly approve: Job['approve'];
  /** Told of each pack as soon as it is done, since a later one may fail. */
  readonly onChange: (change: Change) => void;
}

export interface ListedPack {
  readonly name: string;
  readonly scope: Scope;
  readonly path: string;
  readonly state: 'ready' | 'unapproved' | 'missing' | 'behind';
  readonly version?: string;
  readonly description?: string;
  readonly source?: string;
  readonly pin?: Origin;
  readonly holds: readonly Kind[];
  readonly edited: readonly string[];
}

export function listPacks(caller: Caller, scope?: Scope): ListedPack[] {
  const home = waymarkHome(caller.env);
  return racksOf(caller, scope).flatMap((rack) =>
    rack.names().map((name) => {
      const path = rack.rootOf(name);
      const entry = rack.baseOf(name);
      const { description } = manifestOf(path);
      return {
        name,
        scope: rack.scope,
        path,
        state: stateOf(name, rack, home),
        version: entry?.version,
        description: typeof description === 'string' ? description : undefined,
        source: entry && describeSource(entry.source),
        pin: entry?.pin,
        holds: kindsIn(path),
        edited: entry ? editsIn(path, entry.files) : [],
      };
    }),
  );
}

export async function addPack(
  typed: string,
  called: string | undefined,
  request: Request,
): Promise<void> {
  const { caller, scope } = request;
  const marketplaces = typed.includes('@') ? await marketplacesOf(caller) : undefined;
  await inRack(racksOf(caller, scope)[0] as Rack, request, async (job) => {
    const source = parseSource(typed, { cwd: caller.cwd, level: job.level, marketplaces });
    const candidate = await newest(source, job, called);
    const { name } = candidate;
    const known = job.rack.lock().get(name)?.source;
    const taken = job.rack.names().find((one) => one.toLowerCase() === name.toLowerCase());
    if (taken && (!known || placeOfSource(known) !== placeOfSource(source))) {
      throw new InputError(
        `A pack named ${taken} is here already, from another source. Remove it, or add this one with --name.`,
      );
    }
    request.onChange(await install(candidate, job));
  });
}

async function marketplacesOf(caller: Caller): Promise<Context['marketplaces']> {
  const { configFor } = await import('../prepare.ts');
  return (await configFor(placeOf(caller.cwd), false, caller)).config.marketplaces;
}

/** Installs what the lock file names, and asks for consent to what is there without it. */
export function restorePacks(request: Request): Promise<void> {
  return forEach([], request, async (name, job) => {
    const entry = job.rack.lock().get(name);
    if (!entry || isInStep(name, job.rack)) return approve(name, job);
    return install(await pinned(name, entry, job), job);
  });
}

export function updatePacks(names: readonly string[], request: Request): Promise<void> {
  return forEach(names, request, async (name, job) => {
    const source = job.rack.lock().get(name)?.source;
    if (source) return install(await newest(source, job, name), job);
    if (names.length > 0)
      throw new InputError(`${name} is not in the lock file, so its source is unknown.`);
    return undefined;
  });
}

export function removePacks(names: readonly string[], request: Request): Promise<void> {
  return forEach(names, request, async (name, job) => {
    const { rack } = job;
    const path = rack.rootOf(name);
    const entry = rack.baseOf(name);
    const keptIn = freePath(`${rack.folder}-${name}.kept`);
    // A history that the user began there is theirs too.
    const kept = copyOver([...editsIn(path, entry?.files ?? {}), '.git'], path, keptIn);
    changeRack(job, () => rack.takeAway(name));
    dropConsent(job.home, path);
    return {
      name,
      did: 'removed',
      path,
      kept,
      clashed: [],
      keptIn: kept.length > 0 ? keptIn : undefined,
    };
  });
}

/** A name means the project's pack, or else the user's. No name means all of them. */
async function forEach(
  names: readonly string[],
  request: Request,
  work: (name: string, job: Job) => Promise<Change | undefined>,
): Promise<void> {
  const racks = racksOf(request.caller, request.scope);
  // Taking a rack puts right what an interrupted command left in it.
  for (const rack of racks)
    if (existsSync(rack.folder)) await inRack(rack, request, async () => {});
  const located = names.map((name) => {
    const rack = racks.find((one) => one.names().includes(name));
    if (rack) return { name, rack };
    throw new InputError(`There is no pack "${name}". \`waymark packs\` lists them.`);
  });
  const all = racks.flatMap((rack) => rack.names().map((name) => ({ name, rack })));
  for (const { name, rack } of names.length > 0 ? located : all) {
    if (inspect(rack.rootOf(name))?.isDirectory() === false)
      throw new InputError(`${rack.rootOf(name)} is a link or a file. Remove it yourself.`);
    const change = await inRack(rack, request, (job) => work(name, job));
    if (change) request.onChange(change);
  }
}

function inRack<Value>(
  rack: Rack,
  request: Request,
  work: (job: Job) => Promise<Value>,
): Promise<Value> {
  const { env } = request.caller;
  const home = waymarkHome(env);
  return rack.exclusively(home, () =>
    work({ rack, home, env, level: rack.level, approve: request.approve }),
  );
}

function racksOf({ cwd, env }: Caller, scope: Scope | undefined): Rack[] {
  const user = new Rack('user', userHome(env));
  const project = new Rack('project', placeOf(cwd).workspace);
  return scope === 'user' || project.level === realPathOf(user.level) ? [user] : [project, user];
}

function stateOf(name: string, rack: Rack, home: string): ListedPack['state'] {
  const root = rack.rootOf(name);
  if (!existsSync(root)) return 'missing';
  if (rack.lock().has(name) && !isInStep(name, rack)) return 'behind';
  return isApproved(root, { rack, home }) || trustIn(home, rack.level).is === 'given'
    ? 'ready'
    : 'unapproved';
}

function isInStep(name: string, rack: Rack): boolean {
  return canonical(rack.installed(name)) === canonical(rack.lock().get(name));
}

/** The same for two versions from one place. */
function placeOfSource(source: object): string {
  return JSON.stringify(source, ['kind', 'url', 'path', 'package', 'name', 'index']);
}

function freePath(path: string, count = 1): string {
  const tried = count === 1 ? path : `${path}-${count}`;
  return inspect(tried) ? freePath(path, count + 1) : tried;
}
