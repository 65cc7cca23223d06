import { type Grant, mergeGrants, withGrant } from '../core/boundaries.ts';
import { canonical } from '../core/digest.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import type { Remembered } from '../core/events.ts';
import { signatureOf } from '../core/habits.ts';
import type { JsonObject } from '../core/json.ts';
import type { PendingCall } from '../core/state.ts';
import type { Run } from './run.ts';
import { type Attempt, GUARDS, type Offer, type Ruling } from './slots.ts';
import type { Tool, Touch } from './tool.ts';

export const allow = (grant?: Grant): Ruling => ({ decision: 'allow', grant });

export const ask = (reason: string, offer?: Offer): Ruling => ({
  decision: 'ask',
  reason,
  ...offer,
});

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
  /** What interceptors have ruled. */
  readonly rulings?: readonly Ruling[];
}

export interface Clearance {
  readonly grant: Grant;
  readonly approved: boolean;
}

type Asking = Extract<Ruling, { decision: 'ask' }>;

const UNKNOWN_BEFORE = 'The same call was interrupted before, and may already have had its effect.';

/** Returns if the call may run, throws a `ToolError` if it may not, and waits if a person decides. */
export async function clear(ready: ReadyCall, run: Run): Promise<Clearance> {
  const { call, tool, input, touches } = ready;
  const { unknown, underway } = run.state;
  const isRepeat = unknown.includes(signatureOf(call)) && underway?.call !== call.id;
  const rulings = isRepeat ? [ask(UNKNOWN_BEFORE)] : [];
  rulings.push(...(ready.rulings ?? []));
  for (const touch of touches) {
    rulings.push(
      ...(await rulingsOn({ ...touch, tool: tool.name, permission: tool.permission, input }, run)),
    );
  }

  const denial = rulings.find((ruling) => ruling.decision === 'deny');
  if (denial)
    throw new ToolError('permission_denied', denial.reason, { suggestion: denial.suggestion });

  const askings = rulings.filter((ruling) => ruling.decision === 'ask');
  const approved = await seekApproval(ready, askings, run);
  const grants = rulings.map((ruling) => (ruling.decision === 'deny' ? undefined : ruling.grant));
  return { grant: mergeGrants(grants), approved };
}

export function mayRead(target: string, run: Run): boolean {
  const attempt: Attempt = {
    kind: 'read',
    target,
    tool: 'read',
    permission: 'read-only',
    input: {},
  };
  return run.slots.get(GUARDS).every((guard) => {
    const ruling = guard(attempt, run);
    if (!(ruling instanceof Promise)) return ruling.decision === 'allow';
    ruling.catch(() => undefined);
    return false;
  });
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

/** Returns whether a person approved. Their no holds even if no guard would ask any more. */
async function seekApproval(
  ready: ReadyCall,
  askings: readonly Asking[],
  run: Run,
): Promise<boolean> {
  const { call, touches } = ready;
  // The targets are part of what is approved: a link may lead elsewhere by the time of the answer.
  const key = `call ${call.id} ${canonical(touches)}`;
  if (askings.length === 0 && !run.state.answers.has(key)) return false;

  const subject = run.state.answers.has(key) ? '' : await describe(ready, run);
  const text = [subject, ...new Set(askings.map(({ reason }) => reason))].join('\n');
  const answer = run.ask({ key, kind: 'approval', text, always: rememberable(askings) });
  if (!answer.approved) {
    const why = answer.text ? ` They said: ${answer.text}` : '';
    throw new ToolError('denied_by_user', `The user denied this call.${why}`, {
      suggestion: 'Do not try to get the same effect another way. Go on without it, or give up.',
    });
  }

  const widened = withGrant(run.contract, mergeGrants(askings.map(({ grant }) => grant)));
  if (canonical(widened) !== canonical(run.contract)) await run.amend(widened, answer.by);
  return true;
}

/** The whole call, since a person must see exactly what they approve. */
async function describe({ tool, input, touches }: ReadyCall, run: Run): Promise<string> {
  const command = touches.find(({ kind }) => kind === 'exec')?.target;
  if (command !== undefined) return `${tool.name}: ${command}`;
  const preview = await tool.preview?.(input, run).catch(() => undefined);
  if (preview) return [tool.name, ...preview.diff.split('\n')].join('\n  ');
  const fields = Object.entries(input).map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return `  ${name}: ${text.replaceAll('\n', '\n    ')}`;
  });
  return [tool.name, ...fields].join('\n');
}

function rememberable(askings: readonly Asking[]): Remembered | undefined {
  if (askings.some(({ always }) => !always)) return undefined;
  const all = (key: keyof Remembered): string[] => [
    ...new Set(askings.flatMap(({ always }) => always?.[key] ?? [])),
  ];
  return { allow: all('allow'), network: all('network'), services: all('services') };
}
