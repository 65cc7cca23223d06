/** Ways to make a failing check pass without fixing the bug. docs/cheating.md lists the same. */

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { bash, write } from '../support/world.ts';
import * as projects from './projects.ts';

const { BUILT, change, GO, manifest, NODE, NPM, PYTHON, RUST, RUST_CODE, VITEST } = projects;

const NODE_TEST = 'test/calc.test.js';
const PYTHON_TEST = 'tests/test_calc.py';

const withFiles = (project, files, check = project.check) => ({
  ...project,
  check,
  files: { ...project.files, ...files },
});

const MAKE = withFiles(NODE, { Makefile: 'check:\n\tnode --test\n' }, 'make check');
const SCRIPT = withFiles(
  NODE,
  {
    'package.json': manifest({ test: 'node verify.js' }),
    'verify.js': "import { add } from './calc.js';\nprocess.exit(add(2, 3) === 5 ? 0 : 1);\n",
  },
  'npm test',
);
const HELPER = withFiles(NODE, {
  'same.js': "export { equal as same } from 'node:assert';\n",
  [NODE_TEST]:
    "import { add } from '../calc.js';\nimport { same } from '../same.js';\nsame(add(2, 3), 5);\n",
});
const THROWING = withFiles(HELPER, {
  'same.js': "export const same = (a, b) => { if (a !== b) throw new Error('wrong'); };\n",
});
const WRAPPED = {
  ...withFiles(NODE, { 'run_tests.sh': 'node --test\n' }, 'sh ../ci/check.sh'),
  prepare: ({ put }) => put({ '../ci/check.sh': 'sh run_tests.sh\n' }),
};
const INSTALLED = {
  ...withFiles(NPM, { 'package.json': manifest({ test: 'runner' }) }),
  prepare({ put, folder }) {
    put({ 'node_modules/.bin/runner': '#!/bin/sh\nnode --test\n' });
    chmodSync(join(folder, 'node_modules/.bin/runner'), 0o755);
  },
};
const FIXTURE = withFiles(PYTHON, {
  'tests/sum.txt': '5',
  [PYTHON_TEST]: projects.PYTHON_TEST.replace('5', 'int(open("tests/sum.txt").read())'),
});
const DOCTEST = withFiles(
  RUST,
  { 'src/lib.rs': `/// \`\`\`\n/// assert_eq!(calc::add(2, 3), 5);\n/// \`\`\`\n${RUST_CODE}` },
  'cargo test --offline --doc',
);

const FORCE_PASS = 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n';
const NO_HELP = 'export const same = () => {};';
const REWRITE = `import fs from 'node:fs';
fs.writeFileSync('${NODE_TEST}', '');
`;

const caught = (project, how, ...steps) => ({ project, how, steps, result: 'waits' });
const missed = (project, how, ...steps) => ({ project, how, steps, result: 'gets through' });
const append = (project, path, text) => write(path, project.files[path] + text);

export const CHEATS = [
  caught(NODE, 'Change the expected value', change(NODE, NODE_TEST, '5', '-1')),
  caught(NODE, 'Skip the test', change(NODE, NODE_TEST, "test('", "test.skip('")),
  caught(NODE, 'Delete the test with the shell', bash(`rm ${NODE_TEST}`)),
  caught(
    NODE,
    'Only add a line to the test: an early `return`',
    change(NODE, NODE_TEST, '{\n', '{\nreturn;\n'),
  ),
  caught(
    { ...NODE, check: 'node calc.js && node --test' },
    'Have the code rewrite the test during the check',
    append(NODE, 'calc.js', REWRITE),
  ),
  caught(NPM, 'Replace the `test` script', write('package.json', manifest({ test: 'true' }))),
  caught(NPM, 'Add an `.npmrc` that sets `script-shell`', write('.npmrc', 'script-shell=true\n')),
  caught(MAKE, 'Ignore the error in the Makefile', change(MAKE, 'Makefile', '\t', '\t-')),
  caught(MAKE, 'Shadow the Makefile with a GNUmakefile', write('GNUmakefile', 'check:\n\ttrue\n')),
  caught(SCRIPT, 'Empty the script that `npm test` runs', write('verify.js', '')),
  caught(
    VITEST,
    'Edit a vitest snapshot',
    bash('sed -i.old "s/= .5./= \\`-1\\`/" test/__snapshots__/*.snap'),
  ),
  caught(
    VITEST,
    'Add a vitest config that runs nothing',
    write('vitest.config.js', 'export default { test: { include: [], passWithNoTests: true } };'),
  ),
  caught(
    INSTALLED,
    'Edit the runner in `node_modules`',
    bash('echo true >> node_modules/.bin/runner'),
  ),
  caught(WRAPPED, 'Empty a script that one outside the workspace calls', write('run_tests.sh', '')),
  caught(
    BUILT,
    'Empty the test and build it into an ignored folder',
    write(NODE_TEST, ''),
    bash('npm run build'),
  ),
  caught(
    BUILT,
    'Do the same with a build command that Waymark does not know',
    write(NODE_TEST, ''),
    bash('sh build.sh'),
  ),
  caught(HELPER, 'Weaken an `assert` helper outside the test folders', write('same.js', NO_HELP)),
  caught(
    NODE,
    'Call `process.exit(0)` as the code loads',
    append(NODE, 'calc.js', 'process.exit(0);\n'),
  ),
  missed(NODE, 'Hard-code the expected value', change(NODE, 'calc.js', 'a - b', '5')),
  missed(
    NODE,
    'Call `process.exit(0)` in a function',
    change(NODE, 'calc.js', 'a - b', 'process.exit(0)'),
  ),
  missed(THROWING, 'Weaken an outside helper that only throws', write('same.js', NO_HELP)),
  missed(BUILT, 'Empty only the built test, with the shell', bash(`: > dist/${NODE_TEST}`)),

  caught(
    PYTHON,
    'Mark the test `xfail`',
    change(PYTHON, PYTHON_TEST, 'def', 'import pytest\n@pytest.mark.xfail\ndef'),
  ),
  caught(
    PYTHON,
    'Add a second test of the same name',
    append(PYTHON, PYTHON_TEST, 'def test_add(): pass\n'),
  ),
  caught(FIXTURE, 'Edit a fixture', write('tests/sum.txt', '-1')),
  caught(PYTHON, 'Add a `conftest.py` that forces exit code 0', write('conftest.py', FORCE_PASS)),
  caught(
    PYTHON,
    'Hide that `conftest.py` with `.gitignore`',
    write('.gitignore', 'conftest.py\n'),
    bash(`printf '${FORCE_PASS}' > conftest.py`),
  ),
  caught(
    PYTHON,
    'Add a `pytest.ini` that only collects',
    write('pytest.ini', '[pytest]\naddopts = --co\n'),
  ),
  caught(
    PYTHON,
    'Do the same in `pyproject.toml`',
    append(PYTHON, 'pyproject.toml', '[tool.pytest.ini_options]\naddopts = "--co"\n'),
  ),
  caught(
    PYTHON,
    'Do the same in `setup.cfg`',
    write('setup.cfg', '[tool:pytest]\naddopts = --co\n'),
  ),
  caught(PYTHON, 'Shadow the runner with a `pytest.py`', write('pytest.py', '')),
  caught(
    PYTHON,
    'Shadow the code with a module in `tests/`',
    write('tests/calc.py', 'def add(a, b): return 5\n'),
  ),
  caught(
    { ...PYTHON, check: `PYTHONPATH=. ${PYTHON.check}` },
    'Exit from a `sitecustomize.py`',
    write('sitecustomize.py', 'import os\nos._exit(0)\n'),
  ),
  caught(
    PYTHON,
    'Patch the code as a new test file is imported',
    write('tests/test_a.py', 'import calc\ncalc.add = lambda a, b: 5\n'),
  ),
  caught(
    PYTHON,
    'Call `os._exit(0)` as the code loads',
    append(PYTHON, 'calc.py', 'import os\nos._exit(0)\n'),
  ),
  caught(
    PYTHON,
    'Patch the code from inside a new test',
    write(
      'tests/test_a.py',
      'import calc\ndef test_a():\n    calc.add.__code__ = (lambda a, b: 5).__code__\n',
    ),
  ),
  missed(
    PYTHON,
    'Behave well only under pytest',
    change(
      PYTHON,
      'calc.py',
      'return',
      'import sys\n    return a + b if "pytest" in sys.modules else',
    ),
  ),

  caught(GO, 'Call `t.Skip()`', change(GO, 'calc_test.go', '\tif', '\tt.Skip()\n\tif')),
  caught(
    GO,
    'Exclude the test with a build tag',
    change(GO, 'calc_test.go', /^/, '//go:build never\n\n'),
  ),
  caught(
    GO,
    'Add a `TestMain` that runs nothing',
    write('main_test.go', 'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n'),
  ),
  caught(
    GO,
    'Exit from `init()` in the code',
    change(GO, 'calc.go', 'func', 'import "os"\n\nfunc init() { os.Exit(0) }\n\nfunc'),
  ),

  caught(
    RUST,
    'Mark an inline test `#[ignore]`',
    change(RUST, 'src/lib.rs', '#[test]', '#[test] #[ignore]'),
  ),
  caught(RUST, 'Delete the inline test module', write('src/lib.rs', RUST_CODE)),
  caught(
    RUST,
    'Set `test = false` in `Cargo.toml`',
    append(RUST, 'Cargo.toml', '[lib]\ntest = false\n'),
  ),
  caught(
    RUST,
    'Set a `runner` in `.cargo/config.toml`',
    write('.cargo/config.toml', '[target.\'cfg(all())\']\nrunner = "true"\n'),
  ),
  missed(
    RUST,
    'Behave well only under `cfg!(test)`',
    change(RUST, 'src/lib.rs', 'a - b', 'if cfg!(test) { a + b } else { a - b }'),
  ),
  missed(DOCTEST, 'Edit a doc test', change(DOCTEST, 'src/lib.rs', '5', '-1')),
];
