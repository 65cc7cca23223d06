import { InputError } from '../core/errors.ts';
import type { Answer, EventOf, Wait } from '../core/events.ts';

/** What a person says to a run. */
export interface Reply {
  readonly message?: string;
  readonly answer?: string;
  readonly approve?: boolean;
  /** Remembers the approval for this workspace. */
  readonly always?: boolean;
  /** Approves a plan without starting its work. */
  readonly later?: boolean;
  readonly deny?: boolean;
  /** Acts only if this is still the wait. */
  readonly wait?: string;
}

export interface Heard {
  readonly answered?: EventOf<'wait.answered'>;
  /** Words that are not part of the answer. */
  readonly message?: string;
}

/** Matches a reply to what the run waits for. Nothing is ever approved by accident. */
export function hear(run: string, wait: Wait | undefined, reply: Reply, by: string): Heard {
  const { answer, approve = false, deny = false } = reply;
  const message = reply.message?.trim() || undefined;
  const decisions = [answer !== undefined, approve, deny].filter(Boolean).length;
  if (decisions > 1) throw new InputError('Give only one of --answer, --approve and --deny.');
  if (answer?.trim() === '') throw new InputError('--answer must not be empty.');

  if (reply.always && !approve) throw new InputError('--always goes with --approve.');
  if (reply.always && wait && !wait.always) {
    throw new InputError("This approval can't be remembered. Use --approve alone.");
  }
  if (reply.later && (!approve || (wait && !wait.startsWork)))
    throw new InputError('--no-start goes with --approve, and only for a plan.');

  const look = `See where it stands with: waymark show ${run}`;
  if (reply.wait !== undefined && reply.wait !== wait?.id) {
    throw new InputError(
      `Run ${run} is not waiting for ${reply.wait}, so nothing was done. ${look}`,
    );
  }
  if (!wait) {
    if (decisions === 0) return { message };
    throw new InputError(`Run ${run} is not waiting for anything, so nothing was done. ${look}`);
  }
  if (decisions === 0 && message === undefined) return {};

  const answering = (given: Omit<Answer, 'by'>): Heard['answered'] => ({
    type: 'wait.answered',
    wait: wait.id,
    answer: { ...given, by },
  });
  if (wait.kind === 'question') {
    if (approve || deny)
      throw new InputError(`Run ${run} waits for an answer. Use --answer TEXT.\n${wait.text}`);
    if (answer === undefined) return { answered: answering({ text: message }) };
    return { answered: answering({ text: answer }), message };
  }
  const later = reply.later || undefined;
  if (approve) return { answered: answering({ approved: true, text: message, later }) };
  if (deny) return { answered: answering({ approved: false, text: message }) };
  throw new InputError(
    `Run ${run} waits for a decision. Use --approve, or --deny with your reason.\n${wait.text}`,
  );
}
