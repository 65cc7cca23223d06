/** What a child really did, from its journal. */

import { callsOf, type Entry, gistOf, inputOf } from '../../api.ts';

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
    if (event.type !== 'call.settled') continue;
    const step = made.get(event.call);
    if (step) settled.set(`${step.tool} ${step.subject}`, { ...step, error: event.result.error });
  }
  return [...settled.values()];
}
