import { OUT_OF_CLAIMS } from './children.ts';
import { isProof } from './contract.ts';
import type { Event } from './events.ts';
import { dueEvidence } from './findings.ts';
import { claimsLeft, repeats, STOP_AT_REPEAT, WARN_AT_REPEAT } from './habits.ts';
import { limitReached } from './limits.ts';
import type { PendingCall, State } from './state.ts';
import {
  cutOff,
  endedMidway,
  fromWaymark,
  LAPSES,
  outcomeUnknown,
  STUCK_WARNING,
  skipped,
} from './wording.ts';

export type Step =
  | { readonly do: 'rest' | 'open' | 'read' | 'baseline' | 'ask' | 'direct' | 'verify' }
  | { readonly do: 'call'; readonly calls: readonly PendingCall[] }
  | { readonly do: 'stop'; readonly reason: string; readonly atLimit?: true }
  | { readonly do: 'record'; readonly event: Event };

/** The one decision of a run: what to do now. */
export function next(state: State): Step {
  const { conversation, claim, stopping, lapse, habits } = state;
  if (state.outcome || state.wait) return { do: 'rest' };
  if (!conversation.opened) return { do: 'open' };

  const [call] = conversation.pending;
  if (call) return settleUnrun(call, state) ?? { do: 'call', calls: conversation.pending };

  if (state.unread.length > 0) return { do: 'read' };
  if (state.baselineDue && state.contract.evidence.some(({ kind }) => kind === 'run'))
    return { do: 'baseline' };

  if (stopping !== undefined) return { do: 'stop', reason: stopping };
  // Asking opens the new context that is due, and sends nothing else.
  if (conversation.outgrown !== undefined) return { do: 'ask' };
  if (claim === 'made') return { do: 'verify' };
  if (claim === 'upheld') return close(state);
  if (state.rejections >= (state.charter.claims ?? Infinity))
    return { do: 'stop', reason: OUT_OF_CLAIMS };
  if (state.handed) return { do: 'direct' };

  const ending = state.charter.goal && endOfRound(state);
  if (ending) return { do: 'record', event: { type: 'compaction.requested', reason: ending } };
  const reason = stuck(state);
  if (reason) return { do: 'stop', reason };
  const limit = limitReached(state);
  if (limit) return { do: 'stop', reason: limit, atLimit: true };
  if (!habits.warned && repeats(habits) >= WARN_AT_REPEAT) return note('stuck', STUCK_WARNING);
  if (lapse) return note('lapse', LAPSES[lapse]);
  return { do: 'ask' };
}

/** Answers a call that must not run. */
function settleUnrun(call: PendingCall, { stopping }: State): Step | undefined {
  const settle = (result: ReturnType<typeof cutOff>): Step => ({
    do: 'record',
    event: { type: 'call.settled', call: call.id, result },
  });
  // A live run starts and settles a call within one step, so only an interruption leaves one here.
  if (call.started && !call.started.repeatable) return settle(outcomeUnknown(call.name));
  if (call.cut) return settle(cutOff(call.name));
  if (stopping === undefined) return undefined;
  return settle((call.started ? endedMidway : skipped)(call.name, 'the run was stopping'));
}

/** Begins the topic of a caveat which says that nothing kept the run from rigging its checks. */
export const UNGUARDED = 'unguarded';

/** The only place where a run becomes `verified`. */
function close(state: State): Step {
  if (state.charter.planning) {
    const reason = 'The plan is approved. This run did none of its work.';
    return { do: 'record', event: { type: 'run.closed', status: 'answered', reason } };
  }
  const evidence = dueEvidence(state);
  const child = state.children.values().find(({ run }) => run === state.restsOn?.run);
  const isProven =
    evidence.some((one) => isProof(one, state.opinions)) || child?.status === 'verified';
  if (isProven && Object.keys(state.caveats).some((topic) => topic.startsWith(UNGUARDED))) {
    const reason =
      'The evidence holds, but a safeguard that the verdict rests on was switched off.';
    return { do: 'record', event: { type: 'run.closed', status: 'answered', reason } };
  }
  const [status, reason] = isProven
    ? (['verified', 'All the evidence holds.'] as const)
    : (['answered', 'No program or person checked the result.'] as const);
  return { do: 'record', event: { type: 'run.closed', status, reason } };
}

/** What would send a run back or stop it only ends a round of a goal. */
function endOfRound(state: State): string | undefined {
  if (!state.round) return 'the goal began';
  if (state.rejection !== undefined) return 'a claim failed';
  return stuck(state) && 'the same steps kept giving the same results';
}

function stuck({ habits }: State): string | undefined {
  if (claimsLeft(habits) <= 0) {
    return `Stuck: the evidence failed ${habits.failures.length} times with nothing changed.`;
  }
  if (repeats(habits) < STOP_AT_REPEAT) return undefined;
  return `Stuck: the same steps gave the same results ${STOP_AT_REPEAT} times in a row.`;
}

function note(topic: string, text: string): Step {
  return { do: 'record', event: { type: 'note.added', topic, text: fromWaymark(text) } };
}
