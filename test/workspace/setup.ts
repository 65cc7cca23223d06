import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openWorkspace } from '../../src/adapters/workspace/index.ts';
import { scratch } from '../support/scratch.ts';

export function open(options) {
  const workspace = openWorkspace(options);
  onTestFinished(() => workspace.close());
  return workspace;
}

/** A workspace on a new folder with the given files. */
export function project(files = {}, options = {}) {
  const [root, home] = [scratch(files), scratch()];
  const workspace = open({ root, home, ...options });
  const at = (path) => join(root, path);
  return { root, home, workspace, at, store: join(home, 'snapshots/store.db') };
}

export async function tracked(workspace, previous?) {
  const paths: string[] = [...(await workspace.list(await workspace.snapshot(previous))).keys()];
  return paths.sort();
}

export async function changed(workspace, from, to) {
  return (await workspace.diff(from, to)).map(({ path }) => path);
}

/** Removals go first, since a file may stand where a folder has to come back. */
export async function undo(workspace, from, to) {
  const changes = await workspace.diff(from, to);
  for (const { path, before } of changes) if (!before) await workspace.restore(path, undefined);
  for (const { path, before } of changes) if (before) await workspace.restore(path, before);
}

/** Waits until files are old enough for their times to be trusted. */
export const settle = () => new Promise((resolve) => setTimeout(resolve, 70));

export function git(cwd, ...words) {
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', words, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

/** Runs `writer.ts` in a process of its own, after a line of shell if one is given. */
export function startWriter(settings, prelude?) {
  const command = [
    process.execPath,
    join(import.meta.dirname, 'writer.ts'),
    JSON.stringify(settings),
  ];
  const [program, ...words] = prelude
    ? ['sh', '-c', `${prelude}; exec "$@"`, 'sh', ...command]
    : command;
  const child = spawn(program, words, { env: { PATH: process.env.PATH } });
  onTestFinished(() => void child.kill('SIGKILL'));
  let [output, errors] = ['', ''];
  child.stdout.on('data', (data) => (output += data));
  child.stderr.on('data', (data) => (errors += data));
  const started = new Promise((resolve) => child.stdout.once('data', resolve));
  const ended = new Promise((resolve) =>
    child.on('close', (code) => resolve({ code, errors, trees: output.split('\n').slice(0, -1) })),
  );
  return { child, started, ended };
}
