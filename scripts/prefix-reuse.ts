/**
 * Resumes one run several times against a real server, and prints the server's own count of the
 * tokens that it reused. Exits with 1 if it had to read an earlier request's tokens again.
 *
 *   node scripts/prefix-reuse.ts BASE_URL [FLAG OF waymark run...]
 */

import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Request } from '../src/core/xray.ts';

const COMMAND = resolve(import.meta.dirname, '..', 'bin', 'waymark.cjs');
const MODEL = 'compatible/measured';

const [baseUrl, ...flags] = process.argv.slice(2);
if (!baseUrl) throw new Error('Give the address of a server, as in http://127.0.0.1:8080/v1');

const scratch = mkdtempSync(join(tmpdir(), 'waymark-prefix-'));
const [home, folder] = [join(scratch, 'home'), join(scratch, 'work')];

function waymark(...args: string[]): string {
  const env = { PATH: process.env.PATH, HOME: scratch, WAYMARK_HOME: home };
  const options = { cwd: folder, env, encoding: 'utf8' } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], options);
  if (status === 1 || status === 2) throw new Error(stderr + stdout);
  return stdout;
}

/** One step at a time, so that each request comes from a new process. */
function step(what: string, ...args: string[]): { what: string; tokens: number; cached: number } {
  waymark(...args, '--max-steps', '1');
  const requests: Request[] = JSON.parse(waymark('context', 'last', '--json')).requests;
  const { tokens = 0, cached = 0 } = requests.at(-1) ?? {};
  return { what, tokens, cached };
}

try {
  mkdirSync(home);
  mkdirSync(folder);
  writeFileSync(join(home, 'config.yaml'), `models: { ${MODEL}: { maxOutput: 24 } }`);
  writeFileSync(join(folder, 'AGENTS.md'), 'Answer in one sentence.\n');
  const model = ['--model', MODEL, '--base-url', baseUrl, ...flags];

  const rows = [
    step('a new run', 'run', 'What is the capital of France?', ...model),
    step('a message', 'resume', 'last', 'And of Spain?'),
    step('--autonomy', 'resume', 'last', 'And of Italy?', '--autonomy', 'auto'),
    step('--check', 'resume', 'last', 'And of Peru?', '--check', 'exit 0'),
  ];
  writeFileSync(join(folder, 'AGENTS.md'), 'Answer in one word.\n');
  rows.push(step('AGENTS.md edited', 'resume', 'last', 'And of Japan?'));
  if (rows.some(({ cached }, at) => cached < (rows[at - 1]?.tokens ?? 0))) process.exitCode = 1;

  writeFileSync(join(folder, 'AGENTS.md'), 'Answer in one sentence.\n');
  console.table([...rows, step('another run', 'run', 'Name a river.', ...model)]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
