/** Finds and reads the user's settings. The YAML parser loads only where there is a file for it. */

import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { codeOf, InputError, messageOf } from '../core/errors.ts';
import type { Place } from '../core/events.ts';
import { readUserText } from '../machinery/encoding.ts';
import { displayPath, resolvePath } from '../machinery/paths.ts';
import type { Config, Switches } from './config-file.ts';
import type { TaskFile } from './task-file.ts';

export async function readTaskFile(path: string, cwd: string): Promise<TaskFile> {
  const name = displayPath(cwd, path);
  const source = readSource(path, name);
  const { parseTaskFile } = await import('./task-file.ts');
  return parseTaskFile(source, name);
}

export function readUserConfig(home: string, cwd: string): Promise<Config> {
  return readConfigFile(join(home, 'config'), cwd, home);
}

/** Its globs and folders are written from the workspace's root, and returned as seen from `cwd`. */
export async function readProjectConfig({ workspace, cwd }: Place): Promise<Config> {
  const config = await readConfigFile(join(workspace, '.agents', 'waymark'), cwd, workspace);
  if (config.storage !== undefined) {
    throw new InputError(
      '.agents/waymark.yaml: "storage" holds for all projects. Move it to config.yaml in Waymark\'s home.',
    );
  }
  const wayTo = (folder: string): string =>
    relative(cwd, resolve(workspace, folder)).replaceAll('\\', '/');
  config.checks &&= config.checks.map(({ cwd: folder, ...check }) =>
    folder && wayTo(folder) ? { ...check, cwd: wayTo(folder) } : check,
  );
  if (!config.boundaries || workspace === cwd) return config;

  const up = wayTo('.');
  const rebase = (glob: string): string => glob.replace(/^!?(?![!/~])/, `$&${up}/`);
  const { write, protect } = config.boundaries;
  return {
    ...config,
    boundaries: { ...config.boundaries, write: write?.map(rebase), protect: protect?.map(rebase) },
  };
}

/** The project's settings override the user's, but its lists add to them. */
export function mergeConfigs(user: Config, project: Config): Config {
  const both = <Item>(a: Item[] = [], b: Item[] = []): Item[] => [...a, ...b];
  const [ours, theirs] = [user.boundaries ?? {}, project.boundaries ?? {}];
  // An address, a window and a way of calling belong to the model that they were written for.
  const forModel = project.model === undefined || project.model === user.model ? user : {};
  return {
    ...user,
    ...project,
    baseUrl: project.baseUrl ?? forModel.baseUrl,
    contextWindow: project.contextWindow ?? forModel.contextWindow,
    toolCalls: project.toolCalls ?? forModel.toolCalls,
    models: { ...user.models, ...project.models },
    skills: { ...user.skills, ...project.skills },
    runners: { ...user.runners, ...project.runners },
    subagents: { ...user.subagents, ...project.subagents },
    pipelines: { ...user.pipelines, ...project.pipelines },
    marketplaces: { ...user.marketplaces, ...project.marketplaces },
    repositories: both(project.repositories, user.repositories),
    plugins: mergeSwitches(user.plugins, project.plugins),
    profiles: mergeEach(user.profiles, project.profiles, mergeSwitches),
    checks: both(user.checks, project.checks),
    permissions: {
      allow: both(user.permissions?.allow, project.permissions?.allow),
      ask: both(user.permissions?.ask, project.permissions?.ask),
      deny: both(user.permissions?.deny, project.permissions?.deny),
    },
    stop: { ...user.stop, ...project.stop },
    boundaries: {
      write: theirs.write ?? ours.write,
      protect: both(ours.protect, theirs.protect),
      network: both(ours.network, theirs.network),
      services: both(ours.services, theirs.services),
      env: both(ours.env, theirs.env),
    },
  };
}

export function mergeSwitches(under?: Switches, over?: Switches): Switches {
  return mergeEach(under, over, (a, b) => ({ ...a, ...b }));
}

function mergeEach<Value>(
  under: Record<string, Value> = {},
  over: Record<string, Value> = {},
  merge: (a?: Value, b?: Value) => Value,
): Record<string, Value> {
  const names = Object.keys({ ...under, ...over });
  return Object.fromEntries(names.map((name) => [name, merge(under[name], over[name])]));
}

/** The file that is read, or that would be. */
export function configPath(stem: string): string {
  return [`${stem}.yaml`, `${stem}.yml`].find((path) => existsSync(path)) ?? `${stem}.yaml`;
}

/** Its repositories are written from `base`, and returned as absolute paths. */
async function readConfigFile(stem: string, cwd: string, base: string): Promise<Config> {
  const path = configPath(stem);
  if (!existsSync(path)) return {};
  const name = displayPath(cwd, path);
  const source = readSource(path, name);
  const { parseConfigFile } = await import('./config-file.ts');
  const config = parseConfigFile(source, name);
  config.repositories &&= config.repositories.map((folder) => resolvePath(base, folder));
  return config;
}

function readSource(path: string, name: string): string {
  try {
    return readUserText(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new InputError(`${name} does not exist. Check the path.`);
    throw new InputError(`Could not read ${name}: ${messageOf(error)}`);
  }
}
