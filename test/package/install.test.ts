/** These use the npm registry, for ripgrep, the build's tools and the private Node. */

import { cpSync, existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { FIX_LOGIN } from '../../scripts/demo-script.ts';
import { downloadEnv } from '../../scripts/download-env.ts';
import { lacksProgram } from '../support/needs.ts';
import { writeFiles } from '../support/scratch.ts';
import { call, world } from '../support/world.ts';
import { copyCheckout, copySources, lastJson, OLD_NODE, succeed, USERS_PATH } from './support.ts';

const SLOW = { timeout: 600_000 };
const SEARCH = call('run_code', { code: "return tools.grep({ pattern: 'function logIn' })" });
const SCRIPT = FIX_LOGIN.toSpliced(1, 0, SEARCH);

/** A user with nothing of the checkout's on the PATH, and an older Node where the machine has one. */
async function newcomer() {
  const PATH = [dirname(OLD_NODE ?? process.execPath), USERS_PATH].join(delimiter);
  return world({ script: SCRIPT, env: { ...downloadEnv(), PATH } });
}

/** Runs the example that the package itself ships. */
async function expectMainJob(user, { command, installed }) {
  const { folder: cwd, env, modelFlags, requests, home } = user;
  cpSync(join(installed, 'examples', 'fix-login'), cwd, { recursive: true });
  const output = await succeed(command, ['run', '--task', 'task.yaml', ...modelFlags, '--json'], {
    cwd,
    env,
  });

  expect(lastJson(output)).toMatchObject({ status: 'verified', evidence: [{ heldBefore: false }] });
  expect(requests[2].last).toContain('export function logIn');
  expect(existsSync(join(home, '.waymark', 'runtime'))).toBe(OLD_NODE !== undefined);
}

test('a tarball from npm pack, installed globally, runs the main job', SLOW, async () => {
  const user = await newcomer();
  const { base, env } = user;
  const checkout = copyCheckout(join(base, 'checkout'));
  await succeed('npm', ['pack', '--pack-destination', base], { cwd: checkout, env });
  const tarball = readdirSync(base).find((name) => name.endsWith('.tgz'));
  const prefix = join(base, 'global');
  await succeed('npm', ['install', '--global', '--prefix', prefix, `./${tarball}`], {
    cwd: base,
    env,
  });

  const installed = join(prefix, 'lib', 'node_modules', 'waymark');
  expect(readdirSync(installed)).toEqual(expect.arrayContaining(['LICENSE', 'docs']));
  expect(readdirSync(installed)).not.toContain('src');
  await expectMainJob(user, { command: join(prefix, 'bin', 'waymark'), installed });
});

test.skipIf(lacksProgram('git'))(
  'a git URL, installed in a project, runs the main job',
  SLOW,
  async () => {
    const user = await newcomer();
    const { base, env } = user;
    const repository = copySources(join(base, 'repository'));
    const git = (...args) => succeed('git', args, { cwd: repository, env });
    await git('init');
    await git('add', '.');
    await git(
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '-m',
      'Sources',
    );

    const cwd = join(base, 'project');
    writeFiles(cwd, { 'package.json': '{}' });
    await succeed('npm', ['install', `git+${pathToFileURL(repository).href}`], { cwd, env });

    await expectMainJob(user, {
      command: join(cwd, 'node_modules', '.bin', 'waymark'),
      installed: join(cwd, 'node_modules', 'waymark'),
    });
    const library = "require('waymark').run({}).catch((error) => console.log(error.message))";
    expect(await succeed('node', ['-e', library], { cwd, env })).toContain('There is no task');
  },
);
