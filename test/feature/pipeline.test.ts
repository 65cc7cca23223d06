import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { world, write } from '../support/world.ts';
import { lateFees, table, writeAll } from './support.ts';

const REQUEST = '/feature Charge 25 cents for each late day, up to 5 dollars';

const SCENARIOS = `Feature: Late fees
  Scenario: A late return is charged
    Then the fee for 3 late days is 75 cents
  Scenario: The fee is capped
    Then the fee for 30 late days is 500 cents
`;
const TABLE = table(
  ['25 cents a day', 'A late return is charged'],
  ['Up to $5', 'The fee is capped'],
);
const CODE = {
  'src/fees.js': 'export function fee(days) {\n  return Math.min(days * 25, 500);\n}\n',
  'src/receipt.js': "export const amount = (cents) => (cents === 0 ? 'free' : cents);\n",
  'features/step_definitions/fees.js': `import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import { fee } from '../../src/fees.js';
import { amount } from '../../src/receipt.js';
Then('the fee for {int} late days is {int} cents', (days, cents) => assert.equal(amount(fee(days)), cents));
Then('a timely return is free', () => assert.equal(amount(fee(0)), 'free'));
`,
};
const EXTRA = '# Feature: Receipts\n\n## Scenario: No fee\n\n* Then a timely return is free\n';
const verdict = (table, ...defects) => JSON.stringify({ table, defects });

const stageOf = ({ raw }) => /This is the stage \\"(\w+)/.exec(raw)[1];

/** Each stage plays its own replies, in order. */
const byStage = (replies) => (request) => replies[stageOf(request)].shift();

test('with real Cucumber and Stryker, it is sent back by a mutant, is killed, and resumes', async () => {
  const { run, resume, start, requests, read, folder } = await lateFees({
    hasChecks: true,
    script: byStage({
      specifier: [write('features/fees.feature', SCENARIOS), TABLE],
      coder: [write('features/fees.feature', 'Feature: Less'), writeAll(CODE), TABLE],
      cleaner: [TABLE],
      hardener: [TABLE, write('features/receipts.feature.md', EXTRA), TABLE],
      qa: [verdict(TABLE)],
    }),
  });
  const asked = (stage) => requests.filter((request) => stageOf(request) === stage);

  const waiting = await run(REQUEST, '--trust');
  expect(waiting.result).toMatchObject({ status: 'waiting', waiting: { kind: 'approval' } });
  expect(waiting.result.waiting.text).toContain(`features/fees.feature:\n${SCENARIOS.trim()}`);
  expect(asked('coder')).toEqual([]);

  // Killed while Stryker works on its copy of the project.
  const halfway = start(['resume', 'last', '--approve', '--json']);
  const leftovers = () => readdirSync(folder).filter((name) => name.startsWith('.waymark-'));
  const isMutating = () => leftovers().some((name) => existsSync(join(folder, name, 'copies')));
  await expect.poll(isMutating, { timeout: 120_000 }).toBe(true);
  halfway.child.kill('SIGKILL');
  await halfway.done;
  expect(asked('hardener')).toHaveLength(1);

  const { code, result } = await resume();
  expect(asked('coder')[1].last).toContain('protected');
  expect(asked('hardener')[1].last).toContain('src/receipt.js:1:35 `cents === 0` became `false`');
  expect(asked('hardener')[1].last).toContain('`\'free\'` became `""`, and no test reaches it');
  expect(asked('hardener')[1].last).not.toContain('src/loans.js');
  expect(code).toBe(0);
  expect(result).toMatchObject({
    status: 'verified',
    evidence: [
      { kind: 'scenarios', held: true, output: '6 of 6 tests passed.' },
      { kind: 'mutation', held: true, output: '8 of 8 mutants killed.' },
      { kind: 'run', held: true },
    ],
    caveats: [],
  });
  expect(requests).toHaveLength(10);
  expect(read('features/fees.feature')).toBe(SCENARIOS);
  expect(leftovers()).toEqual([]);
}, 360_000);

test('a missing tool is refused before the first stage', async () => {
  const files = { 'node_modules/@cucumber/cucumber/package.json': '{}' };
  const { run, requests } = await world({ files });
  const { code, stderr } = await run(REQUEST);

  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain('npm install -D @stryker-mutator/core');
});

test('with configured commands and the architect, a denial and a defect both go back', async () => {
  const config = {
    runners: { scenarios: 'cp tests.xml "$WAYMARK_REPORT"', mutation: 'true' },
    pipelines: { feature: { architect: true } },
  };
  const { run, resume, requests } = await world({
    files: {
      '.agents/waymark.yaml': JSON.stringify(config),
      'tests.xml': '<testsuite><testcase name="A late return is charged"/></testsuite>',
    },
    script(request, index) {
      if (index === 0) return write('fees.feature', SCENARIOS);
      const stage = stageOf(request);
      const gap = stage === 'specifier' ? TABLE : TABLE.replace(/\|$/, 'no clock |');
      if (stage !== 'qa') return gap;
      const isFirst = requests.filter((one) => stageOf(one) === 'qa').length === 1;
      return isFirst ? verdict(gap, 'fee.py:1 ignores the days') : verdict(gap);
    },
  });
  await run(REQUEST, '--trust');
  await resume('--deny');
  const { result } = await resume('--approve');

  const round = ['coder', 'cleaner', 'architect', 'hardener', 'qa'];
  expect(requests.map(stageOf)).toEqual([
    'specifier',
    'specifier',
    'specifier',
    ...round,
    ...round,
  ]);
  expect(requests[8].raw).toContain('fee.py:1 ignores the days');
  expect(result.status).toBe('verified');
  expect(result.caveats.join()).toContain('"The fee is capped" did not run (no clock)');
});
