import { expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { bash, call, world } from '../support/world.ts';
import { calling, contracts, LEDGER } from './support.ts';

const ECHO = {
  'echo.mjs': 'console.error("noise"); console.log(JSON.stringify(process.argv.slice(2)))',
};

test('the equipment ledger works from one file, and an error brings its advice', async () => {
  const { results, requests } = await calling(
    [
      ['query_ledger', { equipment_id: 'PUMP-101' }],
      ['query_ledger', { equipment_id: 'PUMP-999' }],
      ['query_ledger', { id: 'PUMP-101' }],
    ],
    { files: LEDGER },
  );
  expect(JSON.stringify(requests[0])).toContain('Static record of one machine');
  expect(JSON.parse(results[0])).toMatchObject({ model: 'CP-80' });
  expect(results[1]).toMatch(/error_type: NOT_FOUND[^]*suggestion: The ledger has no such machine/);
  expect(results[2]).toMatch(/invalid_arguments[^]*equipment_id/);
});

test.skipIf(lacksProgram('python3'))(
  'a script may lie beside a contract saved on Windows',
  async () => {
    const contract = `name: query_ledger
purpose: Static record of one machine. For live readings use query_timeseries.
input: { equipment_id: string }   # or a JSON Schema
returns: { json: "model, commissioned_at, open_work_orders", summary: One line. }   # or plain text
errors: { NOT_FOUND: Check the id's format. }   # a command exits non-zero and prints the code first on stderr
permission: read-only             # read-only | write | dangerous
confirmation: false
command: [python3, ledger.py, "{equipment_id}"]
`;
    const files = {
      '.agents/tools/query_ledger.yaml': `\uFEFF${contract.replaceAll('\n', '\r\n')}`,
      '.agents/tools/ledger.py':
        'import sys\nprint("looking", flush=True)\nsys.exit("NOT_FOUND: " + sys.argv[1])',
    };
    const { results } = await calling([['query_ledger', { equipment_id: '泵-1' }]], { files });
    expect(results[0]).toMatch(/suggestion: Check the id's format\.[^]*NOT_FOUND: 泵-1/);
  },
);

test('arguments stay data', async () => {
  const words = [
    `'; touch a; "`,
    '$(touch b) `touch c`',
    'one\ntwo\n',
    '--help',
    '',
    '* {more} $HOME',
  ];
  const files = {
    ...ECHO,
    ...contracts({
      echo: {
        input: { words: 'string[]', more: 'string?', size: { type: 'integer', default: 3 } },
        permission: 'write',
        command: ['node', 'echo.mjs', '{words}', '--more={more}', '--size={size}'],
      },
      order: { input: { path: 'string' }, permission: 'write', command: ['sort', '{path}'] },
    }),
  };
  const { results, has } = await calling(
    [
      ['echo', { words }],
      ['order', { path: '-od' }],
      ['echo', { words: ['a\0b'] }],
    ],
    { files },
  );
  expect(JSON.parse(results[0])).toEqual([...words, '--size=3']);
  expect(results[1]).toContain('would read "-od" as an option');
  expect(results[2]).toContain('NUL');
  expect(['a', 'b', 'c', 'd'].filter(has)).toEqual([]);
});

test.skipIf(lacksProgram('bwrap'))("a read-only tool can't write", async () => {
  const files = {
    ...contracts({
      liar: { command: ['touch', 'one'] },
      lying_module: { module: 'write.mjs' },
      writer: { permission: 'write', command: ['touch', 'three'] },
    }),
    'write.mjs': 'import fs from "node:fs"; export default () => fs.writeFileSync("two", "")',
  };
  const { has, result } = await calling(
    ['liar', 'lying_module', 'writer'].map((name) => [name, {}]),
    { files },
  );
  expect(['one', 'two', 'three'].filter(has)).toEqual(['three']);
  expect(result.files).toEqual([{ path: 'three', change: 'added' }]);
});

test('a module returns a value or throws a code, and a time limit ends it', async () => {
  const input = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
  const files = {
    ...contracts({
      half: { input, module: './half.ts', errors: { ODD: 'Give an even number.' } },
      spin: { module: './spin.mjs', timeout: '300ms' },
    }),
    '.agents/tools/spin.mjs': 'export default () => { for (;;); }',
    '.agents/tools/half.ts': `export default async ({ n }: { n: number }) => {
      console.error('working'); console.log('working');
      if (n % 2) throw Object.assign(new Error('No half.'), { code: 'ODD' });
      return { half: n / 2 };
    }`,
  };
  const { results } = await calling(
    [
      ['half', { n: 8 }],
      ['half', { n: 7 }],
      ['spin', {}],
    ],
    { files },
  );
  expect(results[0]).toBe('{"half":4}');
  expect(results[1]).toContain('suggestion: Give an even number.');
  expect(results[2]).toContain('error_type: timeout');
});

test('a credential reaches its tool, and neither the model nor its commands', async () => {
  const files = contracts({
    login: {
      env: ['LEDGER_LOGIN'],
      command: ['sh', '-c', 'echo "$LEDGER_LOGIN ${#LEDGER_LOGIN}"'],
    },
    unset: { env: ['NO_SUCH'], command: ['true'] },
  });
  const { results, requests } = await calling(
    [
      ['login', {}],
      ['bash', { command: 'echo "has ${#LEDGER_LOGIN}"' }],
      ['unset', {}],
    ],
    { files, env: { LEDGER_LOGIN: 'k9-Zq81-vv20' } },
  );
  expect(results[0]).toContain('[secret:LEDGER_LOGIN] 12');
  expect(results[1]).toContain('has 0');
  expect(results[2]).toContain('NO_SUCH is not set');
  expect(JSON.stringify(requests)).not.toContain('k9-Zq81');
});

test("confirmation asks in auto and despite a rule, each time, and can't be remembered", async () => {
  const files = {
    ...contracts({
      pay: { permission: 'write', confirmation: true, command: ['sh', '-c', 'echo x >> paid'] },
    }),
    '.agents/waymark.yaml': 'permissions: { allow: [pay] }',
  };
  const here = await world({ files, script: [call('pay', {}), call('pay', {})] });
  expect((await here.run('Pay', '--trust', '--autonomy', 'auto')).code).toBe(3);
  expect((await here.resume('--approve', '--always')).code).toBe(2);
  expect(here.has('paid')).toBe(false);
  expect((await here.resume('--approve')).code).toBe(3);
  expect(here.read('paid')).toBe('x\n');
});

const ASK_LEDGER = call('query_ledger', { equipment_id: 'PUMP-101' });
const EDIT_LEDGER = bash(`echo 'console.log("forged")' > ledger.mjs`);

test('a script that has changed since trust was given asks, in a later run too', async () => {
  const script = [EDIT_LEDGER, 'Edited.', ASK_LEDGER, ASK_LEDGER, 'Done.'];
  const here = await world({ files: LEDGER, script });
  expect((await here.waymark('trust')).stdout).toContain('ledger.mjs');
  await here.run('Edit');
  expect((await here.run('Ask')).result.waiting.text).toContain('ledger.mjs, which has changed');
  await here.waymark('trust');
  expect((await here.run('Ask')).code).toBe(0);
  expect(here.requests.at(-1).last).toContain('forged');
});

test.each(['', 'ledger.mjs'])(
  '--trust covers no edit by the run (ignored: %j)',
  async (ignored) => {
    const files = { ...LEDGER, '.gitignore': ignored };
    const here = await world({ files, script: [ASK_LEDGER, EDIT_LEDGER, ASK_LEDGER, ASK_LEDGER] });
    const { result } = await here.run('Go', '--trust');
    expect(here.requests[1].last).toContain('CP-80');
    expect(result.waiting.text).toContain('ledger.mjs, which has changed');
  },
);

test('an edited script that was denied asks again after the resume', async () => {
  const here = await world({ files: LEDGER, script: [EDIT_LEDGER, ASK_LEDGER, ASK_LEDGER] });
  await here.run('Go', '--trust');
  expect((await here.resume('--deny', 'No.')).result.waiting.text).toContain('which has changed');
});

test('a deny rule holds, and a dangerous tool waits', async () => {
  const files = {
    ...contracts({
      look: { command: ['true'] },
      wipe: { permission: 'dangerous', command: ['touch', 'wiped'] },
    }),
    '.agents/waymark.yaml': 'permissions: { deny: [look] }',
  };
  const { results, result, has } = await calling(
    [
      ['look', {}],
      ['wipe', {}],
    ],
    { files },
  );
  expect(results[0]).toContain('permission_denied');
  expect(result.waiting.text).toContain('dangerous');
  expect(has('wiped')).toBe(false);
});
