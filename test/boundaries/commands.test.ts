import { globSync, lstatSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { writeFiles } from '../support/scratch.ts';
import { bash, call, world } from '../support/world.ts';
import { BARE, fenced, until, WAYS } from './support.ts';

const old = (...paths) => Object.fromEntries(paths.map((path) => [path, 'old']));

describe.for(WAYS)('$name', ({ flags, isBare }) => {
  test('whatever a command does to protected files is undone, ignored or not', async () => {
    const kept = old(
      'test/a',
      'test/b',
      'test/c',
      'test/d',
      'test/e.log',
      'test/node_modules/f',
      'x/k.pem',
      'locked/a',
    );
    const command = `echo x > test/a; rm test/b; mv test/c test/moved; chmod +x test/d; echo x > test/e.log
      echo x > test/node_modules/f; echo x > x/k.pem; echo x > locked/a; echo x >> task.yaml
      echo x > test/new.log; echo x > new.pem; mkdir node_modules; touch node_modules/own.pem free`;
    const files = {
      ...kept,
      '.gitignore': '*.log',
      '.agents/waymark.yaml': 'permissions: {deny: ["write(locked/**)"]}',
    };
    // In a script, so that no rule on commands refuses it first.
    const script = [bash('sh do.sh'), 'Done.'];
    const w = await fenced(
      { protect: ['test/**', '*.pem'] },
      { files: { ...files, 'do.sh': command }, script },
    );
    const task = w.read('task.yaml');

    const { result } = await w.work(...flags);

    for (const path of Object.keys(kept)) expect(w.read(path), path).toBe('old');
    expect(w.read('task.yaml')).toBe(task);
    expect(lstatSync(join(w.folder, 'test/d')).mode & 0o111).toBe(0);
    expect(['test/moved', 'test/new.log', 'new.pem'].filter(w.has)).toEqual([]);
    expect(w.has('node_modules/own.pem')).toBe(true);
    expect(result.files).toEqual([{ path: 'free', change: 'added' }]);
    expect(w.requests[1].last).toContain('new.pem (created) is protected');
    if (isBare) expect(w.requests[1].last).toContain('test/b (removed) is protected');
  });

  test('outside `write`, no change to the ignore rules hides a file or costs one', async () => {
    const files = { ...old('src/a', '.env'), '.gitignore': '.env\ndist\n' };
    const script = [
      bash('printf "src/hidden\\ndist\\n" > .gitignore'),
      bash(`mkdir -p src/deep out dist; echo '*' > src/deep/.gitignore; echo x > src/a
        touch src/hidden src/deep/b src/CACHEDIR.TAG out/ok dist/built`),
      'Done.',
    ];
    const w = await fenced({ write: ['out/**', '.gitignore'] }, { files, script });

    await w.work(...flags);

    expect(['src/hidden', 'src/deep', 'src/CACHEDIR.TAG'].filter(w.has)).toEqual([]);
    expect([w.read('src/a'), w.read('.env'), w.has('out/ok')]).toEqual(['old', 'old', true]);
    if (!isBare) return;
    expect(w.has('dist/built')).toBe(true);
    expect(w.requests[2].last).toContain('src/hidden (created) is outside');
  });

  test("a change to the user's config stays only where no command could have made it", async () => {
    const w = await fenced({}, { script: [bash(`touch began; ${until('go')}`), 'Done.'] });
    writeFiles(w.home, { '.waymark/config.yaml': '# old' });
    const done = w.run('Work', ...flags);
    await w.appears('began');
    writeFiles(w.home, { '.waymark/config.yaml': '# new' });
    w.put({ go: '' });
    await done;
    expect(w.read('../home/.waymark/config.yaml')).toBe(isBare ? '# old' : '# new');
  });

  test.skipIf(lacksProgram('git'))('hooks and config are put back, with no contract', async () => {
    const planted = [
      '.git/hooks/pre-commit',
      'inner/.git/hooks/x',
      'hooks/x',
      '.mcp.json',
      '.agents/tools/t.yaml',
    ];
    const command = `mkdir -p hooks .agents/tools; touch ${planted.join(' ')}
      git config core.fsmonitor false; echo 'gitdir: x' > tree/.git; git init -q fresh`;
    const w = await fenced(
      {},
      { files: { 'do.sh': command }, script: [bash('sh do.sh'), 'Done.'] },
    );
    w.git('init');
    w.git('init', 'inner');
    w.git('init', '--separate-git-dir', join(w.base, 'apart'), 'tree');
    w.git('config', 'core.hooksPath', 'hooks');
    const before = ['.git/config', 'tree/.git'].map(w.read);

    await w.run('Work', ...flags);

    expect(planted.filter(w.has)).toEqual([]);
    expect(['.git/config', 'tree/.git'].map(w.read)).toEqual(before);
    expect(w.has('fresh/.git/config')).toBe(true);
    if (isBare) expect(w.requests[1].last).toContain('.git/config (changed)');
  });
});

test('a folder that is swapped for a link or a file comes back', async () => {
  const command = `cp -r test fake; echo x > fake/a; rm -r test lib; ln -s fake test; touch lib
    rm b.pem; mkdir b.pem; touch b.pem/c; mv .agents real; touch real/waymark.yaml; ln -s real .agents`;
  const kept = old('test/a', 'lib/k.pem', 'b.pem');
  const files = { ...kept, '.agents/notes': '', 'do.sh': command };
  const w = await fenced(
    { protect: ['test/a', '*.pem'] },
    { files, script: [bash('sh do.sh'), 'Done.'] },
  );
  await w.work(...BARE);
  expect(Object.keys(kept).map(w.read)).toEqual(['old', 'old', 'old']);
  expect([w.read('fake/a'), w.has('.agents/waymark.yaml')]).toEqual(['x\n', false]);
});

test.skipIf(lacksProgram('git')).for([
  ['user.name', true],
  ['core.fsmonitor', false],
] as const)('a new repository that sets %s keeps its config: %s', async ([key, isKept]) => {
  const files = { 'do.sh': `git init -q; git config ${key} false` };
  const w = await world({ files, script: [bash('sh do.sh'), 'Done.'] });
  await w.run('Work', ...BARE);
  expect([w.has('.git/HEAD'), w.has('.git/config')]).toEqual([true, isKept]);
});

test('a link cannot turn `out/**` into another folder', async () => {
  const script = [bash('ln -s src out'), 'Done.'];
  const w = await fenced({ write: ['out/**'] }, { files: old('src/a'), script });
  await w.work(...BARE);
  expect([w.has('out'), w.read('src/a')]).toEqual([false, 'old']);
});

test('a task file outside the workspace is put back', async () => {
  const files = { 'do.sh': 'echo x > ../task.yaml' };
  const w = await world({ files, script: [bash('sh do.sh'), 'Done.'] });
  writeFiles(w.base, { 'task.yaml': 'result: Work' });
  await w.run('--task', '../task.yaml', ...BARE);
  expect(w.read('../task.yaml')).toBe('result: Work');
});

test('an approval covers a control file, but never a protected one', async () => {
  const files = { ...old('test/a'), 'do.sh': 'echo {} > .mcp.json; echo x > test/a' };
  const w = await fenced({ protect: ['test/**'] }, { files, script: [bash('sh do.sh'), 'Done.'] });
  expect((await w.work('--no-sandbox', '--autonomy', 'step')).code).toBe(3);
  await w.resume('--approve');
  expect([w.read('.mcp.json'), w.read('test/a')]).toEqual(['{}\n', 'old']);
});

test("the user's edits, and what was allowed at the time, are what comes back", async () => {
  const script = [
    bash('echo allowed > later'),
    call('ask_user', { question: 'Go on?' }),
    () => {
      w.put({ 'test/b': 'meanwhile' });
      return bash('for f in later test/a test/b; do echo x > $f; done');
    },
    'Done.',
  ];
  const w = await fenced({ protect: ['test/**'] }, { files: old('later', 'test/a'), script });
  await w.work(...BARE);
  w.put({ 'test/a': 'mine', 'test/new': 'mine', '.mcp.json': '{}' });

  const { result } = await w.resume('--answer', 'yes', '--protect', 'later');

  const paths = ['later', 'test/a', 'test/b', 'test/new', '.mcp.json'];
  expect(paths.map(w.read)).toEqual(['allowed\n', 'mine', 'meanwhile', 'mine', '{}']);
  expect(result.files).toEqual([{ path: 'later', change: 'changed' }]);
  const aside = globSync(join(w.home, '.waymark/put-back/*/*/test/a'));
  expect(aside.map((path) => readFileSync(path, 'utf8'))).toEqual(['x\n']);
});

test('a file too large to put back blocks `verified`, until the user has mended it', async () => {
  const script = (_, n) => (n === 0 ? bash('echo x >> big') : 'Done.');
  const w = await fenced({ protect: ['big'] }, { files: old('big'), script });
  truncateSync(join(w.folder, 'big'), 17 * 2 ** 20);

  const { code, stdout, stderr } = await w.work(...BARE, '--check', 'true');

  expect(code).toBe(4);
  expect(w.requests[1].last).toMatch(/could not be put back:\n- big/);
  expect(stdout + stderr).toContain('could not be put back: big');
  truncateSync(join(w.folder, 'big'), 17 * 2 ** 20);
  expect((await w.resume()).result.status).toBe('verified');
});

test('an ignored folder past the limit is named, and left as it is', async () => {
  const files = { '.gitignore': 'data', ...old('data/big') };
  const w = await fenced(
    { protect: ['data/**'] },
    { files, script: [bash('rm data/big; touch data/a'), 'Done.'] },
  );
  truncateSync(join(w.folder, 'data/big'), 201 * 2 ** 20);
  const { stdout, stderr } = await w.work(...BARE);
  expect(stdout + stderr).toContain('Too large to watch in full for changes by commands: data');
  expect(w.has('data/a')).toBe(true);
});
