import { ModelError, messageOf, StoreError } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import { LONGEST_TIMER, outOfTime } from '../core/limits.ts';
import { next, type Step } from '../core/next.ts';
import { type Result, resultOf } from '../core/result.ts';
import { askModel, openContext, readWords } from './ask.ts';
import { performCalls } from './call.ts';
import type { Run } from './run.ts';
import { BEFORE_STEP } from './slots.ts';
import { takeBaseline, takeStock, verifyClaim } from './verify.ts';
import { Waiting } from './waiting.ts';

/** Hears of an error that fails the run, and may add a sentence to the reason. */
type OnFailure = (error: unknown) => Promise<string | undefined>;

/**
 * Takes steps until the run rests. Starting and resuming are the same to it. A pause leaves the run
 * open between two steps, so that whoever asked for it can resume it with news.
 */
export async function drive(
  run: Run,
  cancel?: AbortSignal,
  shouldPause?: () => boolean,
  onFailure?: OnFailure,
): Promise<Result> {
  const began = performance.now() - run.state.spent.time;
  const deadline = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  // The limit is read anew each time, since a person may change it while the run works.
  const timeLeft = (): number => run.contract.stop.time - (performance.now() - began);
  const setTimer = (): void => {
    clearTimeout(timer);
    const ring = (): void => (timeLeft() > 0 ? setTimer() : deadline.abort());
    timer = setTimeout(ring, Math.min(Math.max(timeLeft(), 0), LONGEST_TIMER));
  };
  setTimer();
  run.signal = cancel ? AbortSignal.any([cancel, deadline.signal]) : deadline.signal;
  if (shouldPause) run.shouldPause = shouldPause;

  run.shell.confine(run.boundaries);

  try {
    await run.tracker.takeOver();
    let failures = 0;
    for (let step = next(run.state); step.do !== 'rest'; step = next(run.state)) {
      for (const hook of run.slots.get(BEFORE_STEP)) await hook(run);
      run.slots = run.ports.kernel.slots();
      if (step.do !== 'record' && !run.signal.aborted && shouldPause?.()) {
        await run.tracker.catchUp();
        break;
      }
      try {
        await perform(step, run);
        failures = 0;
        setTimer();
      } catch (error) {
        if (!run.charter.goal || !(error instanceof ModelError && error.facts.retryable))
          throw error;
        await (await import('./outage.ts')).waitOut(error, failures++, run);
      }
    }
    return resultOf(run.id, run.state);
  } catch (error) {
    return await halt(run, await haltingEvent(error, run, cancel, onFailure));
  } finally {
    clearTimeout(timer);
  }
}

async function perform(step: Step, run: Run): Promise<void> {
  if (step.do === 'record') return run.append(step.event);
  run.signal.throwIfAborted();
  switch (step.do) {
    case 'baseline':
      return takeBaseline(run);
    case 'open':
      return openContext(run);
    case 'read':
      return readWords(run);
    case 'ask': {
      const refusal = await run.ports.permit?.();
      return refusal === undefined ? askModel(run) : stop(run, refusal, true);
    }
    case 'direct':
      return (await import('./direct.ts')).direct(run);
    case 'call':
      return performCalls(step.calls, run);
    case 'verify':
      return verifyClaim(run);
    case 'stop':
      return stop(run, step.reason, step.atLimit);
  }
}

async function stop(run: Run, reason: string, atLimit?: true): Promise<void> {
  try {
    await takeStock(run);
  } catch (error) {
    // Taking stock is a courtesy: it is not worth a wait, and it doesn't change why the run stopped.
    if (!(error instanceof Waiting) && !run.signal.aborted) throw error;
  }
  await run.append({ type: 'run.closed', status: 'stopped', reason, atLimit });
}

async function haltingEvent(
  error: unknown,
  run: Run,
  cancel?: AbortSignal,
  onFailure?: OnFailure,
): Promise<Event> {
  if (error instanceof Waiting) return error.eventFor(run.id);
  if (cancel?.aborted) return { type: 'run.closed', status: 'cancelled', reason: 'Interrupted.' };
  if (run.signal.aborted) {
    const reason = outOfTime(run.contract.stop.time);
    return { type: 'run.closed', status: 'stopped', reason, atLimit: true };
  }
  const more = await onFailure?.(error).catch(() => undefined);
  const reason = more ? `${messageOf(error)}\n${more}` : messageOf(error);
  return { type: 'run.closed', status: 'failed', reason };
}

/** Closes the shell, and records the files as the run leaves them. */
async function halt(run: Run, event: Event): Promise<Result> {
  await run.shell.close();
  // If this fails, the next process to hold the run finds the changes unrecorded and looks again.
  await run.tracker.catchUp().catch(() => undefined);
  try {
    await run.append(event);
    return resultOf(run.id, run.state);
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    return { ...resultOf(run.id, run.state), status: 'failed', reason: error.message };
  }
}
