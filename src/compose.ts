/** The one place that picks adapters and plugins. */

import { join } from 'node:path';
import { type OpenedModel, openModel, type Surroundings } from './adapters/model/index.ts';
import { storedKeys } from './adapters/model/keys.ts';
import { openSandbox } from './adapters/sandbox/index.ts';
import { openWorkspace } from './adapters/workspace/index.ts';
import type { Charter } from './core/children.ts';
import {
  type Boundaries,
  type Contract,
  type Evidence,
  GOAL_LIMITS,
  keyOf,
} from './core/contract.ts';
import { messageOf } from './core/errors.ts';
import type { Layout, Place, Setup } from './core/events.ts';
import { PLAN_FILES } from './core/planning.ts';
import type { Model, Shell } from './core/ports.ts';
import { Kernel } from './kernel/kernel.ts';
import { orNothing } from './machinery/disk.ts';
import { dotenvVariables } from './machinery/dotenv.ts';
import { patternsOf } from './machinery/rules.ts';
import { findSecrets, type Secrets } from './machinery/secrets.ts';
import { boundaries } from './plugins/boundaries/index.ts';
import { compaction } from './plugins/compaction/index.ts';
import { dialogue } from './plugins/dialogue/index.ts';
import { evidence } from './plugins/evidence/index.ts';
import { files } from './plugins/files/index.ts';
import { identity } from './plugins/identity/index.ts';
import { instructions } from './plugins/instructions/index.ts';
import { integrity } from './plugins/integrity/index.ts';
import { effectOf, permissions } from './plugins/permissions/index.ts';
import { isProgramsAlone, pipelines, pipelinesFor } from './plugins/pipelines/index.ts';
import { readOnly } from './plugins/read-only/index.ts';
import { search } from './plugins/search/index.ts';
import { keepSecrets } from './plugins/secrets/index.ts';
import { shell } from './plugins/shell/index.ts';
import { skillFor, skills } from './plugins/skills/index.ts';
import { requireRunner, specs } from './plugins/specs/index.ts';
import { subagents } from './plugins/subagents/index.ts';
import { keepTrust, type TrustRecord } from './plugins/trust/index.ts';
import { briefingOf } from './runtime/briefing.ts';
import { hostFor, type Plugin } from './runtime/host.ts';
import type { Ports } from './runtime/run.ts';
import type { Config } from './settings/config-file.ts';
import { contractOf } from './settings/contract.ts';
import { userHome } from './settings/places.ts';
import { readTaskFile } from './settings/read.ts';

export { openStore } from './adapters/journal/index.ts';
export {
  findKeyedModel,
  findModel,
  installLocal,
  type ModelChoice,
  openModel,
  type Surroundings,
} from './adapters/model/index.ts';
export type { Room } from './adapters/model/trial.ts';
export { openWorkspace } from './adapters/workspace/index.ts';
export { listPipelines } from './plugins/pipelines/index.ts';
export { listSkills } from './plugins/skills/index.ts';

export type { OpenedModel };

/** Lends out parts that may outlive one stretch of work. Equal settings make a part fit for reuse. */
export interface Keeper {
  model(settings: { model: string }, open: () => Promise<OpenedModel>): Promise<OpenedModel>;
  shell(settings: { run: string; fence: Fence }, open: () => Shell): Promise<Shell>;
}

/** What a command may not change. A job keeps the one that it began with. */
export interface Fence extends Pick<Boundaries, 'write' | 'protect'> {
  readonly readOnly: readonly string[];
}

const KEEP_NOTHING: Keeper = { model: (_, open) => open(), shell: async (_, open) => open() };

/** All that decides which parts a run gets. */
export interface Blueprint {
  readonly run: string;
  readonly place: Place;
  readonly setup: Setup;
  readonly contract: Contract;
  readonly config: Config;
  readonly charter?: Charter;
  /** A model that is open already, and is its owner's to close. */
  readonly lent?: Pick<Ports, 'model' | 'window'>;
  /** For work that must call no model, and so needs no key. */
  readonly withoutModel?: boolean;
  readonly keeper?: Keeper;
  readonly surroundings: Surroundings;
  readonly notice: (text: string) => void;
}

export interface Parts extends Omit<Ports, 'journal'> {
  readonly priced: boolean;
  close(): Promise<void>;
}

const NO_MODEL = {
  model: { ask: () => Promise.reject(new Error('No model may be called here.')) } as Model,
  window: 0,
  priced: true,
};

export function outputsFolder(home: string, run: string): string {
  return join(home, 'outputs', run);
}

export type ModelTrial = typeof import('./adapters/model/trial.ts');

export function loadModelTrial(): Promise<ModelTrial> {
  return import('./adapters/model/trial.ts');
}

/** `granted` names variables that are secret whatever they are called. */
export function secretsOf(
  place: Place,
  { env, home }: Surroundings,
  granted?: readonly string[],
): Secrets {
  return findSecrets(env, granted, {
    inFiles: dotenvVariables([place.workspace, place.cwd]),
    // A file of keys that can't be read is reported where a key is needed.
    stored: Object.values(orNothing(() => storedKeys(home)) ?? {}),
    known: `${place.cwd} ${home}`,
  });
}

export async function assemble(blueprint: Blueprint): Promise<Parts> {
  const {
    run,
    place,
    setup,
    contract,
    config,
    surroundings,
    notice,
    keeper = KEEP_NOTHING,
  } = blueprint;
  const { env, home } = surroundings;
  const layout = { ...place, home, userHome: userHome(env), outputs: outputsFolder(home, run) };
  const secrets = secretsOf(place, surroundings, contract.boundaries.env);

  const { autonomy: _autonomy, ...chosen } = setup;
  const choice = { ...chosen, fallback: config.fallback, models: config.models ?? {} };
  const { model, window, priced } =
    modelAtHand(blueprint) ??
    (await keeper
      .model(choice, () => openModel(choice, surroundings))
      .catch((error) => doWithout(error, contract, layout)));
  const workspace = openWorkspace({ root: place.workspace, home, onNotice: notice });
  const { write, protect, env: granted } = contract.boundaries;
  const fence = { write, protect, readOnly: denied(config, 'write', 'edit') };
  const sandbox = {
    enabled: setup.sandbox ?? true,
    hidden: denied(config, 'read'),
    readOnly: fence.readOnly,
    frozen: blueprint.charter?.readOnly,
  };
  const settings = { run, fence, sandbox, granted };
  const commands = await keeper.shell(settings, () =>
    openSandbox({
      ...sandbox,
      shell: {
        outputs: layout.outputs,
        env: { ...env, ...blueprint.charter?.variables },
        secrets,
        granted,
      },
      layout,
      notice,
    }),
  );

  const kernel = new Kernel((name, error) => {
    notice(`The plugin "${name}" failed to clean up: ${messageOf(error)}`);
  });
  const plugins = builtIns(blueprint, layout, secrets);
  if (blueprint.charter?.goal) plugins.goal = await goalPlugin(layout);
  for (const [name, plugin] of Object.entries(plugins)) {
    await kernel.load(name, (scope) => plugin(hostFor(scope)));
  }
  // After the other audits, since it asks a person.
  const planning = blueprint.charter?.planning;
  if (planning) {
    const { planner } = await import('./plugins/planning/index.ts');
    const { plannedContract } = await import('./settings/planned.ts');
    const plugin = planner(planning, async (source, name, asked) => {
      const work = plannedContract(source, name, { asked, config, planning, priced });
      // It throws for evidence that never could hold, such as a schema that is not there.
      await briefingOf(work, place.cwd, kernel.slots());
      return work;
    });
    await kernel.load('planning', (scope) => plugin(hostFor(scope)));
  }

  return {
    model,
    window,
    priced,
    shell: commands,
    workspace,
    kernel,
    now: Date.now,
    mask: secrets.mask,
    async close() {
      await kernel.close();
      await Promise.all([commands.close(), workspace.close(), model.close?.()]);
    },
  };
}

/** A pipeline of programs alone runs where no model can be opened. */
async function doWithout(
  error: unknown,
  { result }: Contract,
  layout: Layout,
): Promise<typeof NO_MODEL> {
  if (!result.startsWith('/') || !(await isProgramsAlone(result, layout))) throw error;
  return { model: { ask: () => Promise.reject(error) }, window: 128_000, priced: true };
}

function modelAtHand({ withoutModel, lent }: Blueprint): typeof NO_MODEL | undefined {
  if (withoutModel) return NO_MODEL;
  if (!lent) return undefined;
  const model: Model = { ask: (prompt, asking) => lent.model.ask(prompt, asking) };
  return { model, window: lent.window, priced: true };
}

/** In the order in which their text and their tools reach the model. */
function builtIns(blueprint: Blueprint, layout: Layout, secrets: Secrets): Record<string, Plugin> {
  const { setup, contract, config, surroundings } = blueprint;
  const { allow = [], ask = [], deny = [] } = config.permissions ?? {};
  const vetted = new Set(config.checks?.map(keyOf));
  const unvetted = contract.onChange.filter((check) => !vetted.has(keyOf(check)));
  const trust = trustRecord(layout);
  const isTrusted = async (): Promise<boolean> => setup.trust || (await trust.stands());
  const planning = blueprint.charter?.planning;
  const forPipelines = {
    layout,
    settings: config.pipelines ?? {},
    unvetted,
    isTrusted,
    requireTool: (gate: Evidence) => requireRunner(gate, config.runners ?? {}, layout.cwd),
    skillFor: (words: string) => skillFor(words, layout),
  };
  return {
    identity,
    instructions: instructions({ layout }),
    files,
    shell,
    search,
    skills: skills({
      layout,
      triggers: config.skills ?? {},
      isTrusted,
      othersFor: (words) => pipelinesFor(words, forPipelines),
    }),
    pipelines: pipelines(forPipelines),
    dialogue,
    subagents: subagents({
      layout,
      depth: blueprint.charter?.depth ?? 0,
      limits: config.subagents ?? {},
      isTrusted,
    }),
    evidence: evidence(unvetted),
    specs: specs(config.runners ?? {}),
    secrets: keepSecrets(secrets.names),
    trust: keepTrust(trust),
    permissions: permissions({ layout, env: surroundings.env, rules: { allow, ask, deny } }),
    readOnly: readOnly({
      applies: blueprint.charter?.readOnly ?? false,
      except: planning && PLAN_FILES.map((name) => join(planning.folder, name)),
      effectOf: (line) => effectOf(line, { layout, env: surroundings.env }),
    }),
    boundaries: boundaries({ layout, denied: denied(config, 'write', 'edit') }),
    integrity: integrity({ layout }),
    // Last, so that it measures a prompt that the others have finished adding to.
    compaction: compaction({ layout }),
  };
}

async function goalPlugin(layout: Layout): Promise<Plugin> {
  const { goal } = await import('./plugins/goal/index.ts');
  const readTask = async (): Promise<Contract> =>
    contractOf(await readTaskFile(layout.taskFile ?? '', layout.cwd), { stop: GOAL_LIMITS }, {});
  return goal({ layout, readTask });
}

function denied({ permissions }: Config, ...tools: string[]): string[] {
  return patternsOf(permissions?.deny ?? [], tools);
}

function trustRecord({ home, workspace }: Layout): TrustRecord {
  const load = (): Promise<typeof import('./settings/trust.ts')> => import('./settings/trust.ts');
  return {
    stands: async () => (await load()).trustIn(home, workspace).is === 'given',
    renew: async () => void (await load()).giveTrust(home, workspace),
  };
}
