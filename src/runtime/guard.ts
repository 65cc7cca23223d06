import { messageOf, ToolError } from '../core/errors.ts';
import { signatureOf } from '../core/habits.ts';
import type { JsonObject } from '../core/json.ts';
import type { PendingCall } from '../core/state.ts';
import type { Run } from './run.ts';
import { type Attempt, GUARDS, type Ruling } from './slots.ts';
import type { Tool, Touch } from './tool.ts';

export const allow = (): Ruling => ({ decision: 'allow' });

export const ask = (reason: string): Ruling => ({ decision: 'ask', reason });

export const deny = (reason: string, suggestion = 'Do the task without this.'): Ruling => ({
  decision: 'deny',
  reason,
  suggestion,
});

/** A call whose tool exists and whose input fits. */
export interface ReadyCall {
  readonly call: PendingCall;
  readonly tool: Tool;
  readonly input: JsonObject;
  readonly touches: readonly Touch[];
}

/** Returns if the call may run, throws a `ToolError` if it may not, and waits if a person decides. */
export async function clear(ready: ReadyCall, run: Run): Promise<void> {
  const { call, tool, input, touches } = ready;
  const reasons = new Set<string>();
  if (run.state.unknown.includes(signatureOf(call))) {
    reasons.add('The same call was interrupted before, and may already have had its effect.');
  }

  for (const touch of touches) {
    const attempt = { ...touch, tool: tool.name, permission: tool.permission, input };
    for (const ruling of await rulingsOn(attempt, run)) {
      if (ruling.decision === 'ask') reasons.add(ruling.reason);
      if (ruling.decision !== 'deny') continue;
      throw new ToolError('permission_denied', ruling.reason, { suggestion: ruling.suggestion });
    }
  }
  if (reasons.size > 0) requireApproval(ready, [...reasons], run);
}

export function mayRead(target: string, run: Run): boolean {
  const attempt: Attempt = {
    kind: 'read',
    target,
    tool: 'read',
    permission: 'read-only',
    input: {},
  };
  return run.slots
    .get(GUARDS)
    .every((guard) => (guard(attempt, run) as Ruling).decision === 'allow');
}

async function rulingsOn(attempt: Attempt, run: Run): Promise<Ruling[]> {
  const rulings: Ruling[] = [];
  for (const guard of run.slots.get(GUARDS)) {
    try {
      rulings.push(await guard(attempt, run));
    } catch (error) {
      rulings.push(deny(`A guard failed, so the call was not run: ${messageOf(error)}`));
    }
  }
  return rulings;
}

function requireApproval(
  { call, tool, input, touches }: ReadyCall,
  reasons: string[],
  run: Run,
): void {
  const command = touches.find(({ kind }) => kind === 'exec')?.target;
  const action = `${tool.name}: ${command ?? JSON.stringify(input, undefined, 2)}`;
  // The targets are part of what is approved: a link may lead elsewhere by the time of the answer.
  const key = `call ${call.id} ${JSON.stringify(touches)}`;
  const answer = run.ask({ key, kind: 'approval', text: [action, ...reasons].join('\n') });
  if (answer.approved) return;

  const why = answer.text ? ` They said: ${answer.text}` : '';
  throw new ToolError('denied_by_user', `The user denied this call.${why}`, {
    suggestion: 'Do not try to get the same effect another way. Go on without it, or give up.',
  });
}
