/** What a handoff says. Only its summary and its plan are the model's words. */

import { asUserWords } from '../core/history.ts';
import { notChecked } from '../core/receipt.ts';
import type { Result } from '../core/result.ts';
import type { State } from '../core/state.ts';
import { defused, tagged } from '../core/wording.ts';
import { clipToTokens } from '../machinery/excerpt.ts';
import { wordsOf } from '../runtime/facts.ts';
import type { Past } from '../runtime/slots.ts';
import { commandFor } from './handoff-command.ts';

export const TITLE = '# Handoff';

/** Tokens. */
const LONGEST_LIST = 4000;

const SUMMARY = /<summary>\n([^]*?)\n<\/summary>/;

const NOT_CARRIED =
  'A fresh run does not inherit approvals, active skills, images or the saved outputs of this one. ' +
  'It enforces only the checks and boundaries of its own command line, task file and config.';

export function handoffText(result: Result, state: State, past: Past, file: string): string {
  const whole = past.facts.filter(({ bulky }) => !bulky).toReversed();
  const bulky = past.facts.filter(({ bulky }) => bulky).toReversed();
  const summary = past.summary ?? SUMMARY.exec(state.history.handoffs.at(-1)?.rest ?? '')?.[1];
  const sections = [
    `${TITLE}\n\nRun ${result.run} is ${result.status}: ${defused(result.reason)}\n${past.situation}`,
    section('The goal, and all that the user said since', asUserWords(wordsAndConstraints(state))),
    ...whole.map(({ heading, text }) => section(heading, text)),
    section(
      "The agent's account of findings, decisions and next steps, which nobody checked",
      summary && tagged('summary', summary),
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

function wordsAndConstraints({ history, contract }: State): string {
  const words = wordsOf(history);
  const constraints = contract.constraints.map((text) => `<user>\n${text}\n</user>`);
  return [words, ...constraints.filter((one) => !words.includes(one))].join('\n');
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
