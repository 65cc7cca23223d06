/**
 * A goal's handoff.md. Its last line holds a mark of each line that Waymark wrote, so that any
 * machine can tell what was added by hand, and keep it.
 */

import { digest } from '../core/digest.ts';
import { InputError } from '../core/errors.ts';

const FORMAT = 1;
const STAMP = /^<!-- waymark (\d+) run (\S+) lines (\S*) -->$/m;
const BY_HAND = '## Added by hand';

export const ACCOUNT = "## Findings, dead ends and next steps: the agent's account, unchecked";

export interface HandoffFile {
  /** The run that wrote it. */
  readonly run?: string;
  /** What stands under `ACCOUNT`. */
  readonly account: string;
  readonly byHand: string;
}

export function parseHandoff(text: string, name: string): HandoffFile {
  const [stamp = '', format, run, marks = ''] = STAMP.exec(text) ?? [];
  if (Number(format) > FORMAT) {
    throw new InputError(`${name} was written by a newer Waymark. Update this one.`);
  }
  const known = new Set(marks.split('.'));
  const isOurs = (line: string): boolean => known.has(markOf(line));
  const lines = text.replace(stamp, '').split('\n');
  const end = lines.includes(BY_HAND) ? lines.indexOf(BY_HAND) : lines.length;
  const written = lines.slice(0, end);
  const strays = written.filter((line) => !isOurs(line));
  const account = written.includes(ACCOUNT) ? written.slice(written.indexOf(ACCOUNT) + 1) : [];
  return {
    run,
    account: account
      .filter(isOurs)
      .map((line) => line.replace(/^> ?/, ''))
      .join('\n')
      .trim(),
    byHand: [lines.slice(end + 1), strays]
      .map((part) => part.join('\n').trim())
      .join('\n')
      .trim(),
  };
}

/** `facts` is Markdown. The account is quoted, so that no line of it can pass for a heading. */
export function formatHandoff(facts: string, { run, account, byHand }: HandoffFile): string {
  const written = [
    facts.replaceAll(/^(?=<!-- waymark |## Added by hand|## Findings, dead)/gm, ' '),
    ACCOUNT,
    account && account.replaceAll(/^/gm, '> '),
  ]
    .join('\n\n')
    .replaceAll(/\r\n?/g, '\n');
  const marks = [...new Set(written.split('\n').map(markOf))].join('.');
  const stamp = `<!-- waymark ${FORMAT} run ${run} lines ${marks} -->`;
  return `${[written.trim(), BY_HAND, byHand, stamp].filter(Boolean).join('\n\n')}\n`;
}

/** Editors trim the ends of lines. */
function markOf(line: string): string {
  return digest(line.trim()).slice(-5);
}
