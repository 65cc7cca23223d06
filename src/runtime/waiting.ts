import { digest } from '../core/digest.ts';
import type { Event } from '../core/events.ts';
import type { Question } from './context.ts';

/** Unwinds a step that needs a person. Nothing of the step stays in memory. */
export class Waiting extends Error {
  override name = 'Waiting';
  readonly question: Question;

  constructor(question: Question) {
    super(question.text);
    this.question = question;
  }

  /** The id follows from the key, so the same question asked again keeps it. */
  eventFor(run: string): Event {
    const { key, kind, text, options = [], always, startsWork } = this.question;
    const id = digest(`${run} ${key}`).slice(0, 10);
    return { type: 'wait.opened', key, wait: { id, kind, text, options, always, startsWork } };
  }
}
