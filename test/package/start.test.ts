import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { FIX_LOGIN } from '../../scripts/demo-script.ts';
import { lacksProgram } from '../support/needs.ts';
import { writeFiles } from '../support/scratch.ts';
import { bash, MODELS, world } from '../support/world.ts';
import { copyCheckout, lastJson, launch, noServers, OLD_NODE, USERS_PATH } from './support.ts';

const CHECKOUT = copyCheckout(mkdtempSync(join(tmpdir(), 'waymark-test-')));
afterAll(() => rmSync(CHECKOUT, { recursive: true }));

const PATH = [dirname(OLD_NODE ?? process.execPath), USERS_PATH].join(delimiter);

async function user(script) {
  const place = await world({ script, env: { ...(await noServers()), PATH } });
  const env = { ...place.env, TMPDIR: place.base, npm_config_update_notifier: 'false' };
  const npmStart = (args = [], options = {}) =>
    launch('npm', ['--prefix', CHECKOUT, 'start', '--silent', '--', ...args], {
      cwd: place.folder,
      env,
      ...options,
    });
  return { ...place, env, npmStart };
}

test('with no model, it builds, says that it plays a script, and fixes a copy', async () => {
  const { code, stdout, stderr } = await (await user()).npmStart().done;

  expect(stderr).toMatch(/No model is available.*SCRIPTED.*Not done/s);
  expect(stdout).toContain('npm test: failed before, passes now');
  expect(code).toBe(0);
  const source = (folder) => readFileSync(join(folder, 'src', 'accounts.js'), 'utf8');
  expect(source(/scratch copy: (.*)/.exec(stderr)[1])).toContain('get(normalize(email))');
  expect(source(join(CHECKOUT, 'examples', 'fix-login'))).toContain('get(email)');
});

test("with a model in the user's config, it uses that", async () => {
  const { npmStart, home, server, requests } = await user(FIX_LOGIN);
  writeFiles(home, { '.waymark/config.yaml': `model: ${MODELS.chat}\nbaseUrl: ${server.url}\n` });
  const { code, stderr } = await npmStart().done;

  expect(code).toBe(0);
  expect(stderr).not.toContain('SCRIPTED');
  expect(requests).toHaveLength(FIX_LOGIN.length);
});

test.skipIf(process.platform !== 'linux' || lacksProgram('script')).each([
  ['is declined', 'n\n', 'install local'],
  ['fails', 'y\n', 'Could not download'],
])(
  'in a terminal it offers the download, and plays the script if that %s',
  async (_, input, reason) => {
    const { env, server } = await user();
    const options = { cwd: CHECKOUT, env: { ...env, HF_ENDPOINT: server.url }, input };
    const { code, stdout } = await launch('script', ['-qec', 'npm start', '/dev/null'], options)
      .done;

    expect(stdout).toMatch(new RegExp(`2.5 GB.*y/N.*${reason}.*SCRIPTED.*verified`, 's'));
    expect(code).toBe(0);
  },
);

test("with arguments, the command gets the caller's folder, input and PATH", async () => {
  const { npmStart, modelFlags, requests, read } = await user([
    bash('echo "$PATH" > path; env > variables'),
    'Done.',
  ]);
  const args = [
    'run',
    'Say "$HOME" & go',
    ...modelFlags,
    '--json',
    '--stdin',
    '--require-verified',
  ];
  const { code, stdout } = await npmStart(args, { input: 'piped words' }).done;

  expect([code, lastJson(stdout).status]).toEqual([4, 'answered']);
  expect(requests[0].last).toMatch(/Say "\$HOME" & go.*piped words/s);
  expect(read('path').trim()).toBe(PATH);
  expect(read('variables')).not.toContain(CHECKOUT);
});

test.each([
  ['SIGTERM to npm', (child) => child.kill('SIGTERM')],
  ['Ctrl-C', (child) => process.kill(-child.pid, 'SIGINT')],
])('%s cancels the run', async (_, interrupt) => {
  const { npmStart, modelFlags, has } = await user([bash('touch begun; sleep 300')]);
  const { child, done } = npmStart(['run', 'Wait', ...modelFlags, '--json'], { detached: true });
  await vi.waitUntil(() => has('begun'), 30_000);
  interrupt(child);
  expect(lastJson((await done).stdout).status).toBe('cancelled');
});
