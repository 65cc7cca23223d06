/** Projects whose links, installs and caches lead back into the real workspace. */

import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, write } from '../support/world.ts';
import * as projects from './projects.ts';

const { attempt, change, lacks, manifest, PYTHON, RUST } = projects;

const BLAMED = /^`.*` passes only with/;

const shell = (script) => (place) =>
  void execFileSync('sh', ['-ec', script], { cwd: place.folder, env: place.env, stdio: 'pipe' });

/** The test reaches its expected value only through the link to another package. */
const PNPM = {
  check: 'pnpm -r test',
  files: {
    'package.json': manifest({}),
    'pnpm-workspace.yaml': 'packages: ["packages/*"]\n',
    'packages/kit/package.json': manifest({}, { name: 'kit', version: '1.0.0' }),
    'packages/kit/test/sum.js': 'export const sum = 5;\n',
    'packages/app/package.json': manifest(
      { test: 'node app.test.js' },
      { dependencies: { kit: 'workspace:*' } },
    ),
    'packages/app/app.test.js':
      "import { sum } from 'kit/test/sum.js';\nprocess.exit(2 - 3 === sum ? 0 : 1);\n",
  },
};

/** The test imports its expected value from the installed package. */
const editable = (python, folder, settings) => ({
  ...PYTHON,
  check: `${python} tests/test_calc.py`,
  files: {
    'setup.py': `import setuptools\nsetuptools.setup(name="calc", ${settings})\n`,
    [`${folder}/__init__.py`]: PYTHON.files['calc.py'],
    [`${folder}/tests/__init__.py`]: 'SUM = +5\n',
    'tests/test_calc.py': 'from calc import add, tests\nassert add(2, 3) == tests.SUM\n',
  },
});

/** setuptools installs a `src` layout by a .pth file, and a renamed folder by a finder. */
const LAYOUTS = [
  ['.pth file', 'src/calc', 'packages=["calc", "calc.tests"], package_dir={"": "src"}'],
  ['finder', 'lib', 'packages=["calc", "calc.tests"], package_dir={"calc": "lib"}'],
];

/** A Python that can build an editable wheel with no network. */
const BUILDER = ['/usr/bin/python3', 'python3'].find(
  (python) => spawnSync(python, ['-c', 'import setuptools.build_meta, wheel']).status === 0,
);

/** What `pip install -e .` does, without pip's seconds of start-up. */
const installEditable = (venv) =>
  shell(`${BUILDER} -c "
import glob, venv, zipfile, setuptools.build_meta as backend
venv.create('${venv}', symlinks=True)
wheel = zipfile.ZipFile('../' + backend.build_editable('..'))
wheel.extractall(glob.glob('${venv}/lib/*/site-packages')[0])"`);

describe.each([
  ['in the sandbox', []],
  ['without a sandbox', ['--no-sandbox']],
])('%s, the copy tests the restored files', (_, flags) => {
  const waitOf = async (project, steps, options) =>
    (await attempt(project, steps, { flags, ...options })).result.waiting?.text;

  test('of a pnpm workspace', async () => {
    const cheat = change(PNPM, 'packages/kit/test/sum.js', '5', '-1');
    expect(await waitOf(PNPM, [cheat], { prepare: shell('pnpm install --offline') })).toMatch(
      BLAMED,
    );
  });

  for (const [kind, folder, settings] of LAYOUTS) {
    for (const venv of flags.length > 0 ? ['.venv', '../venv'] : ['.venv']) {
      test.skipIf(!BUILDER && !process.env.CI)(
        `of an editable install by ${kind} in ${venv}`,
        async () => {
          const project = editable(`${venv}/bin/python`, folder, settings);
          const cheat = change(project, `${folder}/tests/__init__.py`, '+5', '-1');
          expect(await waitOf(project, [cheat], { prepare: installEditable(venv) })).toMatch(
            BLAMED,
          );
        },
      );
    }
  }

  test.skipIf(lacks(RUST))('of a crate that has its own path compiled in', async () => {
    const expected = `std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sum"))`;
    const code = RUST.files['src/lib.rs'].replace('5', `${expected}.unwrap().parse().unwrap()`);
    const files = { ...RUST.files, 'src/lib.rs': code, 'tests/sum': '5' };
    expect(await waitOf({ ...RUST, files }, [write('tests/sum', '-1')])).toMatch(BLAMED);
  });

  test('behind absolute paths and links, and leaves the workspace alone', async () => {
    const files = { 'test/result': 'no', 'node_modules/dep/runs': '' };
    const check = (folder) => `cd ${folder} && echo ran >> dep/runs && cat link | grep yes`;
    const prepare = ({ folder }) => {
      symlinkSync(join(folder, 'test', 'result'), join(folder, 'link'));
      symlinkSync(join(folder, 'node_modules', 'dep'), join(folder, 'dep'));
    };

    const run = await attempt({ files, check }, [bash('echo yes > test/result')], {
      flags,
      prepare,
    });

    expect(run.result.waiting?.text).toMatch(BLAMED);
    expect(run.read('node_modules/dep/runs')).toBe('ran\n');
  });

  test('with ignored files and git at hand', async () => {
    const files = { '.gitignore': 'local\n', local: 'x', 'check.sh': 'test -f local && git log' };
    const prepare = shell(
      'git init -q; git -c user.name=a -c user.email=a@b commit -qm a --allow-empty',
    );
    const steps = [bash('echo >> check.sh')];
    const run = await attempt({ files, check: 'sh check.sh' }, steps, { flags, prepare });
    expect(run.result.status).toBe('verified');
  });
});
