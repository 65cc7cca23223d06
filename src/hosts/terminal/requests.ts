/** Puts an approval or a question to the person. */

import type { Remembered } from '../../core/events.ts';
import { displayPath } from '../../machinery/paths.ts';
import type { Reply } from '../../operations/reply.ts';
import type { Request } from '../../operations/session/types.ts';
import { harmless } from '../cli/output.ts';
import { diffLines } from './blocks.ts';
import type { Outcome, Question } from './dialog.ts';
import { markdown } from './markdown.ts';
import type { Block } from './screen.ts';
import { bold, hang, yellow } from './style.ts';

/** Milliseconds, after which the old and the new text are shown whole. */
const DIFF_TIME = 1000;

type Ask = (question: Question) => Promise<Outcome>;

/** It is printed whole above the dialog, where a long one can be scrolled through. */
export function requestBlock({ kind, text, change }: Request): Block {
  if (kind === 'question') return markdown(text);
  const [first = '', ...rest] = harmless(text).split('\n');
  const title = change ? `${first} ${harmless(displayPath(process.cwd(), change.path))}` : first;
  return (width) => [
    ...hang(yellow('? '), bold(title), width),
    ...(change ? diffLines(change.diff, width) : []),
    ...rest.flatMap((line) => hang('  ', line, width)),
  ];
}

/** A diff for display is cut to a length, but nobody should approve lines that they can't see. */
export async function withWholeDiff(request: Request): Promise<Request> {
  const { change } = request;
  if (!change || !/…$|^… \d+ more lines$/m.test(change.diff)) return request;
  const { structuredPatch } = await import('diff');
  const { before = '', after } = change;
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_TIME });
  const marked = (sign: string, text: string): string[] =>
    text.split('\n').map((line) => sign + line);
  const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]) ?? [
    ...marked('-', before),
    ...marked('+', after),
  ];
  return { ...request, change: { ...change, diff: lines.join('\n') } };
}

export function decide(request: Request, ask: Ask): Promise<Reply | undefined> {
  return request.kind === 'question' ? answer(request, ask) : approve(request, ask);
}

async function answer({ options }: Request, ask: Ask): Promise<Reply | undefined> {
  const outcome = await ask({
    title: 'Your answer',
    choices: options.map((label) => ({ label })),
    writeIn: options.length > 0 ? 'or type your own' : 'type it here',
    isSudden: true,
  });
  const text = typeof outcome === 'number' ? options[outcome] : outcome;
  return text ? { answer: text } : undefined;
}

async function approve({ always, startsWork }: Request, ask: Ask): Promise<Reply | undefined> {
  const forGood = always && {
    label: `Always, in this workspace: ${rulesOf(always)}`,
    words: ['a', 'always'],
    reply: { approve: true, always: true },
  };
  const later = { label: "Yes, but don't start yet", reply: { approve: true, later: true } };
  const yes = startsWork ? 'Yes, and start the work' : 'Yes, once';
  const choices = [
    { label: yes, words: ['y', 'yes', 'ok', '是', '好'], reply: { approve: true } },
    ...(startsWork ? [later] : []),
    ...(forGood ? [forGood] : []),
    { label: 'No', words: ['n'], reply: { deny: true } },
  ];
  const writeIn = 'or type why not, and what to do instead';
  const outcome = await ask({ title: 'Allow this?', choices, writeIn, isSudden: true });
  if (typeof outcome === 'string') return { deny: true, message: outcome };
  return outcome === undefined ? undefined : choices[outcome]?.reply;
}

function rulesOf({ allow = [], network = [], services = [] }: Remembered): string {
  return [...allow, ...[...network, ...services].map((address) => `reach ${address}`)].join(', ');
}
