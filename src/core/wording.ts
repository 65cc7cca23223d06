/** What the loop itself says to the model. */

import type { ToolAdvice } from './errors.ts';
import type { CallResult } from './events.ts';

/** Sets Waymark's own words apart from the user's. */
export function fromWaymark(text: string): string {
  return `<waymark>\n${text}\n</waymark>`;
}

/** Sets data apart from instructions. */
export function asMaterial(text: string, path?: string): string {
  const source = path === undefined ? '' : ` path=${JSON.stringify(path)}`;
  const inside = text.trimEnd().replace(/<\/(?=material\s*>)/gi, '<\\/');
  return `<material${source}>\n${inside}\n</material>`;
}

const OUR_TAGS = /<(?=\s*\/?\s*(waymark|user|summary|plan|material|question|approved|denied)\b)/gi;

/** Keeps a text from closing the tag around it, or from passing for the user's or Waymark's. */
export function defused(text: string): string {
  return text.replace(OUR_TAGS, '‹');
}

export function tagged(tag: string, text: string): string {
  return `<${tag}>\n${defused(text)}\n</${tag}>`;
}

/** The key under which the agent's plan is kept, and the topic of the note that restates it. */
export const PLAN = 'plan';
export const REMINDER = 'reminder';

/** Every failure reaches the model in this one shape. The message is last, as it may be long. */
export function failure(type: string, message: string, advice: ToolAdvice): CallResult {
  const lines = [
    `error_type: ${type}`,
    `where: ${advice.where ?? 'this call'}`,
    `retryable: ${advice.retryable ?? false}`,
    `suggestion: ${advice.suggestion}`,
    `message: ${message}`,
  ];
  return { error: type, text: lines.join('\n') };
}

export function outcomeUnknown(tool: string): CallResult {
  return failure('outcome_unknown', 'The call was interrupted, and its outcome is unknown.', {
    where: tool,
    suggestion: 'It may have had all, some or none of its effect. Look before you repeat it.',
  });
}

export function diverged(tool: string): CallResult {
  const message =
    'Replayed after a pause, the code asked for another call than before. It was not made.';
  return failure('replay_diverged', message, {
    where: tool,
    suggestion: 'Look at what has been done, and write code for the rest only.',
  });
}

export function endedMidway(tool: string, why: string): CallResult {
  return failure('skipped', `This call was ended midway: ${why}. What it had done stays done.`, {
    where: tool,
    suggestion: 'Look at what has been done before you make any of it again.',
  });
}

export function cutOff(tool: string): CallResult {
  return failure('cut_off', 'Your reply hit the output limit, so this call was not run.', {
    where: tool,
    retryable: true,
    suggestion: 'Send it again, in smaller pieces if it is long.',
  });
}

export function skipped(tool: string, why: string): CallResult {
  return failure('skipped', `This call was not run: ${why}.`, {
    where: tool,
    retryable: true,
    suggestion: 'Make it again only if it is still wanted.',
  });
}

export const LAPSES = {
  empty: 'Your reply was empty. Call a tool, or give your final answer.',
  cut: 'Your reply hit the output limit. Go on exactly where it broke off.',
};

export const STUCK_WARNING =
  'Warning: you are repeating the same steps with the same results, and the run will be stopped ' +
  'if that goes on. Try something different, or call give_up and say what is in the way.';

export const CLAIM_WARNING =
  'Warning: nothing has changed since your last answer. One more such answer stops the run. ' +
  'Fix the cause, or call give_up and say what is in the way.';

export const GO_ON = 'The user has resumed the run. Go on with the task.';

export function doneElsewhere(report: string): string {
  return `${fromWaymark('That was carried out in other contexts. Their report:')}\n${asMaterial(report)}`;
}
