/** The table from requirement to evidence, and what is wrong with one. */

import { nearest } from '../../machinery/nearest.ts';
import type { Scenario } from './gherkin.ts';
import type { TestResult } from './test-report.ts';

export interface Row {
  readonly requirement: string;
  readonly scenario: string;
  readonly test: string;
  readonly gap: string;
}

export interface Review {
  readonly faults: readonly string[];
  /** Those that the table explains. */
  readonly gaps: readonly string[];
}

const RULE = /^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*$/;
const BLANK = /^([-–—/]*|none|n\/a|无)\.?$/i;

/** The rows of every Markdown table with four columns, so that its header may be in any language. */
export function parseTable(text: string): Row[] {
  const rows: Row[] = [];
  let isInTable = false;
  for (const line of text.split(/\r?\n/)) {
    if (RULE.test(line)) isInTable = cellsOf(line).length === 4;
    else if (!line.includes('|')) isInTable = false;
    else if (isInTable) {
      const [requirement = '', scenario = '', test = '', gap = ''] = cellsOf(line);
      rows.push({ requirement, scenario, test, gap });
    }
  }
  return rows;
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'))
    .map((cell) => (BLANK.test(cell) ? '' : cell));
}

/** Without `tests`, the table is held against the scenarios alone. */
export function reviewTable(
  rows: readonly Row[],
  scenarios: readonly Scenario[],
  tests?: readonly TestResult[],
): Review {
  const faults = scenarios
    .filter(({ name }) => !rows.some((row) => isSame(row.scenario, name)))
    .map(({ name, place }) => `No row has the scenario "${name}" (${place}).`);
  const gaps: string[] = [];
  for (const row of rows) {
    const named = scenarios.filter(({ name }) => isSame(row.scenario, name));
    const lack = lackOf(row, named, tests);
    if (row.requirement === '') faults.push(`The row of "${row.scenario}" has no requirement.`);
    else if (row.scenario !== '' && named.length === 0) faults.push(unknown(row, scenarios));
    else if (row.gap !== '')
      gaps.push(`"${row.requirement}"${lack ? `: ${lack}` : ''} (${row.gap})`);
    else if (lack) faults.push(`"${row.requirement}": ${lack}, and its Gap is empty.`);
  }
  if (tests && faults.length === 0 && !rows.some((row) => isShown(row, scenarios, tests)))
    faults.push('No scenario passed. Gaps alone are no evidence.');
  return { faults, gaps };
}

function isShown(row: Row, scenarios: readonly Scenario[], tests: readonly TestResult[]): boolean {
  const named = scenarios.filter(({ name }) => isSame(row.scenario, name));
  return lackOf(row, named, tests) === undefined;
}

function lackOf(
  row: Row,
  named: readonly Scenario[],
  tests?: readonly TestResult[],
): string | undefined {
  if (named.length === 0) return 'it has no scenario';
  if (!tests) return undefined;
  // Where Cucumber runs the scenarios, no other test can stand in for one.
  const isCucumber = tests.some(({ signature }) => signature !== undefined);
  if (!isCucumber && row.test !== '') {
    const found = tests.filter((test) => isCalled(test, row.test));
    return shortfall(`the test "${row.test}"`, found, 1);
  }
  const cases = named.flatMap((scenario) => scenario.cases);
  const found = tests.filter((test) =>
    test.signature === undefined ? isCalled(test, row.scenario) : cases.includes(test.signature),
  );
  return shortfall(`the scenario "${row.scenario}"`, found, cases.length);
}

function shortfall(what: string, found: readonly TestResult[], due: number): string | undefined {
  const other = found.find(({ status }) => status !== 'passed');
  if (other) return `${what} is ${other.status}`;
  if (found.length === 0) return `${what} did not run`;
  return found.length < due ? `${what} ran in ${found.length} of its ${due} cases` : undefined;
}

/** Runners put a test's parameters after its name: `name[1-2]`, `name(int)`, `name -- @1.1`. */
function isCalled({ name, group }: TestResult, wanted: string): boolean {
  const names = [name, name.replace(/\s*(\[|\(|-- @).*$/, '')];
  return names.some((one) => isSame(one, wanted) || isSame(`${group}.${one}`, wanted));
}

function unknown({ scenario }: Row, scenarios: readonly Scenario[]): string {
  const meant = nearest(
    scenario,
    scenarios.map(({ name }) => name),
  );
  return `There is no scenario "${scenario}". The nearest is "${meant}". A row names one scenario.`;
}

/** Models put quote marks, backticks and stars around a name. */
function isSame(a: string, b: string): boolean {
  const plain = (text: string): string =>
    text
      .normalize('NFKC')
      .replace(/[`*"“”]/g, '')
      .replace(/\s+/g, ' ')
      .trim()
      .toLowerCase();
  return plain(a) !== '' && plain(a) === plain(b);
}
