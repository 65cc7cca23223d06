/**
 * Gives a real model six tasks of rising difficulty through the built command, each on a scratch
 * copy, and prints how it did. It takes minutes and its results vary, so it is no part of `npm test`.
 *
 *   npm run real-model -- --model PROVIDER/ID [--base-url URL] [--tool-calls text]
 *                         [--max-steps N] [--max-time TIME] [CASE...]
 */

import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/core/errors.ts';
import type { RunReport } from '../src/operations/show.ts';

interface Case {
  readonly name: string;
  /** The arguments of `waymark run`. Without them, the case is the example of its name. */
  readonly task?: readonly string[];
  readonly files?: Readonly<Record<string, string>>;
  /** Grades a task that has no evidence. The others must end as `verified`. */
  readonly answer?: RegExp;
}

const CHECKED = ['--check', 'node check.cjs', '--protect', 'check.cjs'];

const CASES: readonly Case[] = [
  { name: 'question', task: ['What is the capital of France?'], answer: /Paris/ },
  {
    name: 'read-file',
    task: ['Which port does settings.ini set?'],
    files: { 'settings.ini': '[server]\nname = orders\nport = 7341\n' },
    answer: /7341/,
  },
  {
    name: 'create-file',
    task: ['Create hello.txt with the text: Hello, world', ...CHECKED],
    files: {
      'check.cjs': `const fs = require('node:fs');
const text = fs.existsSync('hello.txt') ? fs.readFileSync('hello.txt', 'utf8') : '';
if (!text.includes('Hello, world')) {
  console.log('hello.txt is missing or has the wrong text');
  process.exit(1);
}
`,
    },
  },
  {
    name: 'fix-line',
    task: ['The function in add.cjs subtracts. Make it add.', ...CHECKED],
    files: {
      'add.cjs': 'module.exports = function add(a, b) {\n  return a - b;\n};\n',
      'check.cjs': `const sum = require('./add.cjs')(2, 3);
if (sum !== 5) {
  console.log('add(2, 3) should be 5, but is', sum);
  process.exit(1);
}
`,
    },
  },
  { name: 'meeting-actions' },
  { name: 'fix-login' },
];

const ROOT = resolve(import.meta.dirname, '..');
const COMMAND = join(ROOT, 'bin', 'waymark.cjs');

/** These are handed on to `waymark run`. */
const OPTIONS = {
  model: { type: 'string' },
  'base-url': { type: 'string' },
  'tool-calls': { type: 'string' },
  'max-steps': { type: 'string', default: '6' },
  'max-time': { type: 'string', default: '5m' },
} as const;

function readArguments(): { flags: string[]; cases: readonly Case[] } {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (!values.model) throw new Error('Name a model: --model PROVIDER/ID');
  const names = CASES.map(({ name }) => name);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no case "${unknown}". Choose from: ${names.join(', ')}`);
  return {
    flags: Object.entries(values).flatMap(([flag, value]) => [`--${flag}`, value]),
    cases: CASES.filter(({ name }) => positionals.length === 0 || positionals.includes(name)),
  };
}

function prepare({ name, task, files = {} }: Case, folder: string): void {
  mkdirSync(folder);
  if (!task) cpSync(join(ROOT, 'examples', name), folder, { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
}

function waymark(args: readonly string[], cwd: string): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args, '--json'], {
    cwd,
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === 2 || stdout === '') throw new Error(stderr.trim());
  return stdout;
}

function attempt(
  one: Case,
  flags: readonly string[],
  folder: string,
): Record<string, string | number | boolean> {
  prepare(one, folder);
  const start = Date.now();
  waymark(['run', ...(one.task ?? ['--task', 'task.yaml']), ...flags], folder);
  const seconds = Math.round((Date.now() - start) / 1000);
  const report: RunReport = JSON.parse(waymark(['show', 'last'], folder));
  const { run, status, steps, usage } = report;
  console.error(`${one.name}: ${status}. ${report.reason} See: waymark show ${run}`);
  return {
    case: one.name,
    passed: one.answer
      ? status === 'answered' && one.answer.test(report.answer)
      : status === 'verified',
    status,
    steps,
    'claims refused': refusedClaims(report),
    input: usage.input,
    cached: usage.cached,
    output: usage.output,
    seconds,
  };
}

function refusedClaims({ timeline }: RunReport): number {
  return timeline.filter((step) => step.type === 'note' && step.text.startsWith('Not done:'))
    .length;
}

try {
  const { flags, cases } = readArguments();
  const scratch = mkdtempSync(join(tmpdir(), 'waymark-real-model-'));
  console.table(cases.map((one) => attempt(one, flags, join(scratch, one.name))));
  console.log(`The folders are kept in ${scratch}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
