/** The receipt: each requirement beside its evidence, for a terminal and for a pull request. */

import type { Judge } from '../../core/contract.ts';
import { count } from '../../core/limits.ts';
import type { EvidenceResult } from '../../core/result.ts';
import { fenced, ticksFor } from '../../machinery/markdown.ts';
import type { RunReport } from '../../operations/show.ts';
import { harmless, type Paint } from './output.ts';
import { describeUsage, history, nameOf } from './verdict.ts';

const JUDGES: Readonly<Record<Judge, string>> = {
  program: 'a program',
  model: 'a model',
  person: 'a person',
};

/** How a format sets text that is not Waymark's own. */
interface Style {
  heading(text: string): string;
  /** Within a line. */
  literal(text: string): string;
  /** On lines of its own, below an item. */
  block(text: string): string;
}

export function terminalReceipt(report: RunReport, paint: Paint): string {
  return receipt(report, {
    heading: (text) => paint('bold', text),
    literal: (text) => indent(text, 4).trimStart(),
    block: (text) => paint('dim', indent(text, 4)),
  });
}

/** All text of users, models and commands is set as code, so it can't mention, link or format. */
export function markdownReceipt(report: RunReport): string {
  const title = `## Waymark: ${report.status}\n\n${codeSpan(report.reason)}`;
  const answer = report.answer === '' ? [] : [`### Answer\n\n${codeBlock(report.answer)}`];
  const body = receipt(report, {
    heading: (text) => `### ${text}\n`,
    literal: codeSpan,
    block: (text) => `\n${indent(codeBlock(text), 2)}\n`,
  });
  const { run, model, steps, usage } = report;
  const footer = `Run ${run}, with ${codeSpan(model)}: ${count(steps, 'step')}, ${describeUsage(usage)}.`;
  return [title, ...answer, body, footer].join('\n\n');
}

function receipt(report: RunReport, style: Style): string {
  const { task, constraints, boundaries, evidence, files, decisions, notChecked, tree } = report;
  const literal = (text: string): string => style.literal(text);
  const bounded = (label: string, values: readonly string[] = []): string[] =>
    values.length === 0 ? [] : [`${label} ${values.map(literal).join(', ')}`];

  const sections: [string, string[]][] = [
    [
      'Requirements',
      [
        `Result: ${literal(task)}`,
        ...evidence.map((one) => describeEvidence(one, style)),
        ...constraints.map((text) => `Constraint: ${literal(text)}: not checked`),
        ...bounded('Might change only', boundaries.write),
        ...bounded('Might not change', boundaries.protect),
        ...bounded('Might reach', [...boundaries.network, ...boundaries.services]),
      ],
    ],
    ['Decisions', decisions.map((text) => describeDecision(text, style))],
    ['Files changed', files.map(({ path, change }) => `${literal(path)} (${change})`)],
    ['Tree', tree === null ? [] : [literal(tree)]],
    ['Not checked', notChecked.map(literal)],
  ];
  return sections
    .filter(([, items]) => items.length > 0)
    .map(([heading, items]) =>
      [style.heading(heading), ...items.map((item) => `- ${item}`)].join('\n'),
    )
    .join('\n\n');
}

function describeEvidence(evidence: EvidenceResult, style: Style): string {
  const { held, checked, judge, exitCode, output, citations = [] } = evidence;
  const name = style.literal(nameOf(evidence));
  if (!checked) return `Evidence: ${name}: not checked`;

  const exit = exitCode === undefined ? '' : `, exit code ${exitCode}`;
  const line = `${held ? '✓' : '✗'} ${name}: ${history(evidence)} (judged by ${JUDGES[judge]}${exit})`;
  const details = [
    output ?? '',
    ...citations.map(({ file, line, quote }) => `${file}:${line} "${quote}"`),
  ]
    .join('\n')
    .trim();
  return details === '' ? line : `${line}\n${style.block(details)}`;
}

function describeDecision(text: string, style: Style): string {
  const [first = '', ...rest] = text.split('\n');
  return [style.literal(first), ...(rest.length > 0 ? [style.block(rest.join('\n'))] : [])].join(
    '\n',
  );
}

function indent(text: string, width: number): string {
  return harmless(text).replace(/^/gm, ' '.repeat(width));
}

function codeSpan(text: string): string {
  const line = harmless(text).replace(/\s+/g, ' ').trim();
  const ticks = ticksFor(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

function codeBlock(text: string): string {
  return fenced(harmless(text));
}
