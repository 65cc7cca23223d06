/** What must outlive a context, gathered as it happens. No model writes any of it but `summary`. */

import { type Evidence, type Finding, keyOf } from './contract.ts';
import type { CallResult, Event } from './events.ts';
import type { State } from './state.ts';

/** Something that a person said. */
export interface Told {
  readonly text?: string;
  readonly material?: string;
  /** The question or the call that it answers. */
  readonly asked?: string;
  readonly approved?: boolean;
}

export interface CheckRun {
  readonly evidence: Evidence;
  readonly finding: Finding;
  readonly step: number;
}

export interface History {
  readonly told: readonly Told[];
  readonly attached: readonly string[];
  /** The latest run of each, by the key of its evidence. */
  readonly checks: ReadonlyMap<string, CheckRun>;
  /** The model's account of the contexts before this one. */
  readonly summary?: string;
}

export const NO_HISTORY: History = { told: [], attached: [], checks: new Map() };

/** `state` is the one before the event. */
export function historyAfter(state: State, event: Event): History {
  const { history } = state;
  const told = toldIn(event, state);
  if (told) return { ...history, told: [...history.told, told] };
  switch (event.type) {
    case 'material.attached':
      return { ...history, attached: [...history.attached, event.label] };
    case 'evidence.checked': {
      const check = { evidence: event.evidence, finding: event.finding, step: state.steps };
      return { ...history, checks: new Map(history.checks).set(keyOf(event.evidence), check) };
    }
    case 'context.opened':
      return { ...history, summary: event.summary };
    default:
      return history;
  }
}

function toldIn(event: Event, state: State): Told | undefined {
  if (event.type === 'user.said') return { text: event.text, material: event.material };
  if (event.type === 'call.settled') return toldBeforeFork(event.call, event.result, state);
  if (event.type !== 'wait.answered' || event.wait !== state.wait?.wait.id) return undefined;
  const { text, options } = state.wait.wait;
  const asked = options.length > 0 ? `${text} (${options.join(' / ')})` : text;
  return { asked, text: event.answer.text, approved: event.answer.approved };
}

/** A fork's journal has no waits, so an answer or a denial shows only in its call's result. */
function toldBeforeFork(id: string, { text, error }: CallResult, state: State): Told | undefined {
  const call = state.conversation.pending.find((pending) => pending.id === id);
  const isDenial = error === 'denied_by_user';
  if (!call || !(isDenial || (call.name === 'ask_user' && error === undefined))) return undefined;
  if (state.answers.keys().some((key) => key.split(' ')[1] === id)) return undefined;
  return { asked: `${call.name} ${call.arguments}`, text, ...(isDenial && { approved: false }) };
}
