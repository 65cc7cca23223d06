import { describe, expect, test } from 'vitest';
import { call, world, write } from '../support/world.ts';

const GIVE_UP = call('give_up', { reason: 'Enough.' });

/** What became of one piece of evidence, given these files and this answer. */
async function outcome(evidence, files, answer = 'Done.') {
  const task = JSON.stringify({ result: 'Work', evidence: [evidence] });
  const script = [typeof answer === 'string' ? answer : JSON.stringify(answer), GIVE_UP];
  const { run } = await world({ files: { ...files, 'task.yaml': task }, script });
  const { result } = await run('--task', 'task.yaml');
  expect(result.status).toBe(result.evidence[0].held ? 'verified' : 'stopped');
  return result.evidence[0];
}

test('run: honours cwd and timeout', async () => {
  expect((await outcome({ run: 'test -f here', cwd: 'sub' }, { 'sub/here': '' })).held).toBe(true);
  expect((await outcome({ run: 'true', cwd: 'gone' }, {})).output).toContain('does not exist');
  expect((await outcome({ run: 'sleep 600', timeout: '200ms' }, {})).output).toContain('timed out');
});

test.each([
  ['missing', {}, undefined, false],
  ['empty', { a: '' }, undefined, false],
  ['blank', { a: '\ufeff \n' }, undefined, false],
  ['a folder', { 'a/b': 'x' }, undefined, false],
  ['binary', { a: Buffer.from([0, 1, 2, 0, 0, 255]) }, undefined, true],
  ['without the text', { a: 'Sum' }, 'Total', false],
  ['with the text, in UTF-16', { a: Buffer.from('\ufeff合计 Total', 'utf16le') }, '合计', true],
])('file: %s', async (_name, files, contains, held) => {
  expect((await outcome({ file: 'a', contains }, files)).held).toBe(held);
});

describe('schema', () => {
  const schema = {
    type: 'object',
    properties: { n: { type: 'integer' } },
    required: ['n'],
    additionalProperties: false,
  };
  const files = { 's.json': `\ufeff${JSON.stringify(schema)}` };

  test.each([
    ['{"n": 1}', undefined],
    ['Here:\n```json\n{"n": 1}\n```', undefined],
    ['{"n": "1"}', 'n: The type "string" is invalid. Expected "integer".'],
    ['{"n": 1, "m": 2}', 'Property "m" is not allowed.'],
    ['{}', 'Missing "n".'],
    ['Per note [1]: {"n": 1}', undefined],
    ['One.', expect.stringContaining('not valid JSON')],
    ['```\n{"n": 1}\n```\n```\n{"n": "x"}\n```', expect.stringContaining('more than one')],
  ])('%j', async (answer, output) => {
    const evidence = await outcome({ schema: 's.json' }, files, answer);
    expect([evidence.held, evidence.output]).toEqual([output === undefined, output]);
  });

  test('a property may be called "type", and a pattern may escape a hyphen', async () => {
    const loose = { properties: { type: { pattern: '^\\d\\-x$' } } };
    expect(
      (await outcome({ schema: 's.json' }, { 's.json': JSON.stringify(loose) }, { type: '1-x' }))
        .held,
    ).toBe(true);
  });

  test('`of` checks a file and not the answer', async () => {
    const evidence = await outcome(
      { schema: 's.json', of: 'o.json' },
      { ...files, 'o.json': '{}' },
      { n: 1 },
    );
    expect(evidence.held).toBe(false);
  });
});

describe('quotes', () => {
  const files = {
    'notes/a.md':
      '# Notes\r\n\r\nFinance will send the\r\n  budget by Friday.\r\nSomeone should fix the “login” page.\r\n',
    'notes/b.md': '会议纪要\n运营组负责周五前\n提交报告。\n',
  };
  const check = (answer) => outcome({ quotes: 'notes/*.md', verbatim: ['owner'] }, files, answer);
  const BUDGET = 'Finance will send the budget';

  test('each item comes with its file and line', async () => {
    const { citations } = await check({
      actions: [
        { quote: BUDGET, owner: 'Finance' },
        { quote: 'fix the "login" page', owner: 'unknown' },
        { quote: '运营组负责周五前提交报告', owner: '运营组' },
      ],
      tags: ['weekly'],
    });
    expect(citations.map(({ item, file, line }) => `${item} ${file}:${line}`)).toEqual([
      'actions[0] notes/a.md:3',
      'actions[1] notes/a.md:5',
      'actions[2] notes/b.md:2',
    ]);
  });

  test.each([
    ['an invented quote', [{ quote: 'Legal will sign', owner: 'Legal' }], 'does not occur'],
    ['an empty quote', [{ quote: ' ', owner: 'unknown' }], 'no "quote"'],
    [
      'an item without one',
      [{ quote: BUDGET, owner: 'Finance' }, { owner: 'unknown' }],
      '[1]: it has no "quote"',
    ],
    [
      'an owner from elsewhere in the notes',
      [{ quote: 'Someone should fix', owner: 'Finance' }],
      '"unknown"',
    ],
    ['part of a name', [{ quote: BUDGET, owner: 'Fin' }], 'not in the item'],
    ['an empty owner', [{ quote: BUDGET, owner: '' }], 'not in the item'],
    ['a missing owner', [{ quote: BUDGET }], 'is missing'],
    ['a list of plain words', ['Sign the deal'], 'does not occur'],
    ['a second list', { a: [{ quote: BUDGET, owner: 'Finance' }], b: [{ task: 'Sign' }] }, 'b[0]'],
    [
      'an item inside a group',
      [{ items: [{ quote: BUDGET, owner: 'Finance' }, { task: 'x' }] }],
      'items[1]',
    ],
    [
      'plain words beside an empty list',
      { actions: ['Sign the deal'], risks: [] },
      'does not occur',
    ],
    ['a checkbox', '- [ ] Sign the deal', 'no JSON'],
    [
      'a quote that begins within a word',
      [{ quote: 'ance will send', owner: 'ance' }],
      'does not occur',
    ],
    ['no list at all', { summary: 'Nothing' }, 'no list'],
  ])('refuses %s', async (_name, answer, complaint) => {
    expect(await check(answer)).toMatchObject({
      held: false,
      output: expect.stringContaining(complaint),
    });
  });

  test('the checked file is never its own source', async () => {
    const own = { 'a.txt': 'Hello there', 'out.txt': '[{"quote": "made up"}]' };
    expect((await outcome({ quotes: '*.txt', of: 'out.txt' }, own)).held).toBe(false);
  });
});

describe('judge', () => {
  const files = { 'task.yaml': 'result: Write\nevidence: [{ judge: Names its source. }]' };
  const verdict = (held) =>
    JSON.stringify({ held, reason: held ? 'Fine.' : 'No source is named.' });

  test('has a fresh context, can send work back, and is never enough for verified', async () => {
    const first = { ...write('report.md', 'Sales rose.'), text: 'PRIVATE THOUGHT' };
    const script = [first, 'Written.', verdict(false), 'Per the ledger.', verdict(true)];
    const { run, requests } = await world({ files, script });

    const { result } = await run('--task', 'task.yaml');

    expect(result).toMatchObject({
      status: 'answered',
      answer: 'Per the ledger.',
      steps: 3,
      evidence: [{ held: true }],
    });
    expect(requests[2].headers['x-waymark-purpose']).toBe('judge');
    expect(requests[2].raw).toContain('Sales rose.');
    expect(requests[2].raw).not.toContain('PRIVATE THOUGHT');
    expect(requests[3].last).toContain('No source is named.');
  });

  test('new wording alone stops the run at the sixth failure, after one warning', async () => {
    const { run, requests } = await world({
      files,
      script: (_, n) => (n % 2 ? verdict(false) : `Draft ${n}`),
    });
    expect((await run('--task', 'task.yaml')).result).toMatchObject({
      status: 'stopped',
      steps: 6,
    });
    expect(requests.at(-2).raw.split('Warning')).toHaveLength(2);
  });

  test('an unclear verdict is a no, and the same answer is not judged twice', async () => {
    const { run } = await world({
      files,
      script: ['Same.', 'Passable, perhaps.', 'Same.', 'Same.'],
    });
    expect((await run('--task', 'task.yaml')).result.status).toBe('stopped');
  });
});

test.each([
  ['schema: gone.json', 'gone.json does not exist'],
  ['schema: task.yaml', 'is not JSON'],
  ['schema: type.json', 'is not a type'],
  ['schema: ref.json', 'leads nowhere'],
  ['schema: pattern.json', 'Invalid regular expression'],
  ['quotes: gone.md', 'gone.md is not a file'],
])('evidence that could never hold is refused before any request: %s', async (line, complaint) => {
  const { run, requests } = await world({
    files: {
      'type.json': '{"items": {"type": "objct"}}',
      'ref.json': '{"$ref": "#/nope"}',
      'pattern.json': '{"pattern": "("}',
      'task.yaml': `result: Work\nevidence:\n  - ${line}`,
    },
  });
  const { code, stderr } = await run('--task', 'task.yaml');
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain(complaint);
});
