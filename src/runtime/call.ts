import type { Grant } from '../core/boundaries.ts';
import { codeOf, messageOf, StoreError, ToolError } from '../core/errors.ts';
import type { CallResult, Inner } from '../core/events.ts';
import type { PendingCall } from '../core/state.ts';
import { failure } from '../core/wording.ts';
import { clip } from '../machinery/clip.ts';
import { untilAborted } from './abort.ts';
import { type Clearance, clear, type ReadyCall } from './guard.ts';
import { intercept, reportCall } from './intercept.ts';
import { toolsOf } from './listing.ts';
import { makeReady } from './ready.ts';
import type { Run } from './run.ts';
import { AFTER_CALL, AFTER_WRITE, BEFORE_WRITE, type ClearedCall } from './slots.ts';
import type { CallContext, Keep, Touch } from './tool.ts';
import { Waiting } from './waiting.ts';

/** Characters. The built-in tools stay below this by themselves. */
const LONGEST_RESULT = 50_000;
/** What a person is shown of a result that only a program reads. */
const LONGEST_KEPT = 300;
const MOST_AT_ONCE = 8;

/** Performs the leading reads together, or else the first call alone. Results keep their order. */
export async function performCalls(calls: readonly PendingCall[], run: Run): Promise<void> {
  const tools = toolsOf(run);
  const used = calls.map(({ name }) => tools.get(name));
  const end = used.findIndex(
    (tool) =>
      tool?.permission !== 'read-only' || tool.apart !== used[0]?.apart || tool.apart === 'alone',
  );
  const reads = end === -1 ? calls.length : end;
  const batch = calls.slice(0, Math.max(1, Math.min(reads, MOST_AT_ONCE)));

  const outcomes = await Promise.allSettled(batch.map((call) => perform(call, run)));
  for (const outcome of outcomes) {
    // Reads behind one that waits are read again later: by then their results could be stale.
    if (outcome.status === 'rejected') throw outcome.reason;
    await settle(outcome.value, run);
  }
}

export async function settle(
  { call, result, whole, wrote, ready }: Performed,
  run: Run,
  refused?: Inner,
): Promise<void> {
  await run.append({ type: 'call.settled', call, result, refused });
  if (wrote) for (const hook of run.slots.get(AFTER_WRITE)) await hook(run, wrote);
  if (!ready) return;
  for (const hook of run.slots.get(AFTER_CALL)) await hook(run, ready.touches);
  await reportCall(ready, { ...result, text: whole ?? result.text }, run);
}

interface Performed {
  readonly call: string;
  readonly result: CallResult;
  /** The text for hooks, where the result holds only its start. */
  readonly whole?: string;
  /** Absent where the call was not carried out. */
  readonly ready?: ReadyCall;
  readonly wrote?: ClearedCall;
}

export async function perform(
  call: PendingCall,
  run: Run,
  inner?: Inner,
  keep?: Keep,
): Promise<Performed> {
  let ready: ReadyCall;
  let clearance: Clearance;
  try {
    ready = await intercept(await makeReady(call, run), run);
    clearance = await clear(ready, run);
  } catch (error) {
    return { call: call.id, result: toFailure(error, call, run) };
  }

  const readOnly = ready.tool.permission === 'read-only';
  const repeatable = ready.tool.repeatable ?? readOnly;
  const { watched, name } = ready.tool;
  const touches: readonly Touch[] = watched
    ? [{ kind: 'send', target: `tool:${name}` }]
    : ready.touches;
  const paths = writtenPaths(touches, run.root);
  const wrote = readOnly && !watched ? undefined : { touches, approved: clearance.approved };

  if (wrote) {
    await run.tracker.beforeCall(paths);
    for (const hook of run.slots.get(BEFORE_WRITE)) await hook(run, wrote);
  }
  run.signal.throwIfAborted();
  await run.append({ type: 'call.started', call: call.id, readOnly, repeatable, inner });
  const outcome = await execute(ready, clearance.grant, run, keep);
  if (wrote) await run.tracker.afterCall(paths);
  return { call: call.id, ...outcome, wrote, ready };
}

async function execute(
  { call, tool, input }: ReadyCall,
  grant: Grant,
  run: Run,
  keep?: Keep,
): Promise<Pick<Performed, 'result' | 'whole'>> {
  const context = Object.create(run, {
    call: { value: call.id },
    grant: { value: grant },
    uncut: { value: keep !== undefined },
  }) as CallContext;
  try {
    const output = await untilAborted(async () => tool.run(input, context), run.signal);
    const { value, ...result } = typeof output === 'string' ? { text: output } : output;
    if (keep) {
      const { text, stop, display } = result;
      const start = clip(run.mask(text), LONGEST_KEPT);
      return {
        result: { text: start, stop, display, kept: keep({ text, value }) },
        whole: clip(run.mask(typeof value === 'string' ? value : text), LONGEST_RESULT),
      };
    }
    return { result: { ...result, text: fit(result.text, run) || '(no output)' } };
  } catch (error) {
    return { result: toFailure(error, call, run) };
  }
}

/** The workspace's files that the call names, or undefined where it could change any. */
function writtenPaths(touches: readonly Touch[], root: string): string[] | undefined {
  if (touches.some(({ kind, aliased }) => kind === 'exec' || kind === 'send' || aliased))
    return undefined;
  const prefix = `${root.replaceAll('\\', '/').replace(/\/$/, '')}/`;
  return touches
    .filter(({ kind }) => kind === 'write')
    .map(({ target }) => (root.includes('\\') ? target.replaceAll('\\', '/') : target))
    .filter((target) => target.startsWith(prefix))
    .map((target) => target.slice(prefix.length));
}

/** What goes wrong in a call is the model's to hear of. What halts the run is passed on. */
function toFailure(error: unknown, { name }: PendingCall, run: Run): CallResult {
  run.signal.throwIfAborted();
  if (error instanceof Waiting || error instanceof StoreError) throw error;

  const tool = name.slice(0, 80) || 'a call without a name';
  const message = fit(messageOf(error), run);
  if (error instanceof ToolError) {
    const where = error.advice.where ? `${tool}, ${error.advice.where}` : tool;
    return failure(error.type, message, { ...error.advice, where });
  }
  return failure(codeOf(error)?.toLowerCase() ?? 'tool_failed', message, {
    where: tool,
    suggestion: 'Check the arguments, or do it another way.',
  });
}

/** Masks first, since a secret that has been cut in two is no longer recognised. */
function fit(text: string, run: Run): string {
  return text.length > LONGEST_RESULT ? clip(run.mask(text), LONGEST_RESULT) : text;
}
