import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { call, world } from '../support/world.ts';
import {
  add,
  answers,
  commit,
  folderWith,
  git,
  KIT,
  LOCK,
  listed,
  lockOf,
  MANIFEST,
  packs,
  sent,
  serve,
  skill,
  update,
} from './support.ts';

const INDEX = '.claude-plugin/marketplace.json';
const command = (text) => ({ 'commands/say.md': text });

/** A stand-in for a registry, with one package whose scripts would leave a mark. */
async function registry(w) {
  const mark = join(w.base, 'script-ran');
  const scripts = Object.fromEntries(
    ['prepare', 'prepack', 'postinstall'].map((name) => [name, `touch ${mark}`]),
  );
  const about = { name: '@team/kit', version: '1.2.0', scripts };
  const scripted = folderWith(w, 'scripted', {
    'package/commands/say.md': 'From npm.',
    'package/package.json': JSON.stringify(about),
  });
  const pages = { '/kit.tgz': execFileSync('tar', ['cz', 'package'], { cwd: scripted }) };
  const url = await serve(pages);
  const versions = { '1.2.0': { ...about, dist: { tarball: `${url}/kit.tgz` } } };
  pages['/@team/kit'] = JSON.stringify({
    name: about.name,
    'dist-tags': { latest: '1.2.0' },
    versions,
  });
  return { url, mark };
}

test("a git pack is pinned, and a colleague's checkout gets the same after the branch has moved", async () => {
  const w = await world();
  const first = commit(w, 'repo', { 'packs/kit/commands/say.md': 'One.', 'other.txt': '' });
  await add(w, `${first.url}#main:packs/kit`);
  expect(lockOf(w).kit).toMatchObject({
    pin: { commit: first.hash },
    files: { 'commands/say.md': expect.stringMatching(/^[\da-f]{64}$/) },
  });
  commit(w, 'repo', { 'packs/kit/commands/say.md': 'Two.' });

  const colleague = await world({ files: { [LOCK]: w.read(LOCK) }, script: answers(1) });
  expect((await colleague.run('Go')).stderr).toContain('not installed: kit');
  expect((await packs(colleague, '--json')).result.packs).toMatchObject([{ state: 'missing' }]);
  expect((await packs(colleague, 'add')).code).toBe(2);
  await packs(colleague, 'add', '--yes');
  expect(colleague.read('.agents/packs/kit/commands/say.md')).toBe('One.');
  expect(colleague.read(LOCK)).toBe(w.read(LOCK));

  await update(w);
  colleague.put({ [LOCK]: w.read(LOCK) });
  expect(listed(colleague)).toMatchObject([{ state: 'behind', edited: [] }]);
  await packs(colleague, 'add');
  expect(colleague.read('.agents/packs/kit/commands/say.md')).toBe('Two.');

  await add(w, `${first.url}#${first.hash.slice(0, 8)}:packs/kit`);
  expect(w.read('.agents/packs/kit/commands/say.md')).toBe('One.');
});

test('a source that no longer matches the lock file is refused, and so is a newer lock file', async () => {
  const w = await world();
  await add(w, folderWith(w, 'kit', KIT));
  folderWith(w, 'kit', { 'scripts/stamp.sh': 'echo other' });
  const colleague = await world({ files: { [LOCK]: w.read(LOCK) } });
  expect((await packs(colleague, 'add', '--yes')).stderr).toContain(
    'no longer matches the lock file: scripts/stamp.sh',
  );
  expect(colleague.has('.agents/packs')).toBe(false);

  w.put({ [LOCK]: '{"version": 2}' });
  expect((await packs(w, 'remove', 'kit')).stderr).toContain('Upgrade Waymark');
  expect(w.read(LOCK)).toBe('{"version": 2}');
});

test("an npm package installs from a registry or a tarball, and its scripts don't run", async () => {
  const w = await world();
  const { url, mark } = await registry(w);
  const about = '{"name": "@team/kit", "version": "1.2.0"}';
  const cwd = folderWith(w, 'package', { ...command('From npm.'), 'package.json': about });
  execFileSync('npm', ['pack', '--no-update-notifier'], { cwd, env: w.env, stdio: 'pipe' });
  const packed = join(cwd, 'team-kit-1.2.0.tgz');
  const env = { npm_config_registry: url };
  const { stderr, code } = await w.start(['packs', 'add', 'npm:@team/kit@^1', '--yes'], { env })
    .done;
  expect(code, stderr).toBe(0);
  await packs(w, 'add', packed, '--name', 'packed', '--yes');

  expect(lockOf(w).kit).toMatchObject({ source: { version: '^1' }, pin: { version: '1.2.0' } });
  for (const name of ['kit', 'packed'])
    expect(w.read(`.agents/packs/${name}/commands/say.md`)).toBe('From npm.');
  expect(existsSync(mark)).toBe(false);
});

test.each(['zip', 'tgz'])("a repository's %s keeps its programs and its links", async (kind) => {
  const w = await world();
  const folder = folderWith(w, 'repo', { ...command('Hi.'), 'hook.cmd': 'true' });
  chmodSync(join(folder, 'hook.cmd'), 0o755);
  symlinkSync('say.md', join(folder, 'commands/alias.md'));
  symlinkSync('commands', join(folder, 'more'));
  git(commit(w, 'repo', {}).folder, 'archive', '--prefix=top/', '-o', `../kit.${kind}`, 'HEAD');
  const { path } = await add(w, `../kit.${kind}`);

  expect(w.read('.agents/packs/kit/more/alias.md')).toBe('Hi.');
  const isProgram = (name) => (statSync(join(path, name)).mode & 0o100) !== 0;
  expect(['hook.cmd', 'commands/say.md'].map(isProgram)).toEqual([true, false]);
});

test('a marketplace names packs by each kind of source', async () => {
  const w = await world();
  const repo = commit(w, 'hub/team/kit.git', {
    ...command('From git.'),
    'sub/commands/say.md': 'From a subfolder.',
  });
  git(repo.folder, 'tag', 'v1');
  commit(w, 'hub/team/kit.git', command('Too new.'));
  writeFiles(w.home, {
    '.gitconfig': `[url "file://${w.base}/hub/"]\ninsteadOf = https://github.com/`,
  });
  const site = await serve({
    '/a.zip': zipSync({ 'top/commands/say.md': Buffer.from('From a zip.') }),
  });
  const made = folderWith(w, 'made', command('From a command.'));
  const sources = {
    near: ['./plugins/near', 'From nearby.'],
    hub: [{ source: 'github', repo: 'team/kit', ref: 'v1' }, 'From git.'],
    url: [{ source: 'url', url: repo.url, ref: 'main', sha: repo.hash }, 'From git.'],
    sub: [{ source: 'git-subdir', url: repo.url, path: 'sub' }, 'From a subfolder.'],
    npm: [{ source: 'npm', package: '@team/kit', registry: (await registry(w)).url }, 'From npm.'],
    zip: [{ source: 'archive', url: `${site}/a.zip` }, 'From a zip.'],
    made: [{ source: 'command', command: `touch ran; echo ${made}` }, 'From a command.'],
  };
  const plugins = Object.entries(sources).map(([name, [source]]) => ({ name, source }));
  const market = commit(w, 'market', {
    [INDEX]: JSON.stringify({ plugins }),
    'plugins/near/commands/say.md': 'From nearby.',
  });
  writeFiles(w.home, { '.waymark/config.yaml': `marketplaces: { team: "${market.url}" }` });

  expect((await packs(w, 'add', 'made@team')).stderr).toContain('Run it? Not without your consent');
  expect(w.has('ran')).toBe(false);
  for (const [name, [, text]] of Object.entries(sources)) {
    await add(w, `${name}@${market.url}`);
    expect(w.read(`.agents/packs/${name}/commands/say.md`)).toBe(text);
  }
  expect(lockOf(w).near.pin).toMatchObject({ commit: market.hash, path: 'plugins/near' });
  await expect(add(w, `naer@${market.folder}`)).rejects.toThrow('Did you mean "near"?');
  await expect(add(w, market.folder)).rejects.toThrow('is a marketplace');
});

test("a Claude Code plugin's own paths count, and its AGENTS.md doesn't", async () => {
  const w = await world({
    script: [call('read', { path: '.agents/packs/cc/x/go.md' }), ...answers(1)],
  });
  const manifest = {
    name: 'cc',
    skills: './more/one',
    commands: ['./x/go.md'],
    agents: ['./x/scout.md'],
  };
  const source = folderWith(w, 'plugin', {
    [MANIFEST]: `\ufeff${JSON.stringify(manifest)}`,
    'AGENTS.md': 'For contributors.',
    'skills/usual/SKILL.md': skill('usual', 'Usual.'),
    'more/one/SKILL.md': skill('one', 'One.'),
    'commands/replaced.md': 'No.',
    'x/go.md': 'Read ${CLAUDE_PLUGIN_ROOT}/x.\n```!\necho "$ARGUMENTS"-ran\n```',
    'x/scout.md': '---\ndescription: Scouts.\n---\nScout.',
  });
  symlinkSync('x/scout.md', join(source, 'linked.md'));
  await add(w, source);
  const { skills, commands, problems } = (await w.waymark('skills', '--json')).result;
  const packed = [...skills, ...commands]
    .map(({ name }) => name)
    .filter((name) => name.includes(':'));
  expect([packed, problems]).toEqual([['cc:usual', 'cc:one', 'cc:go'], []]);

  await w.run('/cc:go far');
  for (const text of [`Read ${w.folder}/.agents/packs/cc/x.`, 'far-ran', 'cc:scout'])
    expect(sent(w)).toContain(text);
  expect(sent(w)).not.toContain('For contributors');
});

test('what `create` bundles installs elsewhere, and holds no config, task or secret', async () => {
  const bundled = [
    'agents/a.md',
    'commands/c.md',
    'evals/s/c/task.yaml',
    'plugins/p.mjs',
    'prompts/system.md',
    'tools/t.yaml',
  ];
  const w = await world({
    files: {
      ...Object.fromEntries(bundled.map((path) => [`.agents/${path}`, '# Text'])),
      'AGENTS.md': 'Amounts are in euros.',
      '.claude/skills/s/SKILL.md': skill('s', 'S.'),
      '.env': 'LEDGER_TOKEN=a8f3k2m9x7q1w5e4',
      '.agents/tools/.env': 'A=1',
      '.agents/tools/key.pem': 'x',
      '.agents/tools/leak.yaml': 'token: a8f3k2m9x7q1w5e4',
      '.agents/tasks/t/plan.md': 'Plan.',
      '.agents/waymark.yaml': 'autonomy: step',
    },
  });
  const { result } = await packs(w, 'create', '../books', '--json');
  expect(result.files).toEqual(
    [...bundled, MANIFEST, 'AGENTS.md', 'package.json', 'skills/s/SKILL.md'].sort(),
  );
  expect(result.leftOut).toEqual(['tools/key.pem', 'tools/leak.yaml']);
  expect((await packs(w, 'create', '../books')).code).toBe(2);

  const other = await world();
  await add(other, result.path);
  expect(listed(other)[0].holds).toEqual([
    'instructions',
    'skill',
    'command',
    'role',
    'prompt',
    'eval',
    'tool',
    'plugin',
  ]);
});
