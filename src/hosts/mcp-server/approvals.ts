/** Asks the client's user, by elicitation. The call is then made again, with the answer. */

import { randomUUID } from 'node:crypto';
import {
  acceptedContent,
  type InputRequiredResult,
  inputRequired,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { ToolError } from '../../core/errors.ts';

const MOST_OPEN = 1000;

interface Asked {
  /** The tool and its arguments. */
  readonly call: string;
  readonly questions: readonly string[];
}

/** An answer counts once, for the call and the question that this server asked it about. */
export class Approvals {
  readonly #open = new Map<string, Asked>();

  /** `approved` are the call's earlier questions. */
  ask(call: string, approved: readonly string[], question: string): InputRequiredResult {
    const requestState = randomUUID();
    this.#open.set(requestState, { call, questions: [...approved, question] });
    if (this.#open.size > MOST_OPEN) this.#open.delete(this.#open.keys().next().value ?? '');
    const approval = inputRequired.elicit({
      message: `Waymark asks before this call:\n${question}`,
      requestedSchema: {
        type: 'object',
        properties: { approve: { type: 'boolean', title: 'Approve this call' } },
        required: ['approve'],
      },
    });
    return inputRequired({ inputRequests: { approval }, requestState });
  }

  /** The questions about this call that have a yes. Throws a `ToolError` for a no. */
  take(call: string, { mcpReq }: ServerContext): readonly string[] {
    const state = mcpReq.requestState<string>() ?? '';
    const asked = this.#open.get(state);
    this.#open.delete(state);
    if (asked?.call !== call) return [];
    if (acceptedContent(mcpReq.inputResponses, 'approval')?.approve === true)
      return asked.questions;
    throw new ToolError('denied_by_user', 'The user denied this call.', {
      suggestion: 'Do not try to get the same effect another way.',
    });
  }
}
