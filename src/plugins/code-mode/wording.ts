/** What the model is told about its code. */

import { count } from '../../api.ts';
import { clip, firstChars } from '../../machinery/clip.ts';
import { FILE, LIMITS } from './protocol.ts';

export interface Fault {
  readonly type: string;
  readonly message: string;
  readonly suggestion: string;
}

const LONGEST_ERROR = 4000;
const LONGEST_LINE = 160;

const GO_ON = 'Look at what has been done, and write code for the rest only.';

function overLimit(message: string, suggestion: string): Fault {
  return { type: 'limit_exceeded', message, suggestion };
}

export const FAULTS = {
  time: {
    type: 'timeout',
    message: `The code computed for over ${LIMITS.time / 1000} s, which is its time limit.`,
    suggestion: 'Look for an endless loop. Join with a Map, not with a loop in a loop.',
  },
  calls: overLimit(
    `The code asked for over ${LIMITS.calls} calls.`,
    'Ask for larger pages, or split the work.',
  ),
  input: overLimit(
    `A call's arguments have over ${LIMITS.input} characters.`,
    'Send less at a time.',
  ),
  nested: {
    type: 'code_failed',
    message: 'Code cannot call run_code.',
    suggestion: 'Use a function.',
  },
  stalled: {
    type: 'code_failed',
    message: 'The code waits for a promise that nothing will settle.',
    suggestion: 'Await only calls of tools. There are no timers.',
  },
  lost: {
    type: 'replay_diverged',
    message: 'The code cannot go on where it paused: the file with this result was deleted.',
    suggestion: GO_ON,
  },
  short: {
    type: 'replay_diverged',
    message: 'Replayed after a pause, the code ended early. It had made more calls before.',
    suggestion: GO_ON,
  },
  thrown(message: string): Fault {
    // With no memory left for an error, QuickJS throws null.
    if (/out of memory|^Thrown: null$/.test(message))
      return overLimit(
        `The code ran out of memory: it has ${LIMITS.megabytes} MB.`,
        'Keep totals, not every record.',
      );
    const suggestion = message.startsWith('ReferenceError')
      ? 'There is only plain JavaScript and tools.NAME(args): no imports, network or timers.'
      : 'Fix the code. Leave out the calls that have already changed something.';
    return { type: 'code_failed', message: clip(message, LONGEST_ERROR), suggestion };
  },
  ended(type: string, call: string, text: string): Fault {
    const suggestion = /^suggestion: (.*)/m.exec(text)?.[1] ?? GO_ON;
    const why = /^message: (.*)/ms.exec(text)?.[1] ?? text;
    return { type, message: `The code was ended at ${call}\n${why}`, suggestion };
  },
};

/** The innermost line of the code that a stack names. */
export function placeIn(code: string, stack: string): string | undefined {
  const named = Number.parseInt(stack.split(`${FILE}:`)[1] ?? '', 10);
  if (Number.isNaN(named)) return undefined;
  const lines = code.split('\n');
  // A bracket that was left open shows only after the last line.
  const number = Math.min(named, lines.length);
  return `line ${number}: ${firstChars(lines[number - 1]?.trim() ?? '', LONGEST_LINE)}`;
}

export function present(returned: string, unheard: readonly string[]): string {
  const parts = [
    clip(returned, LIMITS.output) || 'The code returned nothing. console output is not shown.',
  ];
  if (returned.length > LIMITS.output) parts.push('[Return less, or write it to a file.]');
  if (unheard[0] !== undefined) {
    const failed = count(unheard.length, 'call');
    parts.push(`[${failed} failed after the code had returned. The first:]`);
    parts.push(clip(unheard[0], LONGEST_ERROR));
  }
  return parts.join('\n');
}
