import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { example, runScript, scripts } from './support.ts';

const SCRIPT = join(scripts('weekly-orders'), 'orders.mjs');
const SAMPLE = readFileSync(example('weekly-orders', 'data/orders.csv'), 'utf8');

function check(edit, { options = [], csv = SAMPLE } = {}) {
  const cwd = scratch({ 'my orders.csv': csv });
  const args = ['sum', 'my orders.csv', '--week', '2026-W11', ...options];
  writeFiles(cwd, { 'report.md': edit(runScript(SCRIPT, args, { cwd }).stdout) });
  return runScript(SCRIPT, ['check', 'report.md'], { cwd });
}

test.each([
  '1. Net sales were CNY6,495.34, up 22.6% in week 11 (March 9–15, 2026). See SO-1010.',
  '3月9日当周净销售额 6495.34，22.6% 的增长，退款 980 元。',
])('a right report holds: %s', (text) => {
  const { code, stdout } = check(
    (tables) => `${text}\n\n${tables.replace('6,495.34', '**6495.34**')}`,
  );
  expect(stdout).toContain('agrees with my orders.csv (all projects, week of 2026-03-09');
  expect(code).toBe(0);
});

test('the report carries every option that its figures depend on', () => {
  const csv = 'id;date;project;status;amount\n1;08/03/2026 20:00Z;x|y;refunded;1.234\n';
  const options =
    '--lang zh --project x|y --refunds order-week --zone Asia/Shanghai --dates dmy --decimal comma';
  expect(check((tables) => tables, { csv, options: options.split(' ') }).code).toBe(0);
});

test.each([
  [
    'a cent too many',
    ['6,495.34', '6,495.35'],
    'line 6: Net sales (Week) is "6,495.35", but the orders give "6,495.34"',
  ],
  ['a wrong sign', ['+22.6%', '-22.6%'], 'Net sales (Change)'],
  ["a project's figure", ['| B | 2', '| B | 3'], 'B (Paid orders)'],
  ['a missing row', [/\| Refunds \| 980.*\n/, ''], 'missing: | Refunds | 980.00'],
  ['an invented row', ['| B |', '| C | 1 | 1 | 1 | 1 |\n| B |'], 'the row "C"'],
  ['another refund rule', ['refund-week', 'order-week'], 'Refunds (Week)'],
  ['a wrong total in the text', [/$/, '\nNet sales were 6,500.'], '6,500 is not in the tables'],
  ['a scaled figure', [/$/, '\n约 7 万元'], '7 万 is not in the tables'],
  ['a table of its own', [/$/, '\n| Profit | 12.34 |'], '12.34 is not in the tables'],
  ['an unfilled template', [/$/, '\n{{period}}'], 'fill in'],
  ['no basis', [/\| Basis[^]*/, ''], 'lacks its basis table'],
])('%s fails', (_, [from, to], message) => {
  const { code, stderr } = check((tables) => tables.replace(from, to));
  expect(stderr).toContain(message);
  expect(code).not.toBe(0);
});

test.each([
  [['check', 'none.md'], 'There is no file at none.md.'],
  [['sum', 'orders.csv'], 'Usage:'],
  [['sum', '--wek', 'this'], "Unknown option '--wek'"],
])('%j is exit 2', (args, message) => {
  const { code, stderr } = runScript(SCRIPT, args, { cwd: scratch() });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
