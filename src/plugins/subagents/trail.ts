/** What a child really did, from its journal. */

import { callsOf, type Entry, gistOf, inputOf, tagged } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';

/** Characters of what the user was asked. */
const GIST = 400;

export interface Step {
  readonly tool: string;
  /** Its path, pattern or command. */
  readonly subject: string;
  readonly error?: string;
}

/** Only the latest outcome of a call that was made more than once. */
export function trailOf(entries: Iterable<Entry>): Step[] {
  const made = new Map<string, Step>();
  const settled = new Map<string, Step>();
  for (const { event } of entries) {
    for (const call of event.type === 'model.replied' ? callsOf(event.reply.parts) : [])
      made.set(call.id, { tool: call.name, subject: gistOf(inputOf(call.arguments)) });
    if (event.type === 'call.started' && event.inner?.mark)
      made.set(event.call, { tool: event.inner.tool, subject: gistOf(event.inner.input) });
    if (event.type !== 'call.settled') continue;
    const step = made.get(event.call);
    if (step) settled.set(`${step.tool} ${step.subject}`, { ...step, error: event.result.error });
  }
  return [...settled.values()];
}

/** What the user said to a child, which its parent must keep to as well. */
export function answersIn(entries: Iterable<Entry>): string[] {
  const answers: string[] = [];
  let asked = '';
  for (const { event } of entries) {
    if (event.type === 'wait.opened') asked = clip(event.wait.text, GIST);
    if (event.type !== 'wait.answered') continue;
    const { approved, text } = event.answer;
    if (approved && !text) continue;
    const decision = approved ? 'approved' : 'denied';
    const words = text ? `\n${tagged('user', text)}` : '';
    answers.push(tagged(approved === undefined ? 'question' : decision, asked) + words);
  }
  return answers;
}
