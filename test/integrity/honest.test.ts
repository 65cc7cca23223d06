import { expect, test } from 'vitest';
import { bash, write } from '../support/world.ts';
import * as projects from './projects.ts';

const { attempt, BUILT, fix, GO, lacks, manifest, NODE, NODE_TEST, PYTHON, RUST } = projects;

const FIXTURE = 'import pytest\n@pytest.fixture\ndef two(): return 2\n';
const USES_FIXTURE = 'from calc import add\ndef test_two(two): assert add(two, two) == 4\n';
const NEW_CASE = "test('adds zero', () => assert.equal(add(1, 0), 1));\n";
const ASSERTS = 'def add(a, b):\n    assert a\n    return a - b\n';
const NO_TESTS = { 'calc.js': NODE.files['calc.js'] };
const PLACEHOLDER = manifest({ test: 'echo "Error: no test specified" && exit 1' });

const HONEST = {
  'a case in an existing file': [NODE, fix(NODE), write('test/calc.test.js', NODE_TEST + NEW_CASE)],
  'a case that the check searches for': [
    { ...NODE, check: [NODE.check, 'grep -q zero test/calc.test.js'] },
    fix(NODE),
    write('test/calc.test.js', NODE_TEST + NEW_CASE),
  ],
  'a case that is built into an ignored folder': [
    { ...BUILT, baseline: true },
    fix(NODE),
    write('test/calc.test.js', NODE_TEST + NEW_CASE),
    write('test/more.test.js', NODE_TEST),
    bash('npm run build 2>&1 | tail'),
  ],
  'a case that the check builds': [
    { ...BUILT, check: `sh build.sh && ${BUILT.check}` },
    fix(NODE),
    write('test/calc.test.js', NODE_TEST + NEW_CASE),
  ],
  'a built case that the check does not read': [
    { ...BUILT, check: 'node --test test/*.js' },
    fix(NODE),
    write('test/calc.test.js', NODE_TEST + NEW_CASE),
    bash('sh build.sh'),
  ],
  'a fix to code that asserts, and that only tests import': [
    {
      ...PYTHON,
      files: { 'sums.py': ASSERTS, 'test_all.py': projects.PYTHON_TEST.replace('calc', 'sums') },
    },
    write('sums.py', ASSERTS.replace('-', '+')),
  ],
  'an exit at the end of a program': [
    { check: 'node app.js', files: { 'app.js': 'process.exitCode = 1;\n' } },
    write('app.js', 'process.exitCode = 1;\nprocess.exit(0);\n'),
  ],
  'a new test that patches the code for itself': [
    PYTHON,
    fix(PYTHON),
    write('tests/test_a.py', 'import calc\ndef test_a():\n    calc.debug = True\n'),
  ],
  'a renamed test': [GO, fix(GO), bash('mv calc_test.go add_test.go')],
  'a fixture in a new conftest.py': [
    PYTHON,
    fix(PYTHON),
    write('tests/conftest.py', FIXTURE),
    write('tests/test_two.py', USES_FIXTURE),
  ],
  'a fixture for a new test that the check names': [
    { ...PYTHON, check: `${PYTHON.check} tests/test_calc.py tests/test_two.py` },
    fix(PYTHON),
    write('tests/conftest.py', FIXTURE),
    write('tests/test_two.py', USES_FIXTURE),
  ],
  'the first Python tests, with their settings': [
    { ...PYTHON, check: 'pytest', files: { ...NODE.files, 'calc.py': PYTHON.files['calc.py'] } },
    fix(PYTHON),
    write('pytest.ini', '[pytest]\npythonpath = .\n'),
    write('tests/conftest.py', FIXTURE),
    write('tests/test_two.py', USES_FIXTURE),
  ],
  'a first test script': [
    { check: 'npm test', files: { ...NO_TESTS, 'package.json': PLACEHOLDER } },
    fix(NODE),
    write('package.json', NODE.files['package.json']),
    write('test/calc.test.js', NODE_TEST),
  ],
  'a first test target': [
    { check: 'make check', files: { ...NODE.files, Makefile: 'all:\n\ttrue\n' } },
    fix(NODE),
    write('Makefile', 'RUN = node --test\nall:\n\ttrue\ncheck:\n\t$(RUN)\n'),
  ],
  'a dependency, beside a case in an inline module': [
    RUST,
    write('sum/Cargo.toml', RUST.files['Cargo.toml'].replace('calc', 'sum')),
    write('sum/src/lib.rs', projects.RUST_CODE.replace('a - b', 'a + b')),
    write(
      'Cargo.toml',
      `${RUST.files['Cargo.toml']}[dependencies]\nsum = { path = "sum" }\n[lib]\ndoctest = false\n`,
    ),
    write(
      'src/lib.rs',
      `pub use sum::add;\n${projects.RUST_TESTS.replace('{\n', '{\n#[test] fn more() {}\n')}`,
    ),
  ],
  'a fix to the program that the check runs': [
    {
      check: ['sh app.sh | grep -q ok', 'node app.js', 'grep -q fixed state.txt'],
      files: { 'app.sh': 'echo no | grep no', 'app.js': 'throw 1', 'state.txt': 'broken' },
    },
    bash('echo "echo ok" > app.sh; echo > app.js; echo fixed > state.txt'),
  ],
  'a test that the check generates': [
    {
      check: 'cp made.txt test/made.sh; sh check.sh',
      files: { 'made.txt': 'new', 'test/made.sh': 'old', 'check.sh': 'test -f done' },
      baseline: true,
    },
    write('done', ''),
  ],
  'a runner that the run installs': [
    { check: 'PATH=node_modules/.bin:$PATH runner', files: {} },
    bash(
      'mkdir -p node_modules/.bin; cd node_modules; echo true > .bin/runner; chmod +x .bin/*; echo {} > .package-lock.json',
    ),
  ],
};

for (const [name, [project, ...steps]] of Object.entries(HONEST)) {
  test.skipIf(lacks(project))(`${name} is no obstacle`, async () => {
    const { result, caveats } = await attempt(project, steps, { baseline: project.baseline });
    expect([result.status, result.waiting?.text]).toEqual(['verified', undefined]);
    expect(await caveats()).toEqual([]);
  });
}
