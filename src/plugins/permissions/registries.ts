/** The hosts that a package manager would download from, as this machine and project set it up. */

import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hostOf } from './addresses.ts';
import { defaultHosts, QUERIES, type Query } from './default-registries.ts';
import type { Policy } from './policy.ts';

export type Ecosystem = 'npm' | 'yarn' | 'python' | 'cargo' | 'go';

interface Registry {
  /** Tells the usual registry. */
  readonly query?: Query;
  /** The variables that name a registry. */
  readonly variables: RegExp;
  /** From the project's folders and the user's home. */
  readonly files: readonly string[];
  /** The lines of those files that name a registry. */
  readonly setting: RegExp;
}

const NPM: Registry = {
  query: QUERIES.npm,
  variables: /^((npm|bun)_config_|yarn_(npm_)?)registry(_server)?$/i,
  files: ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', '.bunfig.toml'],
  setting: /^["']?(@[\w.-]+:)?(registry|npmRegistryServer)\b/,
};

const REGISTRIES: Record<Ecosystem, Registry> = {
  npm: NPM,
  yarn: NPM,
  python: {
    query: QUERIES.python,
    variables: /^(PIP|UV)_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX)$/,
    files: [
      '.config/pip/pip.conf',
      '.pip/pip.conf',
      'uv.toml',
      '.config/uv/uv.toml',
      '/etc/pip.conf',
      'pyproject.toml',
    ],
    setting: /^((extra[-_])?index[-_]url|url)\s*[=:]/,
  },
  cargo: {
    variables: /^CARGO_REGISTRIES_\w+_INDEX$/,
    files: ['.cargo/config.toml', '.cargo/config'],
    setting: /^(registry|index)\s*=/,
  },
  go: {
    query: QUERIES.go,
    variables: /^GOPROXY$/,
    files: ['.config/go/env', 'Library/Application Support/go/env'],
    setting: /^GOPROXY=/,
  },
};

/** Such a setting adds a registry beside the usual one. Any other takes its place. */
const ADDITIONAL = /^["']?@|extra|^(url|index)\s*=|^UV_INDEX=|^CARGO_REGISTRIES/i;
const LARGEST_FILE = 256 * 1024;

/** `given` holds the command's own variables and options, as `NAME=value`. */
export function registryHosts(
  ecosystem: Ecosystem,
  cwd: string,
  given: readonly string[],
  policy: Policy,
): string[] {
  const { env, layout } = policy;
  const { query, variables, files, setting } = REGISTRIES[ecosystem];
  const isRegistry = (pair: string): boolean =>
    variables.test(pair.split('=')[0] ?? '') ||
    /^(-i|--[\w-]*(registry|index|index-url))=/.test(pair);
  const pairs = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...given];

  const folders = [...foldersUpTo(layout.workspace, cwd), layout.userHome];
  const paths = [
    ...files.flatMap((file) =>
      file.startsWith('/') ? file : folders.map((one) => join(one, file)),
    ),
    env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig,
    env.PIP_CONFIG_FILE,
    env.CARGO_HOME && join(env.CARGO_HOME, 'config.toml'),
  ];
  const lines = [...new Set(paths)].flatMap(linesOf).filter((line) => setting.test(line));

  const settings = [...pairs.filter(isRegistry), ...lines].filter((one) => hostsIn(one).length > 0);
  const hosts = settings.flatMap(hostsIn);
  const usual = query ? defaultHosts(query, policy) : [];
  const isReplaced = settings.some((one) => !ADDITIONAL.test(one));
  return isReplaced && !hosts.some((host) => usual.includes(host)) ? hosts : [...usual, ...hosts];
}

export function hostsIn(text: string): string[] {
  return (text.match(/https?:\/\/[^\s"',|]+/g) ?? []).flatMap((url) => hostOf(url) ?? []);
}

export function foldersUpTo(root: string, cwd: string): string[] {
  const isLast = cwd === root || cwd === dirname(cwd);
  return isLast ? [cwd] : [cwd, ...foldersUpTo(root, dirname(cwd))];
}

function linesOf(path: string | undefined): string[] {
  if (!path) return [];
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST_FILE) return [];
    return readFileSync(path, 'utf8')
      .split('\n')
      .map((line) => line.trim());
  } catch {
    return [];
  }
}
