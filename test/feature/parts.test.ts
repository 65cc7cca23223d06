import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFeature } from '../../src/plugins/specs/gherkin.ts';
import { parseTable, reviewTable } from '../../src/plugins/specs/table.ts';
import { parseTestReport } from '../../src/plugins/specs/test-report.ts';
import { table } from './support.ts';

const CHINESE = `# language: zh-CN
功能: 罚款
  场景: 按时归还
    那么 罚款为 0
  规则: 逾期
    场景大纲: 逾期归还
      那么 罚款为 <金额>
      例子:
        | 金额 |
        | 25 |
        | 50 |
`;
const { scenarios } = parseFeature(CHINESE, '罚款.feature');

test('Chinese keywords, rules and outlines are read', () => {
  expect(scenarios.map(({ name, place, cases }) => [name, place, cases.length])).toEqual([
    ['按时归还', '罚款.feature:3', 1],
    ['逾期归还', '罚款.feature:6', 2],
  ]);
});

test.each([
  ['功能: 罚款\n', '# language: zh-CN'],
  ['Feature: a\n Scenario: b\n', 'a.feature:2 has no steps'],
  ['Feature: a\n Scenario:\n  Given c\n', 'a.feature:2 has no name'],
  ['Feature: a\n Scenario Outline: b\n  Given <c>\n  Examples:\n  | c |\n', 'has no examples'],
])('%j is refused', (source, fault) => {
  expect(parseFeature(source, 'a.feature').faults.join()).toContain(fault);
});

test('a table gives back its cells, whatever they hold and whatever stands around it', async () => {
  const cell = fc.stringMatching(/^[a-z罚][a-z |:*-]{0,12}[0-9]$/);
  const rows = fc.array(fc.tuple(cell, cell, cell, cell), { minLength: 1 });
  const property = fc.property(rows, fc.constantFrom('\n', '\r\n'), (cells, end) => {
    const written = table(...cells.map((row) => row.map((one) => one.replaceAll('|', '\\|'))));
    const text = `| a | b |\n| - | - |\n| c | d |\n\n${written}\n\nx | y`.replaceAll('\n', end);
    expect(parseTable(text).map(Object.values)).toEqual(cells);
  });
  await fc.assert(property, { seed: 6 });
});

const junit = (...cases) =>
  parseTestReport(`<testsuites><testsuite>${cases.join('')}</testsuite></testsuites>`);
const ON_TIME = '<testcase classname="fees" name="test_on_time"/>';
const LATE = ['<testcase name="逾期归还 -- @1.1"/>', '<testcase name="逾期归还 -- @1.2"/>'];
const ROWS = [
  ['free', '`按时归还`', 'fees.test_on_time', '-'],
  ['fee', '逾期归还'],
];
const review = (rows, tests) => reviewTable(parseTable(table(...rows)), scenarios, tests);

test('a row holds by the test that it names, or by tests of its scenario’s name', () => {
  expect(review(ROWS, junit(ON_TIME, ...LATE))).toEqual({ faults: [], gaps: [] });
});

test.each([
  ['an example left out', [ON_TIME, LATE[0]], 'ran in 1 of its 2 cases'],
  [
    'a skipped test',
    [
      '<testcase name="x" classname="y"/>',
      ON_TIME.replace('/>', '><skipped/></testcase>'),
      ...LATE,
    ],
    'is skipped',
  ],
  [
    'a test that is only printed',
    [`<system-out><![CDATA[\u001b[31m${ON_TIME}]]></system-out>`, ...LATE],
    'did not run',
  ],
  ['a test of a longer name', [ON_TIME.replace('time', 'time_too'), ...LATE], 'did not run'],
])('%s is no pass', (_, cases, fault) => {
  expect(review(ROWS, junit(...cases)).faults).toEqual([expect.stringContaining(fault)]);
});

test('gaps alone are no evidence', () => {
  const rows = ROWS.map(([requirement, scenario]) => [requirement, scenario, '', 'no time']);
  expect(review(rows, junit()).faults).toEqual([expect.stringContaining('No scenario passed')]);
});

test('a report that broke off is refused', () => {
  expect(() => parseTestReport('{"testRunStarted":{}}')).toThrow('no run that finished');
  expect(() => parseTestReport(`<testsuite>${ON_TIME}`)).toThrow('end tag');
});
