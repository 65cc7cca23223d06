import { ToolError } from '../core/errors.ts';
import type { CallResult } from '../core/events.ts';
import { defused } from '../core/wording.ts';
import { clip } from '../machinery/clip.ts';
import type { ReadyCall } from './guard.ts';
import { makeReady } from './ready.ts';
import type { Run } from './run.ts';
import { INTERCEPTORS, type Intercepted } from './slots.ts';

/** An input that an interceptor gives is checked like the model's, and the guards see only that. */
export async function intercept(written: ReadyCall, run: Run): Promise<ReadyCall> {
  let ready = written;
  for (const interceptor of run.slots.get(INTERCEPTORS)) {
    const { input, ruling } = await interceptor.beforeCall(viewOf(ready), run);
    const rulings = [...(ready.rulings ?? []), ...(ruling ? [ruling] : [])];
    if (input) ready = await withInput(ready, JSON.stringify(input), run);
    ready = { ...ready, rulings };
  }
  return ready;
}

export async function reportCall(ready: ReadyCall, result: CallResult, run: Run): Promise<void> {
  for (const interceptor of run.slots.get(INTERCEPTORS))
    await interceptor.afterCall(viewOf(ready), result, run);
}

async function withInput({ call, tool }: ReadyCall, text: string, run: Run): Promise<ReadyCall> {
  const key = `intercept ${call.id}`;
  if (!run.recall(key)) {
    const shown = defused(clip(run.mask(text), 2000));
    await run.note('hook', `A hook replaced the input of a call of ${tool.name} with: ${shown}`);
    await run.record(key, true);
  }
  try {
    return { ...(await makeReady({ ...call, name: tool.name, arguments: text }, run)), call };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    throw new ToolError(error.type, `A hook gave an input that doesn't fit. ${error.message}`, {
      suggestion: 'Tell the user that their hook needs mending.',
    });
  }
}

function viewOf({ call, tool, input }: ReadyCall): Intercepted {
  return { id: call.id, tool: tool.name, readOnly: tool.permission === 'read-only', input };
}
