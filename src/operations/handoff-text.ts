/** What a handoff says. Only its summary and its plan are the model's words. */

import { relative } from 'node:path';
import { notChecked } from '../core/receipt.ts';
import type { Result } from '../core/result.ts';
import type { State } from '../core/state.ts';
import { defused, tagged } from '../core/wording.ts';
import { clipToTokens } from '../machinery/excerpt.ts';
import type { Past } from '../runtime/slots.ts';

export const TITLE = '# Handoff';

/** Tokens. */
const LONGEST_LIST = 4000;

const NOT_CARRIED =
  'A fresh run does not inherit approvals, active skills, limits, images or the saved outputs of this one. ' +
  'It enforces only the checks and boundaries of its own command line, task file and config.';

export function handoffText(result: Result, state: State, past: Past, file: string): string {
  const whole = past.facts.filter(({ bulky }) => !bulky).toReversed();
  const bulky = past.facts.filter(({ bulky }) => bulky).toReversed();
  const sections = [
    `${TITLE}\n\nRun ${result.run} is ${result.status}: ${defused(result.reason)}\n${past.situation}`,
    section('Goal', state.contract.result),
    ...whole.map(({ heading, text }) => section(heading, withoutGoal(text, state))),
    section(
      "The agent's account of findings, decisions and next steps, which nobody checked",
      past.summary && tagged('summary', past.summary),
    ),
    section("The agent's last words", result.answer && tagged('summary', result.answer)),
    ...bulky.map(({ heading, text }) => section(heading, clipToTokens(text, LONGEST_LIST))),
    section('Risks: what was not checked', list(notChecked(state))),
    section('Next steps', list(nextSteps(result))),
    section(
      'To go on',
      `    ${commandFor(state, file).replaceAll('\n', '\n    ')}\n\n${NOT_CARRIED}`,
    ),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function section(heading: string, text: string | undefined): string {
  return text ? `## ${heading}\n\n${text}` : '';
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${defused(item).replaceAll('\n', '\n  ')}`).join('\n');
}

function withoutGoal(text: string, { contract }: State): string {
  return text.replace(`<user>\n${contract.result}\n</user>`, '(The goal, as above.)');
}

function nextSteps({ status, waiting, evidence }: Result): string[] {
  const open = evidence.filter(({ held }) => !held);
  const isDone = status === 'verified' || status === 'answered';
  return [
    ...(waiting ? [`Get the user's word on this: ${waiting.text}`] : []),
    ...open.map(({ kind, subject }) => `Make this hold (${kind}): ${subject}`),
    isDone ? 'The agent took the work for done.' : 'Finish what the goal and the plan leave open.',
  ];
}

/** To be typed in the run's folder. A task file brings the evidence that no flag can. */
export function commandFor({ contract, place, setup }: State, file: string): string {
  const { evidence, constraints, boundaries } = contract;
  const flags = (name: string, values: readonly (string | undefined)[]): string[] =>
    values.flatMap((value) => (value === undefined ? [] : `--${name} ${quoted(value)}`));
  const checks = evidence.filter((one) => one.kind === 'run' && !one.cwd && !one.timeout);
  const path = relative(place.cwd, file).replaceAll('\\', '/');
  const isMentionable = /^[\w][\w./-]*$/.test(path);
  return [
    `waymark run ${quoted(isMentionable ? `Continue @${path}` : 'Continue from this handoff')}`,
    ...flags('task', [place.taskFile]),
    ...flags(
      'check',
      checks.map(({ subject }) => subject),
    ),
    ...flags('constraint', constraints),
    ...flags('protect', boundaries.protect),
    ...flags('model', [setup.model]),
    ...flags('base-url', [setup.baseUrl]),
    ...flags('context-window', [setup.contextWindow?.toString()]),
    ...(isMentionable ? [] : [`< ${quoted(path)}`]),
  ].join(' ');
}

/** For a POSIX shell, or on Windows for PowerShell. */
function quoted(word: string): string {
  if (/^[\w./:-]+$/.test(word)) return word;
  return `'${word.replaceAll("'", process.platform === 'win32' ? "''" : "'\\''")}'`;
}
