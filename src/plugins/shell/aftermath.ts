/** What a pause in the run does to commands, and how the model hears of it afterwards. */

import type { Host, RunContext } from '../../api.ts';

const INTERRUPTED = 'shell.interrupted';
const JOBS = 'shell.jobs';

const JOBS_ENDED =
  'Your background jobs ended when the run paused. Start again those that you still need.';
const PRINTED = 'The last output of the command that was interrupted:';

export interface Aftermath {
  /** Something now runs in the background. */
  jobStarted(run: RunContext): Promise<void>;
  /** Journals the latest output if the run is halted. Returns the way to stop watching. */
  watch(run: RunContext, latest: () => string): () => void;
}

export function trackAftermath(host: Host): Aftermath {
  let jobsLive = false;

  host.listen(({ event }) => {
    if (event.type === 'wait.opened' || event.type === 'run.closed') jobsLive = false;
  });
  host.beforeAsk(async (run) => {
    const printed = run.recall(INTERRUPTED);
    if (printed && typeof printed === 'string') {
      await run.note(INTERRUPTED, `${PRINTED}\n${printed}`);
      await run.record(INTERRUPTED, '');
    }
    if (run.recall(JOBS) && !jobsLive) {
      await run.note(JOBS, JOBS_ENDED);
      await run.record(JOBS, false);
    }
  });

  return {
    async jobStarted(run) {
      jobsLive = true;
      if (!run.recall(JOBS)) await run.record(JOBS, true);
    },
    watch(run, latest) {
      const keep = (): void => {
        // A journal that fails here fails again when the run closes, and is reported then.
        if (latest()) run.record(INTERRUPTED, latest()).catch(() => undefined);
      };
      // The shell reports its last output on the same signal, so this goes after it.
      const soon = (): void => queueMicrotask(keep);
      run.signal.addEventListener('abort', soon);
      return () => run.signal.removeEventListener('abort', soon);
    },
  };
}
