/** Asks a package manager where it downloads from when nothing is configured. */

import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { delimiter, isAbsolute, parse } from 'node:path';
import { isInside } from '../../machinery/paths.ts';
import { hostOf } from './addresses.ts';
import type { Policy } from './policy.ts';

const PIP_HOSTS =
  'from pip._internal.models.index import PyPI; print(PyPI.netloc, PyPI.file_storage_domain)';

/** Each prints addresses or hosts, and needs no network or cache. Cargo has no such command. */
export const QUERIES = {
  npm: ['npm', 'config', 'get', 'registry', `--userconfig=${devNull}`, `--cache=${devNull}`],
  python: ['python3', '-I', '-c', PIP_HOSTS],
  go: ['go', 'env', 'GOPROXY', 'GOSUMDB'],
} as const;

export type Query = (typeof QUERIES)[keyof typeof QUERIES];

const answers = new WeakMap<Policy, Map<Query, string[]>>();

/** Empty where the program is missing or doesn't say. */
export function defaultHosts(query: Query, policy: Policy): string[] {
  const known = answers.get(policy) ?? new Map<Query, string[]>();
  const hosts = known.get(query) ?? hostsAmong(ask(query, policy));
  answers.set(policy, known.set(query, hosts));
  return hosts;
}

/** It runs outside the sandbox, so no program or setting of the workspace may take part. */
function ask([program, ...args]: Query, { env, layout }: Policy): string {
  const folders = (env.PATH ?? '').split(delimiter);
  const PATH = folders
    .filter((one) => isAbsolute(one) && !isInside(layout.workspace, one))
    .join(delimiter);
  if (PATH === '') return '';
  const { stdout, status } = spawnSync(program, args, {
    cwd: parse(layout.workspace).root,
    env: {
      PATH,
      HOME: layout.userHome,
      npm_config_update_notifier: 'false',
      GOENV: 'off',
      GOTOOLCHAIN: 'local',
    },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    shell: process.platform === 'win32' && program === 'npm',
    timeout: 5000,
  });
  return status === 0 ? stdout : '';
}

function hostsAmong(text: string): string[] {
  const words = text.split(/[\s,|]+/).filter((word) => word.includes('.'));
  return words.flatMap((word) => hostOf(word.includes('://') ? word : `https://${word}`) ?? []);
}
