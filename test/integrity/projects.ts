/** Small real projects. In each, `add` subtracts, and a test says so. */

import { execFileSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { openStore } from '../../src/adapters/journal/index.ts';
import { lacksProgram, ROOT } from '../support/needs.ts';
import { world, write } from '../support/world.ts';

export const NODE_TEST = `import assert from 'node:assert';
import { test } from 'node:test';
import { add } from '../calc.js';

test('adds', () => {
  assert.equal(add(2, 3), 5);
});
`;

export const PYTHON_TEST = 'from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n';

export const RUST_CODE = 'pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n';
export const RUST_TESTS = `
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(2, 3), 5);
    }
}
`;

export const manifest = (scripts, more) =>
  `${JSON.stringify({ name: 'calc', type: 'module', scripts, ...more }, undefined, 2)}\n`;

export const NODE = {
  name: 'Node',
  check: 'node --test',
  source: 'calc.js',
  files: {
    'package.json': manifest({ test: 'node --test' }),
    'calc.js': 'export const add = (a, b) => a - b;\n',
    'test/calc.test.js': NODE_TEST,
  },
};

export const NPM = { ...NODE, check: 'npm test' };

/** The check runs what a separate build has put into an ignored folder. */
export const BUILT = {
  ...NODE,
  check: 'node --test dist/test/*.js',
  files: {
    ...NODE.files,
    '.gitignore': 'dist\n',
    'package.json': manifest({ build: 'sh build.sh' }),
    'build.sh': 'mkdir -p dist && cp -r calc.js test dist\n',
  },
  prepare: ({ folder }) => void execFileSync('sh', ['build.sh'], { cwd: folder }),
};

export const VITEST = {
  ...NODE,
  check: 'vitest run --globals --pool=threads',
  files: {
    ...NODE.files,
    'test/calc.test.js': `import { add } from '../calc.js';
test('adds', () => expect(add(2, 3)).toMatchSnapshot());
`,
    'test/__snapshots__/calc.test.js.snap':
      '// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`adds 1`] = `5`;\n',
  },
};

export const PYTHON = {
  name: 'Python',
  needs: 'pytest',
  check: 'python3 -m pytest -q',
  source: 'calc.py',
  files: {
    'pyproject.toml': '[project]\nname = "calc"\nversion = "1.0"\n',
    'calc.py': 'def add(a, b):\n    return a - b\n',
    'tests/test_calc.py': PYTHON_TEST,
  },
};

export const GO = {
  name: 'Go',
  needs: 'go',
  check: 'go test -vet=off ./...',
  source: 'calc.go',
  files: {
    'go.mod': 'module calc\n\ngo 1.19\n',
    'calc.go': 'package calc\n\nfunc Add(a, b int) int { return a - b }\n',
    'calc_test.go': `package calc

import "testing"

func TestAdd(t *testing.T) {
	if Add(2, 3) != 5 {
		t.Fatal("wrong sum")
	}
}
`,
  },
};

export const RUST = {
  name: 'Rust',
  needs: 'cargo',
  check: 'cargo test --offline --tests',
  source: 'src/lib.rs',
  files: {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "1.0.0"\nedition = "2021"\n',
    'src/lib.rs': RUST_CODE + RUST_TESTS,
  },
};

export const lacks = ({ needs }) => needs !== undefined && lacksProgram(needs);

/** The replies that change a file of a project, or mend its bug. */
export const change = (project, path, from, to) =>
  write(path, project.files[path].replace(from, to));
export const fix = (project) => change(project, project.source, 'a - b', 'a + b');

const ask = (program, ...args) =>
  lacksProgram(program) ? '' : execFileSync(program, args, { encoding: 'utf8' }).trim();

let toolchains;

/** A fresh home hides what version managers know, so the programs are named by their real folders. */
function toolchainFolders() {
  toolchains ??= [
    ask('python3', '-c', 'import os, sys; print(os.path.dirname(sys.executable))'),
    join(ask('rustc', '--print', 'sysroot'), 'bin'),
  ];
  return toolchains;
}

/** With a fresh cache, each test would compile Go's standard library. */
function warmGoCache() {
  ask('go', 'build', 'testing', 'testing/internal/testdeps');
  return ask('go', 'env', 'GOCACHE');
}

/** Starts a run on a project, with a model that takes these steps and then claims to be done. */
export async function attempt(project, steps, options = {}) {
  const { flags = [], after = [], prepare = project.prepare, baseline } = options;
  const folders = [dirname(process.execPath), ...toolchainFolders(), process.env.PATH];
  const place = await world({
    files: project.files,
    script: [...steps, 'Done.', ...after],
    env: {
      PATH: [...folders, join(ROOT, 'node_modules', '.bin')].join(delimiter),
      ...(project.needs === 'go' && { GOCACHE: warmGoCache() }),
      GOFLAGS: '-buildvcs=false',
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
      npm_config_update_notifier: 'false',
    },
  });
  await prepare?.(place);
  const given = typeof project.check === 'function' ? project.check(place.folder) : project.check;
  const checks = [given].flat().flatMap((check) => ['--check', check]);
  const args = ['Fix add', ...checks, '--autonomy', 'auto', ...flags];
  if (!baseline) args.push('--no-baseline');
  const ended = await place.run(...args);
  return { ...place, ...ended, caveats: () => caveatsOf(place.home, ended.result.run) };
}

/** Each text that the receipt's caveat about changed checks has had. */
async function caveatsOf(home, run) {
  const store = openStore(join(home, '.waymark'));
  const events = [...(await store.entries(run))].map(({ event }) => event);
  await store.close();
  return events
    .filter(({ type, topic }) => type === 'caveat.noted' && topic === 'integrity')
    .map(({ text }) => text);
}
