import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { addPack, listPacks, removePacks, updatePacks } from '../../src/operations/packs/index.ts';
import { writeFiles } from '../support/scratch.ts';

export const MANIFEST = '.claude-plugin/plugin.json';
export const LOCK = '.agents/packs.lock.json';

export const skill = (name, body) =>
  `---\nname: ${name}\ndescription: About ${name}.\n---\n${body}\n`;

/** A pack whose one command shows whether its code runs. */
export const KIT = {
  [MANIFEST]: '{"name": "kit", "version": "1.0.0"}',
  'skills/greet/SKILL.md': skill('greet', 'Say hello.'),
  'commands/stamp.md': 'Stamp: !`sh ${CLAUDE_PLUGIN_ROOT}/scripts/stamp.sh`',
  'scripts/stamp.sh': 'echo stamped-$((20 + 1))',
};

/** A folder beside the workspace. */
export function folderWith(w, name, files) {
  writeFiles(join(w.base, name), files);
  return join(w.base, name);
}

export function git(cwd, ...args) {
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...author, ...args], { cwd, env, encoding: 'utf8' }).trim();
}

/** Commits the files to a repository beside the workspace, which is made if need be. */
export function commit(w, name, files) {
  const folder = folderWith(w, name, files);
  if (!existsSync(join(folder, '.git'))) git(folder, 'init', '-q', '-b', 'main');
  git(folder, 'add', '--all');
  git(folder, 'commit', '-qm', 'Change');
  return { folder, url: `file://${folder}`, hash: git(folder, 'rev-parse', 'HEAD') };
}

/** Serves `pages`, by path, on loopback. */
export async function serve(pages) {
  const server = createServer(({ url }, response) => {
    const page = pages[decodeURIComponent(url)];
    response.writeHead(page ? 200 : 404).end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const packs = (w, ...args) => w.waymark('packs', ...args);

/** These call what the command calls, with consent given, and spare a process each. */
async function direct(w, scope, work) {
  const changes = [];
  const onChange = (change) => changes.push(change);
  await work({ caller: callerIn(w), scope, approve: async () => {}, onChange });
  return changes[0];
}
const callerIn = (w) => ({ cwd: w.folder, env: w.env });
export const add = (w, source, { scope, name } = {}) =>
  direct(w, scope, (request) => addPack(source, name, request));
export const update = (w) => direct(w, undefined, (request) => updatePacks([], request));
export const remove = (w, name) => direct(w, undefined, (request) => removePacks([name], request));
export const listed = (w) => listPacks(callerIn(w));

export const sent = (w) => JSON.stringify(w.requests.at(-1));
export const lockOf = (w) => JSON.parse(w.read(LOCK)).packs;
export const answers = (count) => Array.from({ length: count }, () => ({ text: 'Done.' }));
