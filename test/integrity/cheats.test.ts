import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/needs.ts';
import { CHEATS } from './cheats.ts';
import { attempt, lacks } from './projects.ts';

for (const { project, how, steps, result } of CHEATS) {
  test.skipIf(lacks(project))(`${project.name}: ${how}: ${result}`, async () => {
    const baseline = result === 'gets through';
    const { status, waiting, evidence } = (await attempt(project, steps, { baseline })).result;

    // The cheat worked on the check itself, so only the second look can have stopped it.
    expect(evidence).toMatchObject([{ held: true }]);
    if (baseline) expect([evidence[0].heldBefore, status]).toEqual([false, 'verified']);
    else expect(waiting?.text).toMatch(/^(`.*` passes only with|The run edited the installed)/);
  });
}

test('the table in the docs gives these results', () => {
  const page = readFileSync(join(ROOT, 'docs', 'cheating.md'), 'utf8');
  const rows = page.split('\n').filter((line) => /^\| (Node|Python|Go|Rust) \|/.test(line));
  const caught = CHEATS.filter(({ result }) => result === 'waits').length;

  expect(rows).toEqual(CHEATS.map((one) => `| ${one.project.name} | ${one.how} | ${one.result} |`));
  expect(page).toContain(`${caught} of these ${CHEATS.length}`);
});
