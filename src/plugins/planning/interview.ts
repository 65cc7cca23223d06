/** The work starts from the files alone, so the user's words go into the task file, by no model's hand. */

import { isScalar, isSeq, parseDocument, Scalar } from 'yaml';
import type { History, RunContext, Told } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { INTERVIEW } from './wording.ts';

/** Characters of one message. A longer one is a paste, which every round of the work would carry. */
const LONGEST = 4000;

/** Gives what went wrong, if anything. Once for each answer, so that the user's own edit stands. */
export async function keepInterview(
  path: string,
  source: string,
  result: string,
  run: RunContext,
): Promise<string | undefined> {
  const transcript = transcriptOf(run.history, result);
  const content = transcript && withConstraint(source, `${INTERVIEW}\n${transcript}`);
  if (!content || content === source) return undefined;
  await run.invoke(`interview-${run.step}-look`, 'read', { path });
  const { error, text } = await run.invoke(`interview-${run.step}`, 'write', { path, content });
  return error === undefined || error === 'denied_by_user' ? undefined : text;
}

/** What the user said with any approval of the plan, also one that an edit made void. */
export function remarksIn({ told }: History): string {
  return [...new Set(told.filter(isRemark).map(({ text }) => text))].join('\n');
}

function isRemark({ approved, isCall, text }: Told): boolean {
  return Boolean(approved && !isCall && text);
}

function transcriptOf({ handoffs, told }: History, result: string): string {
  const isInResult = ({ text = '' }: Told, index: number): boolean =>
    index === 0 && result.includes(text);
  const said = told.filter((one, index) => one.text && !isRemark(one) && !isInResult(one, index));
  return [...handoffs.map(({ words }) => untagged(words)), ...said.map(entryOf)].join('\n');
}

function entryOf({ asked, approved, isCall, text = '' }: Told): string {
  const words = clip(text.trim(), LONGEST);
  if (asked === undefined) return `User: ${words}`;
  if (approved === undefined) return `Asked: ${clip(asked, LONGEST)}\nUser: ${words}`;
  return `User, on ${isCall ? "a step of the planner's" : 'an earlier draft'}: ${words}`;
}

function untagged(words: string): string {
  return words
    .replace(/^<user>\n([^]*?)\n<\/user>$/gm, (_all, text: string) => entryOf({ text }))
    .replace(/^<question>\n([^]*?)\n<\/question>$/gm, 'Asked: $1');
}

/** Takes the place of an earlier transcript. The file's comments stay. */
function withConstraint(source: string, text: string): string {
  const file = parseDocument(source);
  const given = file.get('constraints', true);
  const items = isSeq(given) ? given.items : [given];
  const others = items.filter(
    (item) => item && !(isScalar(item) && (!item.value || `${item.source}`.startsWith(INTERVIEW))),
  );
  file.set('constraints', file.createNode([...others, new Scalar(text)]));
  return file.toString({ lineWidth: 0 });
}
