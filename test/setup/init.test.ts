import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { world, write } from '../support/world.ts';

const PROJECT = { 'package.json': '{"scripts":{"test":"test -f a.txt","lint":"false"}}' };
const CHANGE = [write('a.txt', 'a'), 'Done.'];
const CONFIG = '.agents/waymark.yaml';

test('the next run is verified by the detected test, and nothing else becomes trusted', async () => {
  const w = await world({ files: { ...PROJECT, '.mcp.json': '{}' }, script: CHANGE });
  const { result } = await w.waymark('init', '--json');
  expect(result).toMatchObject({ written: ['AGENTS.md', CONFIG], checks: ['npm test'] });

  const run = await w.run('Write a.txt');
  expect([run.result.status, run.stderr]).toEqual(['verified', '']);
  expect(w.requests[0].raw).toContain('To lint: `npm run lint`');

  w.put({ [CONFIG]: `${w.read(CONFIG)}notify: touch told\n` });
  const doctor = await w.waymark('doctor', '--model', 'nowhere', '--json');
  expect(doctor.result.checks[0].text).toContain('not trusted. Left out of its config: notify.');
});

test.each([
  ['a changed check', (w) => w.put({ [CONFIG]: 'checks: [npm test && true]' })],
  ['revoking', (w) => w.waymark('trust', '--revoke')],
])('after %s the check waits for approval', async (_name, change) => {
  const w = await world({ files: PROJECT, script: CHANGE });
  await w.waymark('init');
  await change(w);
  expect((await w.run('Write a.txt')).result.status).toBe('waiting');
});

test('a config that was there stays untrusted', async () => {
  const w = await world({ files: { ...PROJECT, [CONFIG]: 'checks: [npm test]' }, script: CHANGE });
  await w.waymark('init');
  expect((await w.run('Write a.txt')).result.status).toBe('waiting');
});

test.each([
  ['AGENTS.md', CONFIG],
  ['Agents.MD', '.agents/Waymark.yml'],
  ['claude.md', '.agents/waymark.yml'],
  ['.claude/CLAUDE.md', CONFIG],
])('%s and %s are kept, and get no rivals', async (...names) => {
  const w = await world({ files: Object.fromEntries(names.map((name) => [name, '# mine'])) });
  expect((await w.waymark('init', '--json')).result).toMatchObject({ written: [], kept: names });
  expect(names.map(w.read)).toEqual(['# mine', '# mine']);
});

test('an empty folder gets a config that a run accepts', async () => {
  const w = await world({ script: ['Hello.'] });
  expect((await w.waymark('init')).stdout).toContain('no test, lint or build command');
  expect(await w.run('Hi')).toMatchObject({ code: 0, stderr: '' });
});

test('a file in the place of the folder is named', async () => {
  const w = await world({ files: { '.agents': 'mine' } });
  const { code, stderr } = await w.waymark('init');
  expect([code, w.read('.agents')]).toEqual([2, 'mine']);
  expect(stderr).toContain('.agents is a folder');
});

test.skipIf(lacksProgram('make'))(
  'from a subfolder, the check runs at the root, unasked',
  async () => {
    const files = { Makefile: 'test:\n\ttest -f src/a.txt\n', 'src/b.txt': 'b' };
    const w = await world({ files, script: CHANGE });
    execFileSync('git', ['init', '-q'], { cwd: w.folder });
    await w.waymark('init');
    const args = ['run', 'Write a.txt', '--json', ...w.modelFlags];
    const { result, stderr } = await w.start(args, { cwd: join(w.folder, 'src') }).done;
    expect([result.status, stderr]).toEqual(['verified', '']);
  },
);

test('a package.json that is damaged is named, and nothing is written', async () => {
  const w = await world({ files: { 'package.json': '{"scripts": {"test": "x",}}' } });
  const { code, stderr } = await w.waymark('init');
  expect([code, existsSync(join(w.folder, CONFIG))]).toEqual([2, false]);
  expect(stderr).toContain('package.json');
});

test.each([
  ['jest --watch', []],
  ['jest --watchAll --ci', []],
  ['jest --watchAll=false', ['npm test']],
])('the test script "%s" gives the checks %j', async (script, checks) => {
  const w = await world({
    files: { 'package.json': JSON.stringify({ scripts: { test: script } }) },
  });
  expect((await w.waymark('init', '--json')).result.checks).toEqual(checks);
});
