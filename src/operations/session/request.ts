import type { Wait } from '../../core/events.ts';
import type { PendingCall } from '../../core/state.ts';
import { Log } from '../../runtime/log.ts';
import { makeReady } from '../../runtime/ready.ts';
import { Run } from '../../runtime/run.ts';
import type { Caller } from '../caller.ts';
import { withStore } from '../runs.ts';
import type { Thread } from './thread.ts';
import type { Request } from './types.ts';

const NO_JOURNAL = {
  append: () => Promise.reject(new Error('A preview may record nothing.')),
  release: () => Promise.resolve(),
};

/** Adds the call that a wait is about, and what it would do to a file as that is now. */
export async function requestOf(wait: Wait, thread: Thread, caller: Caller): Promise<Request> {
  const [kind, id] = thread.state?.wait?.key.split(' ') ?? [];
  const call = thread.state?.conversation.pending.find((pending) => pending.id === id);
  if (!call) return wait;
  const change = kind === 'call' && (await changeOf(call, thread, caller).catch(() => undefined));
  if (!change) return { ...wait, call: call.id };
  // The wait's own text holds the diff too, as its indented lines.
  const text = wait.text.replace(/\n {2}[^\n]*/g, '');
  return { ...wait, text, call: call.id, change };
}

function changeOf(call: PendingCall, thread: Thread, caller: Caller): Promise<Request['change']> {
  const id = thread.run ?? '';
  return thread.withParts(caller, async (parts) => {
    const log = await withStore(caller, async (store) => new Log(await store.entries(id)));
    const run = new Run(id, log, { ...parts, journal: NO_JOURNAL }, {});
    const { tool, input } = await makeReady(call, run);
    const preview = await tool.preview?.(input, run);
    if (!preview) return undefined;
    const { path, before, after, diff } = preview;
    return {
      path,
      before: before && run.mask(before),
      after: run.mask(after),
      diff: run.mask(diff),
    };
  });
}
