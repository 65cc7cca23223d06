import type { Result } from '../../core/result.ts';
import { activitiesOf } from '../../operations/activity.ts';
import { startRun } from '../../operations/start.ts';
import type { RunOptions } from './options.ts';

export function runHere(options: RunOptions): Promise<Result> {
  const { env = process.env, signal, onEvent } = options;
  let isStarted = false;
  return startRun(options, {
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
  });
}
