#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { checkReport } from './lib/check-report.mjs';
import { writeTable } from './lib/markdown.mjs';
import { listed, Refusal } from './lib/refusal.mjs';
import { reportTables } from './lib/tables.mjs';
import { readText } from './lib/text-file.mjs';

const USAGE = `Usage: orders.mjs sum ORDERS.csv --week WEEK [options]
       orders.mjs check REPORT.md

  --week     this, last, 2026-W11, or any date in the week
  --project  one project (default: all)
  --lang     en (default) or zh
  --refunds  refund-week (default) or order-week
  --zone     the shop's time zone, such as Asia/Shanghai
  --dates    dmy or mdy, for dates such as 03/04/2026
  --decimal  point or comma, for amounts such as 1,234

Exit code 1: the report is wrong. 2: the input can't be used.`;

const OPTIONS = {
  week: { type: 'string' },
  project: { type: 'string' },
  lang: { type: 'string', default: 'en' },
  refunds: { type: 'string', default: 'refund-week' },
  zone: { type: 'string' },
  dates: { type: 'string' },
  decimal: { type: 'string' },
  help: { type: 'boolean' },
};

function sum(source, options) {
  const { tables, duplicates, skipped } = reportTables({ ...options, source });
  console.log(tables.map(writeTable).join('\n\n'));
  noteLines('counted once, as repeats of an order', duplicates);
  noteLines('passed over as totals, notes or headers', skipped);
}

function noteLines(reason, lines) {
  if (lines.length === 0) return;
  const more = lines.length > 10 ? ', …' : '';
  console.error(`\nNote: ${reason}: line ${lines.slice(0, 10).join(', ')}${more}`);
}

function check(path) {
  const { problems, request } = checkReport(readText(path));
  if (problems.length > 0) {
    console.error(`${path} does not agree with ${request.source}:\n${listed(problems)}`);
    process.exitCode = 1;
    return;
  }
  const scope = `${request.project ?? 'all projects'}, week of ${request.week}, ${request.refunds}`;
  console.log(`${path} agrees with ${request.source} (${scope}).`);
}

function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const [command, path] = positionals.length === 2 ? positionals : [];
  if (values.help) console.log(USAGE);
  else if (command === 'sum' && values.week) sum(path, values);
  else if (command === 'check') check(path);
  else throw new Refusal(USAGE);
}

try {
  main();
} catch (error) {
  if (!(error instanceof Refusal) && !error.code) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
