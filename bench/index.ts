/** Measures the built command against its targets. docs/performance.md has the method. */

import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { GOAL_ROWS } from './goal.ts';
import { LARGE_ROWS } from './large.ts';
import { LONG_RUN_ROW } from './long-run.ts';
import { MANY_FILES_ROW } from './many-files.ts';
import { MEMORY_ROWS } from './memory.ts';
import { HEADING, lineFor, type Outcome, outcomeOf } from './report.ts';
import { SIZE_ROW } from './size.ts';
import { SKILL_ROWS } from './skills.ts';
import { START_ROWS, TOKEN_ROWS } from './start.ts';
import { STEP_ROWS } from './steps.ts';
import { TERMINAL_ROWS } from './terminal.ts';
import { TOOL_ROWS } from './tools.ts';

const ROWS = [
  ...START_ROWS,
  ...STEP_ROWS,
  LONG_RUN_ROW,
  ...MEMORY_ROWS,
  MANY_FILES_ROW,
  ...GOAL_ROWS,
  ...TOKEN_ROWS,
  ...SKILL_ROWS,
  ...TOOL_ROWS,
  ...TERMINAL_ROWS,
  SIZE_ROW,
  ...LARGE_ROWS,
];

const USAGE = `Usage: npm run bench -- [PART OF A ROW'S NAME]... [--rounds N] [--json]
Rows:\n${ROWS.map(({ name }) => `  ${name}`).join('\n')}`;

function readArguments() {
  const { values, positionals: filters } = parseArgs({
    allowPositionals: true,
    options: { json: { type: 'boolean' }, rounds: { type: 'string', default: '21' } },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds needs a whole number from 1.');
  const unknown = filters.find((filter) => !ROWS.some(({ name }) => name.includes(filter)));
  if (unknown) throw new Error(`No row's name contains "${unknown}".`);
  const isChosen = (name: string) => filters.some((filter) => name.includes(filter));
  const rows = ROWS.filter(({ name, isSlow }) => (filters.length > 0 ? isChosen(name) : !isSlow));
  return { rows, json: values.json, rounds: Number(values.rounds) };
}

async function main(): Promise<number> {
  const { rows, json, rounds } = readArguments();
  const processor = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
  const machine = `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${processor}`;
  if (!json) console.log(`${machine}\n\n${HEADING}`);

  const outcomes: Outcome[] = [];
  for (const row of rows) {
    const outcome = await outcomeOf(row, rounds);
    outcomes.push(outcome);
    if (!json) console.log(lineFor(outcome));
  }
  if (json) console.log(JSON.stringify({ machine, rounds, rows: outcomes }, null, 2));
  return outcomes.some(({ status }) => status === 'missed' || status === 'failed') ? 1 : 0;
}

process.exitCode = await main().catch((error: Error) => {
  console.error(`error: ${error.message}\n${USAGE}`);
  return 2;
});
