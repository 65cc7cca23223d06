import { resolve } from 'node:path';
import type { Result } from '../../core/result.ts';
import { activitiesOf } from '../../operations/activity.ts';
import type { Caller } from '../../operations/caller.ts';
import { startRun } from '../../operations/start.ts';
import type { RunOptions } from './options.ts';

export async function runHere(options: RunOptions): Promise<Result> {
  const { env = process.env, signal, onEvent } = options;
  let isStarted = false;
  const caller: Caller = {
    env,
    cwd: process.cwd(),
    signal,
    onStarted(run) {
      isStarted = true;
      onEvent?.({ type: 'started', run });
    },
    onEntry(entry) {
      if (isStarted && onEvent) for (const activity of activitiesOf(entry)) onEvent(activity);
    },
    onProgress(progress) {
      if (progress.type === 'notice') onEvent?.({ type: 'notice', text: progress.text });
    },
  };
  if (options.handoff === undefined) return startRun(options, caller);
  const { withHandoff } = await import('../../operations/handoff.ts');
  const file = resolve(options.cwd ?? '.', options.handoff);
  return withHandoff(file, caller, () => startRun(options, caller));
}
