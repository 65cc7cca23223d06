/** Runs examples/fix-login on a scratch copy, with the user's model or else a scripted one. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { findModel, installLocal } from '../src/compose.ts';
import { messageOf } from '../src/core/errors.ts';
import { Console } from '../src/hosts/cli/console.ts';
import { harmless, tell } from '../src/hosts/cli/output.ts';
import { surroundingsOf } from '../src/operations/caller.ts';
import { readUserConfig } from '../src/settings/read.ts';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import { FIX_LOGIN } from './demo-script.ts';

const ROOT = resolve(import.meta.dirname, '..');

/** The model that the command will choose, or none if it is the built-in one and can't be had. */
async function availableModel(): Promise<string | undefined> {
  const console = new Console();
  const surroundings = surroundingsOf(console);
  const config = await readUserConfig(surroundings.home, console.cwd);
  if (config.model) return config.model;

  const { model } = await findModel(surroundings);
  if (!model.startsWith('local/')) return model;
  try {
    await installLocal(surroundings, model).finally(() => console.close());
    return model;
  } catch (error) {
    const reason = messageOf(error).replace('`waymark ', '`npm start -- ');
    tell(`No model is available: ${harmless(reason)}`);
    return undefined;
  }
}

async function runTask(cwd: string, flags: readonly string[] = []): Promise<number> {
  const args = [join(ROOT, 'bin', 'waymark.cjs'), 'run', '--task', 'task.yaml', ...flags];
  const input = process.stdin.isTTY ? 'inherit' : 'ignore';
  const child = spawn(process.execPath, args, { cwd, stdio: [input, 'inherit', 'inherit'] });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.platform === 'win32' || child.kill(signal));
  }
  const [code] = await once(child, 'exit');
  return code ?? 1;
}

async function playScript(cwd: string): Promise<number> {
  tell('Playing a SCRIPTED model instead: its replies are fixed, and the first is a false claim.');
  tell('The tools, the tests and the verdict are real.\n');
  const server = await scriptedServer(FIX_LOGIN);
  const flags = ['--model', 'compatible/scripted', '--base-url', server.url];
  return runTask(cwd, flags).finally(() => server.close());
}

async function demonstrate(): Promise<number> {
  const model = await availableModel();
  const copy = mkdtempSync(join(tmpdir(), 'waymark-fix-login-'));
  cpSync(join(ROOT, 'examples', 'fix-login'), copy, { recursive: true });
  tell(`\nRunning examples/fix-login on a scratch copy: ${copy}`);
  if (!model) return playScript(copy);
  tell(`The model is ${harmless(model)}.\n`);
  return runTask(copy);
}

try {
  process.exitCode = await demonstrate();
} catch (error) {
  tell(`error: ${harmless(messageOf(error))}`);
  process.exitCode = 2;
}
