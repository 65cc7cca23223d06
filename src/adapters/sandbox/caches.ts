import { isAbsolute, join } from 'node:path';
import { digest } from '../../core/digest.ts';
import type { Layout } from '../../core/events.ts';
import { isWithin, realPathOf } from '../../machinery/disk.ts';
import type { Environment } from '../shell/options.ts';

/** The variable that moves each tool's folder, and where in the user's home that is by default. */
const FOLDERS = {
  XDG_CACHE_HOME: '.cache',
  npm_config_cache: '.npm',
  PNPM_HOME: '.local/share/pnpm',
  YARN_GLOBAL_FOLDER: '.yarn/berry',
  BUN_INSTALL_CACHE_DIR: '.bun/install/cache',
  CARGO_HOME: '.cargo',
  GOPATH: 'go',
  GRADLE_USER_HOME: '.gradle',
  MAVEN_USER_HOME: '.m2',
  NUGET_PACKAGES: '.nuget/packages',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
};
/** By default these lie inside one of the above. */
const IF_SET = [
  'NPM_CONFIG_CACHE',
  'YARN_CACHE_FOLDER',
  'COREPACK_HOME',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'GOCACHE',
  'GOMODCACHE',
  'DENO_DIR',
  'CCACHE_DIR',
  'CARGO_TARGET_DIR',
];

/** A tool's folder. Commands never write to the user's own, which is used outside the sandbox. */
export interface Cache {
  readonly variable: string;
  /** The user's folder, where there is one. */
  readonly original: string | undefined;
  /** Takes what commands write over the original. No command can reach it by this path. */
  readonly layer: string;
  /** Used instead, where there is no original or it can't be layered. */
  readonly substitute: string;
}

export function buildsFolder(home: string): string {
  return join(home, 'cache', 'builds');
}

export function substitutesFolder(layout: Layout): string {
  return join(cacheFolder(layout), 'substitutes');
}

/** Each workspace has its own, so that a run in one can't reach the builds of another. */
function cacheFolder({ home, workspace }: Layout): string {
  return join(buildsFolder(home), digest(workspace));
}

export function cachesOf(layout: Layout, env: Environment): Cache[] {
  const { workspace, userHome } = layout;
  const isProjects = (path: string): boolean =>
    isWithin(workspace, path) && !isWithin(workspace, userHome);
  const named = [...Object.entries(FOLDERS), ...IF_SET.map((variable) => [variable] as const)];
  const [root, substitutes] = [cacheFolder(layout), substitutesFolder(layout)];
  return named.flatMap(([variable, usual]) => {
    const path = env[variable] || (usual && `${userHome}/${usual}`);
    if (!path || !isAbsolute(path) || isProjects(path)) return [];
    return {
      variable,
      original: realPathOf(path),
      layer: `${root}/${variable}`,
      substitute: `${substitutes}/${variable}`,
    };
  });
}

/** Sends tools to the workspace's own folders, for where the user's can't be layered. */
export function redirections(caches: readonly Cache[]): Environment {
  return Object.fromEntries(caches.map(({ variable, substitute }) => [variable, substitute]));
}

/** No hard link leads from a cache into the workspace. pnpm would move its store there instead. */
export function linkSettings(env: Environment, userHome: string, usesPnpm: boolean): Environment {
  const store = join(env.PNPM_HOME ?? join(userHome, FOLDERS.PNPM_HOME), 'store');
  // npm warns of a setting that it doesn't know.
  const pnpm = usesPnpm ? { npm_config_store_dir: store } : {};
  return { UV_LINK_MODE: 'copy', pnpm_config_store_dir: store, ...pnpm };
}
