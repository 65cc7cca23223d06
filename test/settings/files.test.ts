import { join } from 'node:path';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { formatDuration } from '../../src/core/limits.ts';
import { DURATION } from '../../src/machinery/values.ts';
import { parseConfigFile } from '../../src/settings/config-file.ts';
import { contractOf, setupOf } from '../../src/settings/contract.ts';
import { readTaskFile } from '../../src/settings/read.ts';
import { parseTaskFile } from '../../src/settings/task-file.ts';
import { scratch } from '../support/scratch.ts';

const FULL = `result: 整理会议纪要里的行动项
evidence:
  - run: npm test
    timeout: 5m
  - file: out/report.md
    contains: 1.10
  - quotes: meeting.md
    verbatim: [owner, due]
  - run: true
constraints: One alone.
boundaries:
  protect: [test/**]
  services: [localhost:5432, 6379]
  network:
stop: { steps: 50, time: 20m, cost: 2 }
`;

const PARSED = {
  result: '整理会议纪要里的行动项',
  evidence: [
    { kind: 'run', subject: 'npm test', timeout: 300_000 },
    { kind: 'file', subject: 'out/report.md', contains: '1.10' },
    { kind: 'quotes', subject: 'meeting.md', verbatim: ['owner', 'due'] },
    { kind: 'run', subject: 'true' },
  ],
  constraints: ['One alone.'],
  boundaries: { protect: ['test/**'], services: ['localhost:5432', '6379'] },
  stop: { steps: 50, time: 1_200_000, cost: 2 },
};

test.each([
  ['UTF-8', FULL],
  ['a BOM and CRLF', `\ufeff${FULL.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${FULL}`, 'utf16le')],
  ['GBK', iconv.encode(FULL, 'gbk')],
])('a task file saved with %s reads the same', async (_name, bytes) => {
  const folder = scratch({ 'task.yaml': bytes });
  expect(await readTaskFile(join(folder, 'task.yaml'), folder)).toEqual(PARSED);
});

test.each([
  ['result: x\nevidense: []', 't:2: unknown key "evidense". Did you mean "evidence"?'],
  ['Result: x', 't:1: unknown key "Result". Did you mean "result"?'],
  ['evidence: []', 't:1: "result" is required.'],
  ['', 't:1: "result" is required.'],
  ['- a', 't:1: the file must be keys and values.'],
  ['result: x\nevidence:\n  - run: a\n  - rnu: b', 't:4: unknown key "rnu". Did you mean "run"?'],
  ['result: x\nevidence:\n  - run: a\n    file: b', `t:4: "file" can't share an item with "run"`],
  ['result: x\nevidence:\n  - run: a\n    contains: b', 't:4: "contains" belongs with file'],
  ['result: x\nevidence:\n  - run:', 't:3: "evidence" needs one of run, file'],
  ['result: x\nevidence:\n  - npm test', 't:3: each item of "evidence" must name its kind'],
  ['result: Fix issue #12 in login', 't:1: "#12 in login" would be lost'],
  ['result: x\nevidence:\n  - run: a\n  -', 't:4:'],
  [
    'result: x\nconstraints:\n  - Note: be brief',
    't:3: "constraints" must be text (put it in quotes',
  ],
  ['result: x\nstop:\n  steps: many', 't:3: "steps" must be a whole number above 0.'],
  ['result: x\nstop:\n  cost: -1', 't:3: "cost" must be an amount'],
  [
    'result: x\nboundaries:\n  protected: [a]',
    't:3: unknown key "protected". Did you mean "protect"?',
  ],
  ['result: x\nboundaries:\n  protect: [*.md]', /^t:3: .*quotes/],
  ['result: x\nresult: y', /^t:2: .*Keep one/],
  ['result: x\nstop:\n\tsteps: 1', /^t:3: .*spaces/],
  ['result: x\nversion: 2', 't:2: "version" must be 1'],
])('%j is refused with its line and a fix', (source, complaint) => {
  expect(() => parseTaskFile(source, 't')).toThrow(complaint);
});

test('whatever a file holds, it is read or refused with a place', async () => {
  const pieces = [
    'result',
    'evidence',
    'run',
    'checks',
    'stop',
    ': ',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    '*a',
    '&a ',
    '!x ',
    '1',
    'null',
    '"',
    ', ',
    '? ',
    '<<',
  ];
  const sources = fc
    .array(fc.constantFrom(...pieces), { maxLength: 14 })
    .map((parts) => parts.join(''));
  const refusalOf = (parse, source) => {
    try {
      parse(source, 't');
      return 'InputError: t:1: ';
    } catch (error) {
      return String(error);
    }
  };
  const property = fc.asyncProperty(
    sources,
    fc.constantFrom(parseTaskFile, parseConfigFile),
    async (source, parse) => {
      expect(refusalOf(parse, source)).toMatch(/^InputError: t:\d+: /);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('a duration reads back as it is printed', async () => {
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 500_000 }), async (seconds) => {
    expect(DURATION.parse(formatDuration(seconds * 1000))).toBe(seconds * 1000);
  });
  await fc.assert(property, { seed: 1 });
  expect(
    ['90', '1.5h', '20 min', '0', '5x', '1m junk'].map((text) => DURATION.parse(text)),
  ).toEqual([90_000, 5_400_000, 1_200_000, undefined, undefined, undefined]);
});

test('flags beat the task file, which beats config, and lists add up', () => {
  const config = parseConfigFile(
    'stop: { steps: 1, cost: 1, time: 1 }\nboundaries: { protect: a }\nchecks: [make]',
    'c',
  );
  const file = parseTaskFile(
    'result: x\nstop: { steps: 2, cost: 2 }\nboundaries: { protect: b }',
    't',
  );
  expect(contractOf(file, config, { maxSteps: '3', protect: ['c'] })).toMatchObject({
    stop: { steps: 3, cost: 2, time: 1000 },
    boundaries: { protect: ['a', 'b', 'c'] },
    onChange: [{ kind: 'run', subject: 'make' }],
  });
});

test("another provider doesn't inherit an address, so its key never goes there", () => {
  const before = { model: 'compatible/a', baseUrl: 'http://127.0.0.1:1/v1', contextWindow: 4096 };
  expect(setupOf(before, { model: 'anthropic/b' }).baseUrl).toBeUndefined();
  expect(setupOf(before, { model: 'compatible/b' })).toMatchObject({
    baseUrl: before.baseUrl,
    contextWindow: undefined,
  });
});
