import { InputError } from '../../../core/errors.ts';
import { displayPath } from '../../../machinery/paths.ts';
import { type TestReport, testContracts } from '../../../operations/tool-examples.ts';
import { findTools, type ToolListing } from '../../../operations/tools.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { EXIT_CODES, interruption, taskOptions } from '../headless.ts';
import { harmless, print, printJson } from '../output.ts';
import { oneLine } from '../status-line.ts';

const MARKS = { passed: '✓', failed: '✗', skipped: '-' };

export async function tools(given: Arguments): Promise<number> {
  const [verb = 'list', ...names] = given.words;
  if (verb !== 'test' && (verb !== 'list' || names.length > 0))
    throw new InputError('Use `waymark tools` to list them, or `waymark tools test [NAME…]`.');
  const signal = interruption();
  const [options, console] = [taskOptions(given), new Console({ signal })];
  const report = (value: object, text: string): void =>
    given.has('json') ? printJson(value) : print(harmless(text));
  try {
    if (verb === 'list') {
      const listing = await findTools(options, console);
      report(listing, describeTools(listing));
      return 0;
    }
    const tested = await testContracts(
      { ...options, names, approve: given.has('approve') },
      console,
    );
    report(tested, describeTests(tested));
    return tested.failed > 0 ? EXIT_CODES.stopped : 0;
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.cancelled;
    throw error;
  } finally {
    console.close();
  }
}

function describeTools({ tools, problems }: ToolListing): string {
  const width = Math.min(40, Math.max(...tools.map(({ name }) => name.length)));
  const rows = tools.map(({ name, permission, source }) => {
    const from = /^(built-in|mcp|plugin):/.test(source)
      ? source
      : displayPath(process.cwd(), source);
    return `${name.padEnd(width)}  ${permission.padEnd(9)}  ${from}`;
  });
  const complaints = problems.map(({ message }) => indented(message));
  return [...rows, ...(problems.length > 0 ? ['', 'Problems', ...complaints] : [])].join('\n');
}

function describeTests(report: TestReport): string {
  const { examples, problems, untested, passed, failed, skipped } = report;
  return [
    ...examples.flatMap(({ status, tool, name, reason }) => [
      `${MARKS[status]} ${tool} ${oneLine(name)}`,
      ...(reason ? [indented(reason)] : []),
    ]),
    ...problems.map(({ message }) => `${MARKS.failed} ${message}`),
    ...(untested.length > 0 ? [`No examples: ${untested.join(', ')}`] : []),
    `${passed} passed, ${failed} failed, ${skipped} skipped`,
  ].join('\n');
}

function indented(text: string): string {
  return text.replace(/^/gm, '  ');
}
