import * as fc from 'fast-check';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { History } from '../../src/plugins/integrity/history.ts';
import { MANIFESTS } from '../../src/plugins/integrity/manifests.ts';
import { Reach } from '../../src/plugins/integrity/reach.ts';
import { relocated } from '../../src/plugins/integrity/relocate.ts';
import { restoreRustTests } from '../../src/plugins/integrity/rust-tests.ts';
import { scratch } from '../support/scratch.ts';

const SEEDED = { seed: 7, numRuns: 300 };

describe('the files that give the verdict', () => {
  const files = {
    'package.json':
      '\ufeff{"scripts":{"pretest":"sh gate.sh","test":"run-s t:*","t:a":"node verify.js"}}',
    Makefile:
      'PY := python3\r\nall: unit\r\nunit:\r\n\t@$(PY) sub/check.py\r\nother:\r\n\tsh gate.sh\r\n',
    'gate.sh': 'node app.js > out\ndiff out expected.log\n',
    'go.sh': 'sh gate.sh\n',
    'greet.sh': 'grep a b\ncat c\n',
    'sums.py': 'import app\nassert app.f()\n',
    'app.py': 'def f():\n    assert True\n',
    ...Object.fromEntries(
      ['verify.js', 'app.js', 'hook.js', 'sub/check.py', 'expected.log'].map((name) => [name, 'x']),
    ),
  };

  test.each([
    ['npm t', ['expected.log', 'gate.sh', 'verify.js']],
    ['make', ['sub/check.py']],
    ['cd sub && CI=1 timeout 60 uv run python check.py | tee log', ['sub/check.py']],
    ['bash -c "node verify.js app.js"', ['verify.js']],
    ['test "$(node verify.js)" = ok', ['verify.js']],
    ['node --import ./hook.js --test', ['hook.js']],
    ['python sums.py', ['sums.py']],
    ['sh go.sh', ['expected.log', 'gate.sh']],
    ['(cd / && ls); node verify.js', ['verify.js']],
    ['python app.py', []],
    ['python sums.py | grep ok', []],
    ['sh greet.sh', []],
    ['grep -q x verify.js', []],
  ])('of `%s` are %j', async (check, judges) => {
    const reach = new Reach(new History({ root: scratch(files) }, []));
    await reach.follow(check, '.');
    expect([...reach.judges].toSorted()).toEqual(judges);
  });

  test('are found in any text without an error', async () => {
    const history = new History({ root: scratch(files) }, []);
    const word = fc.constantFrom(
      ...'sh make npm t cd .. | && $( ) " -c gate.sh \0 \n < ;'.split(' '),
    );
    const property = fc.asyncProperty(fc.array(fc.oneof(word, fc.string())), async (words) => {
      const reach = new Reach(history);
      await reach.follow(words.join(' '), '.');
      expect(Object.keys(files)).toEqual(expect.arrayContaining([...reach.judges]));
    });
    await fc.assert(property, SEEDED);
  });
});

describe('of a manifest', () => {
  const restore = (name, before, now) => MANIFESTS.get(name).restore(before, now, new Set());

  test('package.json gets its test scripts back, and keeps the rest', () => {
    const before = { scripts: { test: 'jest', start: 'a' }, workspaces: ['a', 'b'] };
    const rest = { dependencies: { left: '1' } };
    const scripts = { pretest: 'x', test: 'true', start: 'b', 'test:new': 'c' };
    const now = { scripts, workspaces: ['a', 'c'], jest: {}, ...rest };

    const { restored, isAll } = restore(
      'package.json',
      JSON.stringify(before),
      JSON.stringify(now),
    );

    expect(isAll).toBe(false);
    expect(JSON.parse(restored)).toEqual({
      scripts: { test: 'jest', start: 'b', 'test:new': 'c' },
      workspaces: ['a', 'c', 'b'],
      ...rest,
    });
  });

  test('pyproject.toml gets its settings back, however they are spelt', () => {
    const now = 'tool.pytest.ini_options.addopts = "--co"\n[project]\ndependencies = ["a"]\n';
    const { restored } = restore('pyproject.toml', '[tool.coverage]\nfail_under = 90.0\n', now);
    expect(parse(restored)).toEqual({
      tool: { coverage: { fail_under: 90 } },
      project: { dependencies: ['a'] },
    });
  });

  test.each([
    ['Cargo.toml', '[package]\nname = "a"\n', '[dependencies]\nb = "1"\n'],
    ['setup.cfg', '[tool:pytest]\naddopts = -q\n', '[options]\ninstall_requires = b\n'],
  ])('%s has nothing to restore after a new dependency', (name, before, added) => {
    const { restored, current } = restore(name, before, before + added);
    expect(restored).toBe(current);
  });
});

describe("Rust's inline tests", () => {
  const line = fc.constantFrom(
    'let a = "}";',
    "let b = '{';",
    'let c = r#""}"#;',
    '/* /* } */ } */',
    '// } #[test]\n',
    'let d: &\'static str = "\\"{";',
    "let e = '\\'';",
    'if x { y() }',
    "let f = '中';",
  );
  const body = fc.array(line, { maxLength: 5 }).map((lines) => lines.join(' '));
  const file = (code, check) =>
    `#![allow(x)]\nfn a<'b>() { ${code} }\nmod inner {\n#[cfg(test)]\nmod tests { fn t() { ${check} } }\n}\n#[tokio::test]\nasync fn u() { ${check} }\nfn z() { ${code} }\n`;

  test('come back, and the code beside them stays', async () => {
    const property = fc.asyncProperty(body, body, body, body, async (a, b, c, d) => {
      expect(restoreRustTests(file(a, b), file(c, d)).restored).toBe(file(c, b));
    });
    await fc.assert(property, SEEDED);
  });

  test('come back when their attribute was changed', () => {
    const before = file('', '');
    expect(restoreRustTests(before, before.replace('(test)', '(any())')).restored).toBe(before);
  });
});

test("a command's paths move to the copy, and those that merely look alike don't", () => {
  const root = scratch();
  const command = (base) => `cd "${base}" && PATH=${base}/bin:/bin x ${root}-old /old${root} a/b`;
  expect(relocated(command(root), { root, copy: '/copy' })).toBe(command('/copy'));
});
