/** Picks a run's plugins. */

import { join } from 'node:path';
import { openShell } from '../adapters/shell/index.ts';
import { type Contract, type Evidence, GOAL_LIMITS, keyOf } from '../core/contract.ts';
import { messageOf } from '../core/errors.ts';
import type { Layout } from '../core/events.ts';
import { PLAN_FILES } from '../core/planning.ts';
import { Kernel } from '../kernel/kernel.ts';
import { patternsOf } from '../machinery/rules.ts';
import { type Secrets } from '../machinery/secrets.ts';
import { boundaries } from '../plugins/boundaries/index.ts';
import { codeMode } from '../plugins/code-mode/index.ts';
import { compaction } from '../plugins/compaction/index.ts';
import { dialogue } from '../plugins/dialogue/index.ts';
import { evidence } from '../plugins/evidence/index.ts';
import { files } from '../plugins/files/index.ts';
import { hooks } from '../plugins/hooks/index.ts';
import { identity } from '../plugins/identity/index.ts';
import { instructions } from '../plugins/instructions/index.ts';
import { integrity } from '../plugins/integrity/index.ts';
import { callsPrompt, mcp } from '../plugins/mcp/index.ts';
import { effectOf, openingsFor, permissions } from '../plugins/permissions/index.ts';
import { pipelines, pipelinesFor } from '../plugins/pipelines/index.ts';
import { readOnly } from '../plugins/read-only/index.ts';
import { search } from '../plugins/search/index.ts';
import { keepSecrets } from '../plugins/secrets/index.ts';
import { shell } from '../plugins/shell/index.ts';
import { skillFor, skills } from '../plugins/skills/index.ts';
import { requireRunner, specs } from '../plugins/specs/index.ts';
import { subagents } from '../plugins/subagents/index.ts';
import { toolContracts } from '../plugins/tool-contracts/index.ts';
import { toolbox } from '../plugins/toolbox/index.ts';
import { keepTrust, type TrustRecord } from '../plugins/trust/index.ts';
import { briefingOf, kindOf } from '../runtime/briefing.ts';
import { hostFor, type Plugin } from '../runtime/host.ts';
import type { Config } from '../settings/config-file.ts';
import { contractOf } from '../settings/contract.ts';
import { readTaskFile } from '../settings/read.ts';

import type { Blueprint } from './blueprint.ts';
import { forMcp } from './mcp.ts';
import { featureNames, switchedOn, switchesOf } from './switches.ts';
import { loadUserPlugins } from './user-plugins/index.ts';

export async function loadPlugins(
  blueprint: Blueprint,
  layout: Layout,
  secrets: Secrets,
  isPriced: () => boolean,
): Promise<Kernel> {
  const { config, place, notice } = blueprint;
  const kernel = new Kernel((name, error) => {
    notice(`The plugin "${name}" failed to clean up: ${messageOf(error)}`);
  });
  const switches = switchesOf(config, blueprint.setup.profile);
  const all = builtIns(blueprint, layout, secrets, kernel);
  const plugins = switchedOn(all, switches, blueprint);
  if (blueprint.charter?.goal) plugins.goal = await goalPlugin(layout, blueprint);
  for (const [name, plugin] of Object.entries(plugins)) {
    await kernel.load(name, (scope) => plugin(hostFor(scope)));
  }
  const names = featureNames(all);
  await loadUserPlugins({ blueprint, layout, kernel, switches, builtIns: names }).catch(
    async (error) => {
      await kernel.close();
      throw error;
    },
  );
  // After the other audits, since it asks a person.
  const planning = blueprint.charter?.planning;
  if (planning) {
    const { planner } = await import('../plugins/planning/index.ts');
    const { plannedContract } = await import('../settings/planned.ts');
    const plugin = planner(planning, async (source, name, asked) => {
      const work = plannedContract(source, name, { asked, config, planning, priced: isPriced() });
      // It throws for evidence that never could hold, such as a schema that is not there.
      await briefingOf(work, place.cwd, kernel.slots());
      return work;
    });
    await kernel.load('planning', (scope) => plugin(hostFor(scope)));
  }
  return kernel;
}

/** In the order in which their text and their tools reach the model. */
export function builtIns(
  blueprint: Blueprint,
  layout: Layout,
  secrets: Secrets,
  kernel: Kernel,
): Record<string, Plugin> {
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
    requireTool: (gate: Evidence) => {
      // It throws where no plugin checks the kind.
      kindOf(gate, kernel.slots());
      return requireRunner(gate, config.runners ?? {}, layout.cwd);
    },
    skillFor: (words: string) => skillFor(words, layout),
  };
  return {
    identity,
    hooks: hooks({ ...forHooks(blueprint, layout, secrets), isTrusted }),
    instructions: instructions({ layout }),
    files,
    shell,
    search,
    skills: skills({
      layout,
      triggers: config.skills ?? {},
      isTrusted,
      othersFor: async (words) =>
        callsPrompt(words) ? { names: [], called: words } : pipelinesFor(words, forPipelines),
    }),
    pipelines: pipelines(forPipelines),
    dialogue,
    subagents: subagents({
      layout,
      depth: blueprint.charter?.depth ?? 0,
      limits: config.subagents ?? {},
      isTrusted,
    }),
    mcp: mcp({ ...forMcp(blueprint, layout), isTrusted, hide: secrets.add }),
    toolbox,
    codeMode: codeMode(layout.outputs),
    toolContracts: toolContracts({
      layout,
      env: surroundings.env,
      isTrusted,
      isAsTrusted: async (script) =>
        (await import('../settings/trust.ts')).isAsTrusted(layout.home, layout.workspace, script),
      hide: secrets.withhold,
      notice: blueprint.notice,
    }),
    evidence: evidence(unvetted),
    specs: specs(config.runners ?? {}),
    secrets: keepSecrets(secrets.names),
    trust: keepTrust(trust),
    permissions: permissions({
      scopes: blueprint.charter?.role?.scopes,
      layout,
      env: surroundings.env,
      rules: { allow, ask, deny },
    }),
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

function forHooks(
  { run, surroundings: { env }, notice }: Blueprint,
  layout: Layout,
  secrets: Secrets,
) {
  const shell = { outputs: layout.outputs, env, secrets, granted: Object.keys(env) };
  return { run, layout, env, notice, mask: secrets.mask, openShell: () => openShell(shell) };
}

async function goalPlugin(layout: Layout, { surroundings: { env } }: Blueprint): Promise<Plugin> {
  const { goal } = await import('../plugins/goal/index.ts');
  const readTask = async (): Promise<Contract> =>
    contractOf(await readTaskFile(layout.taskFile ?? '', layout.cwd), { stop: GOAL_LIMITS }, {});
  return goal({
    layout,
    readTask,
    foresee: (line, run) => openingsFor(line, run.boundaries, { layout, env }),
  });
}

export function denied({ permissions }: Config, ...tools: string[]): string[] {
  return patternsOf(permissions?.deny ?? [], tools);
}

function trustRecord({ home, workspace }: Layout): TrustRecord {
  const load = (): Promise<typeof import('../settings/trust.ts')> => import('../settings/trust.ts');
  return {
    stands: async () => (await load()).trustIn(home, workspace).is === 'given',
    renew: async () => void (await load()).giveTrust(home, workspace),
  };
}
