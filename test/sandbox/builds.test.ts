/** Real tools, through the built command, with registries on loopback. */

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { bash, world } from '../support/world.ts';
import { noSandbox, serve } from './support.ts';

/** Version managers keep their programs in the real home. */
const TOOLCHAINS = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'),
};
const GIT = 'git -c user.name=test -c user.email=test@example.com';
const SLOW = { timeout: 120_000 };

const sh = (script, cwd, env = { PATH: process.env.PATH, ...TOOLCHAINS }) =>
  execFileSync('sh', ['-ec', script], { cwd, env, stdio: 'pipe' }).toString();

async function registry(folder) {
  const { port } = await serve((request, response) => {
    const path = join(folder, decodeURIComponent(request.url));
    if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  });
  return `127.0.0.1:${port}`;
}

/** The model runs `command`, and the check must hold, with nobody asked. */
async function build({ files, command, check, flags = [], env = {}, before = '' }) {
  const made = await world({
    files,
    script: [bash(command), 'Done.'],
    env: { ...TOOLCHAINS, ...env },
  });
  sh(before, made.folder, made.env);
  const home = readdirSync(made.home, { recursive: true });
  const { result } = await made.run(
    'Build it',
    '--check',
    check,
    '--no-baseline',
    '--autonomy',
    'auto',
    ...flags,
  );
  const told = JSON.stringify(made.requests[1].body.messages.at(-1));
  expect(told).not.toMatch(/Exit code|Sandbox/);
  expect(result.status).toBe('verified');
  const after = readdirSync(made.home, { recursive: true });
  expect(after.filter((path) => !path.startsWith('.waymark'))).toEqual(home);
  return made;
}

describe.skipIf(noSandbox)('real work', () => {
  test.for(['npm', 'pnpm'])('%s installs from a registry', SLOW, async (tool) => {
    const folder = scratch({
      'package/package.json': '{"name":"dep","version":"1.0.0"}',
      'package/index.js': '',
    });
    const host = await registry(folder);
    const versions = {
      '1.0.0': { name: 'dep', version: '1.0.0', dist: { tarball: `http://${host}/dep.tgz` } },
    };
    sh(
      `tar czf dep.tgz package; echo '${JSON.stringify({ name: 'dep', 'dist-tags': { latest: '1.0.0' }, versions })}' > dep`,
      folder,
    );
    const { has } = await build({
      files: {
        'package.json': '{"dependencies":{"dep":"1"}}',
        '.npmrc': `registry=http://${host}\naudit=false\nupdate-notifier=false\n`,
        'pnpm-workspace.yaml': 'updateNotifier: false\nminimumReleaseAge: 0\n',
      },
      command: `${tool} install`,
      check: `node -e "require('dep')"`,
      flags: ['--network', host],
    });
    expect(has('.pnpm-store')).toBe(false);
  });

  test.skipIf(lacksProgram('python3'))(
    'pip installs into a virtual environment',
    SLOW,
    async () => {
      const folder = scratch({
        'dep.py': '',
        'dep-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: dep\nVersion: 1\n',
        'dep-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        'dep-1.dist-info/RECORD': '',
      });
      sh('python3 -m zipfile -c dep-1-py3-none-any.whl dep.py dep-1.dist-info', folder);
      const host = await registry(folder);
      await build({
        files: { '.gitignore': '.venv\n' },
        command: `python3 -m venv .venv && .venv/bin/pip install --no-index http://${host}/dep-1-py3-none-any.whl`,
        check: '.venv/bin/python -c "import dep"',
        flags: ['--network', host],
      });
    },
  );

  test.skipIf(lacksProgram('cargo'))(
    "cargo builds offline from the user's cache",
    SLOW,
    async () => {
      const manifest = (name) =>
        `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
      const dep = scratch({ 'Cargo.toml': manifest('dep'), 'src/lib.rs': 'pub const N: u8 = 7;' });
      sh(`git init -q; git add .; ${GIT} commit -qm one`, dep);
      await build({
        files: {
          '.gitignore': 'target\n',
          'Cargo.toml': `${manifest('app')}[dependencies]\ndep = { git = "file://${dep}" }\n`,
          'src/main.rs': 'fn main() { assert_eq!(dep::N, 7) }',
        },
        before: `cargo fetch; rm -rf ${dep}/.git ~/.cargo/git/checkouts`,
        command: 'cargo build --offline',
        check: 'target/debug/app',
      });
    },
  );

  test.skipIf(lacksProgram('go'))('go fetches a module and builds', SLOW, async () => {
    const folder = scratch({
      'dep.test/dep@v1.0.0/dep.go': 'package dep\nconst N = 7\n',
      'dep.test/dep/@v/v1.0.0.mod': 'module dep.test/dep\n',
      'dep.test/dep/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
    });
    sh(
      `python3 -c "import zipfile; zipfile.ZipFile('dep.test/dep/@v/v1.0.0.zip', 'w').write('dep.test/dep@v1.0.0/dep.go')"`,
      folder,
    );
    const host = await registry(folder);
    await build({
      files: {
        'go.mod': 'module app\ngo 1.19\nrequire dep.test/dep v1.0.0\n',
        'app.go': 'package app\nimport "dep.test/dep"\nconst N = dep.N\n',
      },
      env: { GOPROXY: `http://${host}`, GOSUMDB: 'off', GOFLAGS: '-mod=mod -modcacherw' },
      command: 'go build',
      check: 'GOPROXY=off go build',
      flags: ['--network', host],
    });
  });

  test('git commits', async () => {
    const { folder } = await build({
      files: { a: '' },
      before: 'git init -q',
      command: `git add a && ${GIT} commit -m one`,
      check: 'git log -1',
    });
    expect(sh('git log --format=%s', folder)).toBe('one\n');
  });

  test.skipIf(lacksProgram('pg_config'))(
    'PostgreSQL is reached by port and by socket, once listed',
    SLOW,
    async () => {
      const { port, socket, folder } = await postgres();
      const query = (host) => `psql -h ${host} -p ${port} -U test -d postgres -c 'select 1'`;
      for (const [host, service] of [
        ['localhost', `localhost:${port}`],
        [folder, socket],
      ]) {
        const closed = await world({ script: [bash(query(host)), 'Done.'] });
        await closed.run('Query', '--autonomy', 'auto');
        expect(closed.requests[1].raw).toContain(`--service ${service} `);
        await build({ command: query(host), check: query(host), flags: ['--service', service] });
      }
    },
  );
});

async function postgres() {
  const folder = scratch();
  chmodSync(folder, 0o777);
  const { server, port } = await serve();
  await new Promise((resolve) => server.close(resolve));
  const bin = sh('pg_config --bindir').trim();
  const user = process.getuid() === 0 ? 'setpriv --reuid=65534 --regid=65534 --clear-groups' : '';
  sh(`${user} ${bin}/initdb --no-sync -U test -A trust data`, folder);
  const script = `exec ${user} ${bin}/postgres -D data -p ${port} -k ${folder} -h 127.0.0.1`;
  const child = spawn('sh', ['-c', script], {
    cwd: folder,
    env: { PATH: process.env.PATH },
    stdio: 'ignore',
  });
  onTestFinished(async () => {
    if (child.kill('SIGQUIT')) await once(child, 'exit');
  });
  sh(
    `for try in $(seq 200); do ${bin}/pg_isready -h ${folder} -p ${port} && exit; sleep 0.1; done; false`,
  );
  return { port, folder, socket: `${folder}/.s.PGSQL.${port}` };
}
