import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { isSupportedNode } from '../../src/hosts/launcher/version.ts';
import { ROOT } from '../support/needs.ts';

/** The PATH as the user has it, without what npm adds for this checkout. */
export const USERS_PATH = process.env.PATH.split(delimiter)
  .filter(
    (folder) => !folder.includes(join('node_modules', '.bin')) && !folder.endsWith('node-gyp-bin'),
  )
  .join(delimiter);

/** A Node of this machine that is too old to run Waymark itself, if it has one. */
export const OLD_NODE = USERS_PATH.split(delimiter)
  .map((folder) => join(folder, 'node'))
  .filter((node) => existsSync(node))
  .find((node) => {
    const version = execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' });
    return Number.parseInt(version, 10) >= 20 && !isSupportedNode(version.trim());
  });

/** Packing and starting rebuild dist/, which other tests are using, so they work on a copy. */
export function copySources(target) {
  const isSource = (path) =>
    path === ROOT || !/^(node_modules|dist|\.git|\.cache)$/.test(basename(path));
  cpSync(ROOT, target, { recursive: true, filter: isSource });
  return target;
}

/** A copy that borrows the installed packages. Its lock file is old, so it never installs anew. */
export function copyCheckout(target) {
  copySources(target);
  symlinkSync(join(ROOT, 'node_modules'), join(target, 'node_modules'), 'junction');
  utimesSync(join(target, 'package-lock.json'), 0, 0);
  return target;
}

/** Gives `{ child, done }`. `done` waits until all that holds the output has ended. */
export function launch(program, args, { input = '', ...options }) {
  const child = spawn(program, args, options);
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => undefined).end(input);
  const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const done = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
    ([[code], stdout, stderr]) => ({ code, stdout, stderr }),
  );
  return { child, done };
}

/** Gives its output, and fails with its complaint. */
export async function succeed(program, args, options) {
  const { code, stdout, stderr } = await launch(program, args, options).done;
  if (code !== 0)
    throw new Error(`${program} ${args.join(' ')} exited ${code}:\n${stdout}${stderr}`);
  return stdout;
}

export function lastJson(output) {
  return JSON.parse(output.trim().split('\n').at(-1));
}

/** Points discovery at a closed port, so that no test meets a model server of the developer's. */
export async function noServers() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  await once(server.close(), 'close');
  return { OLLAMA_HOST: host, LLAMA_CPP_HOST: host };
}
