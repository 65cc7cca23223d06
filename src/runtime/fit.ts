/** What could crowd the window is cut once, before it is appended or sent. */

import type { Event } from '../core/events.ts';
import { asUserWords, handoffIn } from '../core/history.ts';
import { callsOf, type Prompt } from '../core/messages.ts';
import type { State } from '../core/state.ts';
import { limitOf, sizeOf, tokensOf, tokensOfHead, tokensOfMessages } from '../core/tokens.ts';
import type { Run } from './run.ts';
import { COMPACTORS } from './slots.ts';

/** Of the room beside the head, what one step may add. So a step always fits a new context. */
const STEP_SHARE = 0.4;

/** Enough for a few lines and the pointer to the rest. */
const FEWEST_TOKENS = 150;

/** Characters. A message within them was likely typed, and stays whole in any window. */
const LONGEST_TYPED = 8000;

export function isLongPaste(text: string, { window }: Run): boolean {
  return text.length > LONGEST_TYPED && tokensOf(text) > window / 8;
}

export function fitEvent(event: Event, run: Run): Event {
  switch (event.type) {
    case 'call.settled': {
      const text = fit(event.result.text, stepShare(run) / callsOfStep(run.state), run);
      return { ...event, result: { ...event.result, text } };
    }
    case 'material.attached': {
      // Each takes half of what is left at most, so that several still fit together.
      const left = limitOf(run.window) - sizeOf(run.state.conversation);
      const handoff = handoffIn(event.text);
      const text = fit(handoff?.rest ?? event.text, Math.min(stepShare(run), left / 2), run);
      return { ...event, text: handoff ? `${asUserWords(handoff.words)}\n${text}` : text };
    }
    case 'claim.rejected':
      return { ...event, text: fit(event.text, stepShare(run), run) };
    case 'note.added':
      if (event.topic !== 'baseline' && event.topic !== 'remark') return event;
      return { ...event, text: fit(event.text, stepShare(run), run) };
    default:
      return event;
  }
}

/** For a request beside the loop that is one message, such as a judge's. */
export function fitPrompt(prompt: Prompt, run: Run): Prompt {
  const [only, ...others] = prompt.messages;
  if (only?.role !== 'user' || others.length > 0) return prompt;
  const room =
    limitOf(run.window) - tokensOfHead(prompt) - tokensOfMessages([{ ...only, text: '' }]);
  return { ...prompt, messages: [{ ...only, text: shorten(run.mask(only.text), room, run) }] };
}

function fit(text: string, tokens: number, run: Run): string {
  return holdsWhatIsOwed(text, run) ? text : shorten(text, tokens, run);
}

export function shorten(text: string, tokens: number, run: Run): string {
  const compactor = run.slots.get(COMPACTORS).at(-1);
  return compactor?.shorten(text, Math.max(Math.floor(tokens), FEWEST_TOKENS)) ?? text;
}

/** A person's answer, short of a long paste, and a kept text such as a skill reach the model whole. */
function holdsWhatIsOwed(text: string, run: Run): boolean {
  const { kept, history } = run.state;
  const said = history.told.at(-1)?.text ?? '';
  const owed = [isLongPaste(said, run) ? '' : said, ...Object.values(kept)];
  return owed.some((one) => one && one.length > text.length / 2 && text.includes(one));
}

function stepShare({ window, state }: Run): number {
  return (limitOf(window) - state.conversation.head) * STEP_SHARE;
}

function callsOfStep({ conversation }: State): number {
  const reply = conversation.prompt.messages.findLast((message) => message.role === 'assistant');
  return Math.max(1, callsOf(reply?.parts ?? []).length);
}
