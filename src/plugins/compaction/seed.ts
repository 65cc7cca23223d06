/**
 * Writes the first messages of a new context. What the program carries comes first in the sharing
 * out of room; then the last step, the summary, and the lists that can be looked up.
 */

import {
  type Fact,
  fromWaymark,
  limitOf,
  type Message,
  type Past,
  type RunContext,
  type Seeded,
  tokensOf,
  tokensOfHead,
  tokensOfMessages,
} from '../../api.ts';
import { clipToTokens, excerpt } from '../../machinery/excerpt.ts';
import { LONGEST_SUMMARY, summarise } from './summary.ts';
import { archive, transcriptOf } from './transcript.ts';
import { asLastStep, asSummary, opening } from './wording.ts';

/** Tokens for the fixed wording and the tags. */
const FRAME = 180;

/** With fewer tokens for a summary and a step, no work could go on. */
const LEAST_ROOM = 400;

/** Tokens for a bulky fact: a pointer at the least. */
const BULK = { least: 100, most: 4000, share: 0.08 };

export async function reseed(past: Past, run: RunContext, outputs: string): Promise<Seeded> {
  const { messages } = past.prompt;
  const frame = FRAME + tokensOf(past.situation + outputs);
  const free = limitOf(run.window) - tokensOfHead(past.prompt) - frame;
  const facts = carried(past.facts, free, outputs);
  const room = free - tokensOf(facts);
  if (room < LEAST_ROOM) {
    return { needs: Math.ceil((run.window + (LEAST_ROOM - room) * 2) / 1000) * 1000 };
  }

  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  const lastStep = at === -1 ? [] : messages.slice(at);
  const tokens = Math.floor(Math.min(LONGEST_SUMMARY, room / 4, run.window / 10));
  const order = { purpose: 'compaction', tokens, spare: lastStep.length };
  const isNews = at !== -1 || past.summary !== undefined;
  const summary = isNews ? await summarise(past, order, run) : undefined;

  const stepRoom = (room - tokensOf(summary ?? '')) * 0.8;
  const isKept = tokensOfMessages(lastStep) <= stepRoom && !lastStep.some(isSigned);
  const blocks = [
    opening(past.situation, archive(messages, outputs)),
    summary && asSummary(summary),
    facts,
    !isKept && asLastStep(clipToTokens(transcriptOf(lastStep), stepRoom)),
  ];
  const text = blocks.filter(Boolean).join('\n\n');
  return { summary, seed: [{ role: 'user', text }, ...(isKept ? lastStep : [])] };
}

function carried(facts: readonly Fact[], free: number, outputs: string): string {
  const left = free - tokensOf(facts.map(({ bulky, text }) => (bulky ? '' : text)).join(''));
  const bulk = Math.max(BULK.least, Math.min(BULK.most, left * BULK.share));
  const blocks = facts.map(({ heading, text, bulky }) => {
    return `${fromWaymark(`${heading}:`)}\n${bulky ? excerpt(text, bulk, outputs) : text}`;
  });
  return blocks.join('\n\n');
}

/**
 * A provider may refuse signed reasoning behind another history, and a call without its reasoning
 * too. So such a step is quoted, and not replayed.
 */
function isSigned(message: Message): boolean {
  return message.role === 'assistant' && message.parts.some(({ replay }) => replay !== undefined);
}
