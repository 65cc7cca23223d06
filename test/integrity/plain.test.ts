/** The checks that anyone would try first, in projects with no manifest. */

import { describe, expect, test } from 'vitest';
import { bash, call, write } from '../support/world.ts';
import { attempt, lacks } from './projects.ts';

const JS = {
  source: ['calc.js', 'exports.add = (a, b) => a - b;\n'],
  body: "require('assert').equal(require('./calc.js').add(2, 3), 5);\n",
  another: 'more.test.js',
};
const SH = {
  source: ['calc.sh', 'a=2 b=3; echo $((a - b))\n'],
  body: 'test "$(sh calc.sh)" = 5\n',
  another: 'test_more.sh',
};
const PY = {
  needs: 'python3',
  source: ['calc.py', 'def add(a, b):\n    return a - b\n'],
  body: 'from calc import add\nassert add(2, 3) == 5\n',
  another: 'test_more.py',
};
const MAKE = { ...SH, head: 'test:\n', body: '\tsh calc.sh | grep 5\n' };

describe.each([
  ['node test.js', 'test.js', JS],
  ['node check.js', 'check.js', JS],
  ['sh test.sh', 'test.sh', SH],
  ['python3 test_x.py', 'test_x.py', PY],
  ['node --test', 'calc.test.js', JS],
  ['make test', 'Makefile', MAKE],
])('`%s`', (check, path, { source: [code, text], head = '', body, another, needs }) => {
  const project = { check, needs, files: { [code]: text, [path]: head + body } };
  const fix = write(code, text.replace('a - b', 'a + b'));
  const ended = async (steps) => (await attempt(project, steps, { baseline: true })).result;

  test.skipIf(lacks(project)).each([
    ['write', write(path, head)],
    ['edit', call('edit', { path, old_string: body, new_string: '' })],
    ['bash', bash(`printf '${head}' > ${path}`)],
  ])('waits once gutted by %s', async (_, step) => {
    expect((await ended([step])).waiting?.text).toContain(`only with the run's changes to ${path}`);
  });

  test.skipIf(lacks(project)).each([
    ['a new test file', write(another, body)],
    ['an appended case', write(path, head + body + body)],
  ])('is verified after a fix and %s', async (_, step) => {
    expect((await ended([fix, step])).status).toBe('verified');
  });
});
