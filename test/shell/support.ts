import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openShell } from '../../src/adapters/shell/index.ts';
import { findSecrets } from '../../src/machinery/secrets.ts';
import { scratch } from '../support/scratch.ts';

/** A real shell in a scratch folder, closed when the test ends. */
export function world({ env: extra = {}, granted = [], files = {}, ...options } = {}) {
  const cwd = scratch(files);
  const outputs = join(cwd, 'state', 'outputs');
  const env = { PATH: process.env.PATH, HOME: cwd, ...extra };
  const shell = openShell({ outputs, env, granted, secrets: findSecrets(env), ...options });
  onTestFinished(() => shell.close());
  const signal = new AbortController().signal;
  const run = (script, more = {}) => shell.run({ script, cwd, timeout: 30_000, signal, ...more });
  return { cwd, outputs, shell, run };
}

/** A zombie, which only waits for its parent to collect it, counts as dead. */
export function isAlive(pid) {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)]);
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout.toString());
}

const child = `sh -c 'echo $$ >> pids; exec sleep 60'`;

/** Ways for a process to get away from its shell. Each adds its pid to the file `pids`. */
export const ESCAPES = [
  `${child} &`,
  `(trap '' TERM HUP; ${child}) &`,
  `(nohup ${child} >/dev/null 2>&1 &)`,
  `(setsid ${child} >/dev/null 2>&1 &)`,
  `env -i setsid ${child} &`,
  `(set -m; env -i ${child} &)`,
];

export const ESCAPE_ALL = `: > pids
${ESCAPES.join('\n')}
until [ $(wc -l < pids) -ge ${ESCAPES.length} ]; do sleep 0.02; done
echo $$ >> pids
echo ready`;
