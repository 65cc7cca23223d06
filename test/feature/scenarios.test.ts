import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, world, write } from '../support/world.ts';
import { lateFees, table, taskWith } from './support.ts';

const GIVE_UP = call('give_up', { reason: 'No.' });
const ONE = 'Feature: Fees\n  Scenario: On time\n    Then nothing is due\n';

test('a draft is held against the scenarios alone, and its gap is shown', async () => {
  const { run, requests } = await world({
    files: {
      'task.yaml': taskWith({ scenarios: 'features/**', draft: true, changed: true }),
      'features/old.feature': 'Feature: Old\n  Scenario: Old\n    Then all is well\n',
    },
    script: [
      'Done.',
      write('features/fees.feature', ONE),
      'Done.',
      table(['Free', 'In time'], ['Letters']),
      table(['Free', 'On time'], ['Letters', '', '', 'no printer']),
    ],
  });
  const { result } = await run('--task', 'task.yaml');

  expect(requests[1].last).toContain('No new or changed .feature file');
  expect(requests[3].last).toContain('holds no Markdown table');
  expect(requests[4].last).toContain('No row has the scenario "On time" (features/fees.feature:2)');
  expect(requests[4].last).toContain('There is no scenario "In time". The nearest is "On time"');
  expect(requests[4].last).toContain('"Letters": it has no scenario, and its Gap is empty');
  expect(result).toMatchObject({
    status: 'verified',
    caveats: [expect.stringMatching(/Letters.*no printer/)],
  });
});

const UNFINISHED = {
  'task.yaml': taskWith({ scenarios: 'features/**' }),
  'cucumber.json': '{ "default": { "tags": "not @later" } }',
  'features/more.feature': `\ufeffFeature: More
  Scenario: Undefined
    Then nobody wrote this
  Scenario: Pending
    Then it is pending
  Scenario: Skipped
    Then it is skipped
  @later
  Scenario: Filtered
    Given a book borrowed on 2027-03-01
`.replaceAll('\n', '\r\n'),
  'features/step_definitions/more.js': `import { Then } from '@cucumber/cucumber';
Then('it is {word}', (status) => status);`,
};
const LOANS = ['Three weeks', 'Days beyond three weeks are late'];
const rowsWith = (gap) =>
  table(
    LOANS,
    ...['Undefined', 'Pending', 'Skipped', 'Filtered'].map((name) => ['More', name, '', gap]),
  );

test('real Cucumber: only a pass is a pass, and an explained gap is a caveat', async () => {
  const { run, requests, folder } = await lateFees({
    files: UNFINISHED,
    script: [
      write('features/more.feature', 'Feature: Less'),
      rowsWith(''),
      rowsWith('next release'),
    ],
  });
  const { result } = await run('--task', 'task.yaml');

  expect(requests[1].last).toContain('protected');
  for (const lack of [
    '"Undefined" is undefined',
    '"Pending" is pending',
    '"Skipped" is skipped',
    '"Filtered" did not run',
  ]) {
    expect(requests[2].last).toContain(lack);
    expect(result.caveats.join()).toContain(`${lack} (next release)`);
  }
  expect(requests[2].last).not.toContain('"Three weeks"');
  expect(result).toMatchObject({
    status: 'verified',
    files: [],
    evidence: [{ output: '3 of 6 tests passed.' }],
  });
  expect(readdirSync(folder).filter((name) => name.startsWith('.waymark'))).toEqual([]);
});

test('real Cucumber: no gap excuses a failure', async () => {
  const { run, requests } = await lateFees({
    files: {
      'task.yaml': UNFINISHED['task.yaml'],
      'src/loans.js': 'export const daysLate = () => 0;',
    },
    script: [table([...LOANS, '', 'It is flaky.']), GIVE_UP],
  });
  const { result } = await run('--task', 'task.yaml');

  expect(requests[1].last).toMatch(/no Gap can excuse:\n- Days beyond.*0 !== 3/s);
  expect(result.status).toBe('stopped');
});

const elsewhere = (command, script) =>
  world({
    files: {
      'task.yaml': taskWith({ scenarios: '*.feature' }),
      '.agents/waymark.yaml': JSON.stringify({ runners: { scenarios: command } }),
      'fees.feature': ONE,
      'old.xml': '<testsuite><testcase name="on time"/></testsuite>',
      'fees.test.mjs': `import test from 'node:test'; test('is free', () => {}); test.todo('later');`,
    },
    script,
  });

test('a configured command gives JUnit XML, and needs trust', async () => {
  const command = 'node --test --test-reporter=junit --test-reporter-destination="$WAYMARK_REPORT"';
  const script = [table(['Free', 'On time', 'later']), table(['Free', 'On time', 'is free'])];
  const { run, requests } = await elsewhere(command, script);

  const untrusted = await run('--task', 'task.yaml');
  expect([untrusted.code, requests.length]).toEqual([2, 0]);
  expect(untrusted.stderr).toContain('runners.scenarios');

  const { result } = await run('--task', 'task.yaml', '--trust');
  expect(requests[1].last).toContain('the test "later" is skipped');
  expect(result.status).toBe('verified');
});

test.each([
  ['cat old.xml', 'wrote no report'],
  ['ln -s "$PWD/old.xml" "$WAYMARK_REPORT"', 'wrote no report'],
  ['echo "<a" > "$WAYMARK_REPORT"', "report can't be read"],
  [
    'mkdir "$WAYMARK_REPORT"; cp old.xml "$WAYMARK_REPORT"; exit 3',
    'No test failed, but the exit was 3',
  ],
])('`%s` is no evidence', async (command, complaint) => {
  const { run, requests } = await elsewhere(command, [table(['Free', 'On time']), GIVE_UP]);
  const { result } = await run('--task', 'task.yaml', '--trust');

  expect(requests[1].last).toContain(complaint);
  expect(result.status).toBe('stopped');
});
