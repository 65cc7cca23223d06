/** What must outlive a context, gathered as it happens. No model writes any of it but `summary`. */

import { type Evidence, type Finding, keyOf } from './contract.ts';
import type { CallResult, Event, EventOf } from './events.ts';
import type { State } from './state.ts';

/** Something that a person said. */
export interface Told {
  readonly text?: string;
  readonly material?: string;
  /** The question or the call that it answers. */
  readonly asked?: string;
  readonly approved?: boolean;
  readonly isCall?: boolean;
}

export interface CheckRun {
  readonly evidence: Evidence;
  readonly finding: Finding;
  readonly step: number;
}

export interface Handoff {
  /** All that the user said in earlier runs. It counts as said in this one. */
  readonly words: string;
  readonly rest: string;
}

export interface History {
  readonly told: readonly Told[];
  /** The latest text of each file, by its name. */
  readonly attached: ReadonlyMap<string, string>;
  /** The handoffs that the user gave this run. */
  readonly handoffs: readonly Handoff[];
  /** The latest run of each, by the key of its evidence. */
  readonly checks: ReadonlyMap<string, CheckRun>;
  /** The model's account of the contexts before this one. */
  readonly summary?: string;
}

export const NO_HISTORY: History = {
  told: [],
  attached: new Map(),
  handoffs: [],
  checks: new Map(),
};

/** `state` is the one before the event. */
export function historyAfter(state: State, event: Event): History {
  const { history } = state;
  if (event.type === 'user.said') return hear(history, event);
  const told = toldIn(event, state);
  if (told) return { ...history, told: [...history.told, told] };
  switch (event.type) {
    case 'material.attached': {
      const handoff = handoffIn(event.text);
      if (handoff) return inherit(history, handoff);
      return { ...history, attached: new Map(history.attached).set(event.label, event.text) };
    }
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

const HANDOFF =
  /^(\s*(?:<material.*>\n)?# Handoff\n.*\n[^]*?)??<user-words.*>\n([^]*?)\n<\/user-words>/;

/** Takes apart a handoff as it was written, or as it was put to the model. */
export function handoffIn(given: string): Handoff | undefined {
  const text = given.replaceAll('\r\n', '\n');
  const [whole, before = '', words = ''] = HANDOFF.exec(text) ?? [];
  if (whole === undefined) return undefined;
  return { words, rest: (before + text.slice(whole.length)).trim() };
}

export function asUserWords(words: string): string {
  const inside = words.replaceAll('</user-words>', '<\\/user-words>');
  return `<user-words note="Said in an earlier run. All of it still holds.">\n${inside}\n</user-words>`;
}

function hear(history: History, { text, material = '' }: EventOf<'user.said'>): History {
  const [typed, piped] = [handoffIn(text), handoffIn(material)];
  const told = { text: typed ? '' : text, material: piped ? '' : material };
  const heard: History = { ...history, told: [...history.told, told] };
  return [typed, piped].filter((one) => one !== undefined).reduce(inherit, heard);
}

/** A later handoff of the same work holds all the words of an earlier one, and replaces it. */
function inherit(history: History, handoff: Handoff): History {
  const others = history.handoffs.filter(({ words }) => !handoff.words.includes(words));
  return { ...history, handoffs: [...others, handoff] };
}

function toldIn(event: Event, state: State): Told | undefined {
  if (event.type === 'call.settled') return toldBeforeFork(event.call, event.result, state);
  if (event.type !== 'wait.answered' || event.wait !== state.wait?.wait.id) return undefined;
  const { text, options } = state.wait.wait;
  const answer = { text: event.answer.text, approved: event.answer.approved };
  const { key } = state.wait;
  const call = state.conversation.pending.find(({ id }) => key.startsWith(`call ${id} `));
  // The text of an approval was written for the user.
  if (call) return { ...answer, asked: `${call.name} ${call.arguments}`, isCall: true };
  return { ...answer, asked: options.length > 0 ? `${text} (${options.join(' / ')})` : text };
}

/** A fork's journal has no waits, so an answer or a denial shows only in its call's result. */
function toldBeforeFork(id: string, { text, error }: CallResult, state: State): Told | undefined {
  const call = state.conversation.pending.find((pending) => pending.id === id);
  const isDenial = error === 'denied_by_user';
  if (!call || !(isDenial || (call.name === 'ask_user' && error === undefined))) return undefined;
  if (state.answers.keys().some((key) => key.split(' ')[1] === id)) return undefined;
  return {
    asked: `${call.name} ${call.arguments}`,
    text,
    ...(isDenial && { approved: false, isCall: true }),
  };
}
