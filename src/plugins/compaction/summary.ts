/** Asks the model for its account of the work. Whatever goes wrong, the last account stands. */

import {
  limitOf,
  type Message,
  ModelError,
  type Past,
  type Prompt,
  type RunContext,
  tagged,
  textOf,
  tokensOf,
  tokensOfMessages,
} from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { clipToTokens } from '../../machinery/excerpt.ts';
import { transcriptOf } from './transcript.ts';
import { GAP, SUMMARISER, summaryRequest } from './wording.ts';

/** Tokens. */
export const LONGEST_SUMMARY = 3000;

/** Of a still longer conversation, the middle is left to the transcript. */
const MOST_PIECES = 16;

/** Of the window. The rest is what a reply may take. */
const FULLEST = 0.85;

/** Tokens. Less text than this beside a call only announces the call. */
const SHORTEST_BESIDE_CALL = 25;

export interface Order {
  readonly purpose: string;
  readonly tokens: number;
  /** The last messages, which may be left out where that lets the rest be sent as it is. */
  readonly spare: number;
}

class Unusable extends Error {}

export async function summarise(past: Past, order: Order, run: RunContext): Promise<string> {
  let summary = past.summary ?? '';
  try {
    const prompt = cachedRequest(past, order, run.window);
    if (prompt) return await request(prompt, past, order, run);
    for (const piece of piecesOf(past.prompt.messages, limitOf(run.window) - order.tokens - 400)) {
      summary = await request(requestFor(piece, summary, order), past, order, run);
    }
    return summary;
  } catch (error) {
    if (!isPassing(error, run)) throw error;
    run.show({ type: 'notice', text: `No new summary was made: ${error.message}` });
    return `${clipToTokens(summary.replace(GAP, '').trim(), order.tokens - tokensOf(GAP))}\n${GAP}`.trim();
  }
}

/** A waiting run's last calls have no results yet, and no request may hold such a call. */
export function summariseForHandoff(past: Past, run: RunContext): Promise<string> {
  const { messages } = past.prompt;
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  const last = messages[at];
  const calls = last?.role === 'assistant' ? last.parts.filter(({ type }) => type === 'call') : [];
  const settled = messages.length - at - 1 < calls.length ? messages.slice(0, at) : messages;
  const tokens = Math.min(LONGEST_SUMMARY, run.window / 10);
  const prompt = { ...past.prompt, messages: settled };
  return summarise({ ...past, prompt }, { purpose: 'handoff', tokens, spare: 0 }, run);
}

/** The prompt as the provider has cached it, and one more instruction. */
function cachedRequest({ prompt, size }: Past, order: Order, window: number): Prompt | undefined {
  const instruction: Message = { role: 'user', text: summaryRequest(order.tokens) };
  const excess = size + tokensOfMessages([instruction]) - window * FULLEST;
  const sent = prompt.messages.slice(0, prompt.messages.length - (excess > 0 ? order.spare : 0));
  if (excess > tokensOfMessages(prompt.messages.slice(sent.length))) return undefined;
  return { ...prompt, messages: [...sent, instruction] };
}

function* piecesOf(messages: readonly Message[], tokens: number): Generator<string> {
  let rest = clipToTokens(transcriptOf(messages), tokens * MOST_PIECES);
  while (rest !== '') {
    let piece = rest;
    for (let size = tokensOf(piece); size > tokens; size = tokensOf(piece)) {
      piece = firstChars(piece, Math.floor(piece.length * (tokens / size) * 0.98));
    }
    if (piece === '') return;
    yield piece;
    rest = rest.slice(piece.length);
  }
}

function requestFor(piece: string, summary: string, { tokens }: Order): Prompt {
  const earlier = summary && tagged('summary', clipToTokens(summary, tokens));
  const text = [earlier, tagged('material', piece), summaryRequest(tokens)].join('\n').trim();
  return { system: SUMMARISER, tools: [], messages: [{ role: 'user', text }] };
}

async function request(prompt: Prompt, past: Past, order: Order, run: RunContext): Promise<string> {
  if (!past.maySpend()) throw new Unusable('a limit was reached.');
  const { parts, finish } = await run.consult(order.purpose, prompt);
  const text = run.mask(textOf(parts)).trim();
  const hasCall = parts.some(({ type }) => type === 'call');
  if (hasCall && tokensOf(text) < SHORTEST_BESIDE_CALL)
    throw new Unusable('the model called a tool.');
  if (finish !== 'done') throw new Unusable('the reply broke off.');
  if (text === '') throw new Unusable('the reply was empty.');
  if (tokensOf(text) > order.tokens * 2) throw new Unusable('the reply was far too long.');
  return clipToTokens(text, order.tokens);
}

/** What the user must mend ends the run, and news of a smaller window is for the loop to hear. */
function isPassing(error: unknown, { signal, window }: RunContext): error is Error {
  if (signal.aborted) return false;
  if (!(error instanceof ModelError)) return error instanceof Unusable;
  if (error.kind === 'context_overflow') return (error.facts.window ?? window) >= window;
  return !['auth', 'quota', 'model_not_found'].includes(error.kind);
}
