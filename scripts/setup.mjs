/**
 * Installs and builds, where either is out of date. It runs before anything is installed, on any
 * Node from 20, and writes to stderr only, so that stdout stays the command's own.
 */

import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
const WINDOWS = process.platform === 'win32';
export const NODE = join(ROOT, 'node_modules', 'node', 'bin', WINDOWS ? 'node.exe' : 'node');

/** The newest change to a file, or to anything in a folder. Zero where it is missing. */
function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => changedAt(join(path, name))));
}

function isOlder(product, sources) {
  return sources.some((source) => changedAt(join(ROOT, product)) < changedAt(join(ROOT, source)));
}

function run(program, args, shell = false) {
  const { status } = spawnSync(program, args, { cwd: ROOT, shell, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// npm may write the lock file a moment after its record of what it installed.
const installedAt = changedAt(join(ROOT, 'node_modules', '.package-lock.json')) + 2000;
if (!existsSync(NODE) || installedAt < changedAt(join(ROOT, 'package-lock.json'))) {
  process.stderr.write('Installing the dependencies, with Node 24 among them.\n');
  // On an older Node, npm would warn of each tool that needs the Node it is about to install.
  const quiet = ['--loglevel=error', '--no-audit', '--no-fund'];
  run('npm', ['ci', '--include=dev', '--ignore-scripts=false', ...quiet], WINDOWS);
}
if (process.argv.includes('--build') || isOlder('dist', ['src', 'scripts', 'package-lock.json'])) {
  run(NODE, ['scripts/build.ts']);
}
