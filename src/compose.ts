/** The one place that picks adapters and plugins, and all of them that the layers above may use. */

export { openStore } from './adapters/journal/index.ts';
export type { OpenedModel } from './adapters/model/index.ts';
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
export type { Blueprint, Closable, Fence, Keeper, Parts } from './compose/blueprint.ts';
export { mcpSite, mcpSources, ownMcpFile } from './compose/mcp.ts';
export {
  assemble,
  outputsFolder,
  providersIn,
  secretsOf,
} from './compose/parts.ts';
export { chooseStore } from './compose/store.ts';
export { featureName, switchesOf } from './compose/switches.ts';
export type { PluginRow } from './compose/user-plugins/survey.ts';
export { listPipelines } from './plugins/pipelines/index.ts';
export { listSkills } from './plugins/skills/index.ts';
export {
  type Example,
  listContracts,
  listScripts,
  type ShelvedContract,
} from './plugins/tool-contracts/index.ts';

export type McpAdmin = typeof import('./plugins/mcp/admin.ts');

export function loadMcpAdmin(): Promise<McpAdmin> {
  return import('./plugins/mcp/admin.ts');
}

export type ModelTrial = typeof import('./adapters/model/trial.ts');

export function loadModelTrial(): Promise<ModelTrial> {
  return import('./adapters/model/trial.ts');
}

export function loadPluginSurvey(): Promise<
  typeof import('./compose/user-plugins/outside-run.ts')
> {
  return import('./compose/user-plugins/outside-run.ts');
}
