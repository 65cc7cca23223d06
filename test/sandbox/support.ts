import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openSandbox } from '../../src/adapters/sandbox/index.ts';
import { findSecrets } from '../../src/machinery/secrets.ts';
import { lacksProgram } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';

export const noSandbox = process.platform !== 'linux' || lacksProgram('bwrap');

/** A real sandbox around `work`, beside a user's `home`. Paths start from the folder above both. */
export function box({
  files = {},
  base = scratch(files),
  env: extra = {},
  boundaries = {},
  workspace = 'work',
  home = 'home/.waymark',
  ...options
} = {}) {
  const at = (path) => join(base, path);
  const cwd = at(workspace);
  const outputs = join(at(home), 'outputs', 'run');
  for (const folder of [cwd, at('home'), at(home)]) mkdirSync(folder, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: at('home'), ...extra };
  const notices = [];
  const shell = openSandbox({
    shell: { outputs, env, granted: [], secrets: findSecrets(env) },
    layout: { workspace: cwd, cwd, home: at(home), userHome: at('home'), outputs },
    enabled: true,
    hidden: [],
    readOnly: [],
    notice: (text) => notices.push(text),
    ...options,
  });
  onTestFinished(() => shell.close());
  const confine = (more) =>
    shell.confine({ protect: [], network: [], services: [], env: [], ...more });
  confine(boundaries);
  const signal = new AbortController().signal;
  const run = (script, more = {}) => shell.run({ script, cwd, timeout: 60_000, signal, ...more });
  const say = async (script, more) => (await run(script, more)).output;
  return { base, at, cwd, outputs, shell, notices, confine, run, say };
}

/** A server outside the sandbox, on a loopback port or at a socket's path. */
export async function serve(handler = (_, response) => response.end('hello\n'), path = '') {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(path || { host: '127.0.0.1', port: 0 }, resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { server, port: server.address().port };
}
