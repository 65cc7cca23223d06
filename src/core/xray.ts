/** What each request of a run held, worked out from its journal. */

import { apply } from './apply.ts';
import { type Block, blocksOfMessage, blocksOfOpening, blocksOfWords, scaled } from './blocks.ts';
import type { Entry, Setup } from './events.ts';
import { formatDuration } from './limits.ts';
import type { Reply, Usage } from './messages.ts';
import type { State } from './state.ts';

/** The request of one step. */
export interface Request {
  readonly step: number;
  readonly model: string;
  readonly tokens: number;
  readonly cached: number;
  readonly output: number;
  readonly cost: number | null;
  readonly window: number;
  /** Why this request doesn't extend the one before it. */
  readonly prefixBreak: string | null;
  /** The prefix stood, and still the provider reused little of it. */
  readonly cacheMiss: string | null;
  /** Where its blocks begin and end among those of the run. */
  readonly span: readonly [number, number];
}

/** Requests repeat each other, so each block is held once, with its estimated size. */
export interface Xray {
  readonly blocks: Block[];
  readonly requests: Request[];
  /** Requests beside the loop, such as for a summary. The journal holds only what they used. */
  readonly asides: (Usage & { readonly purpose: string; readonly afterStep: number })[];
}

/** A step, with what tells whether a cache could serve the next one. */
interface Asked {
  readonly reply: Reply;
  readonly setup: Setup;
  readonly at: number;
}

const MINUTE = 60_000;
const SHORTEST_CACHE_LIFE = 5 * MINUTE;

/** A rule of thumb, and no measurement: half of the window, and at most 100,000 tokens. */
export function attentionLine(window: number): number {
  return Math.min(100_000, Math.round(window / 2));
}

export function blocksOf({ blocks }: Xray, { span, tokens }: Request): Block[] {
  return scaled(blocks.slice(...span), tokens);
}

export function xrayOf(entries: Iterable<Entry>): Xray {
  const xray: Xray = { blocks: [], requests: [], asides: [] };
  const { blocks, requests, asides } = xray;
  const queued: Block[] = [];
  const caching = new Set<string>();
  let state: State | undefined;
  let last: Asked | undefined;
  let start = 0;
  let reopened: string | undefined;

  for (const entry of entries) {
    const { event } = entry;
    const before = state;
    state = apply(state, entry);

    if (event.type === 'context.opened') {
      start = blocks.length;
      reopened = `${event.round ? `round ${event.round}` : 'compaction'} (${event.reason})`;
      blocks.push(...blocksOfOpening(event));
    } else if (event.type === 'model.consulted') {
      asides.push({ purpose: event.purpose, afterStep: state.steps, ...event.usage });
    } else if (event.type === 'model.replied') {
      const asked = { reply: event.reply, setup: state.setup, at: entry.at };
      const { model, usage } = event.reply;
      const prefixBreak = last ? (reopened ?? changeBetween(last, asked)) : null;
      requests.push({
        step: state.steps,
        model,
        tokens: usage.input,
        cached: usage.cached,
        output: usage.output,
        cost: usage.cost,
        window: event.window,
        prefixBreak,
        cacheMiss: last && !prefixBreak && caching.has(model) ? missBetween(last, asked) : null,
        span: [start, blocks.length],
      });
      if (usage.cached > 0) caching.add(model);
      last = asked;
      reopened = undefined;
    }

    if (before && event.type !== 'context.opened') blocks.push(...blocksAdded(before, state));
    // Words take their place when the conversation gives them one: after any results.
    queued.push(...blocksOfWords(event));
    if (state.conversation.queued.length === 0) blocks.push(...queued.splice(0));
  }
  return xray;
}

/** Of a reply or a result that has joined the prompt. */
function blocksAdded({ conversation: before }: State, { conversation: after }: State): Block[] {
  const added = after.prompt.messages[before.prompt.messages.length];
  return added && added.role !== 'user' ? blocksOfMessage(added, before.pending) : [];
}

function changeBetween(last: Asked, now: Asked): string | null {
  if (now.reply.model !== last.reply.model) return `model changed to ${now.reply.model}`;
  const [was, is] = [last, now].map(({ setup }) => setup.toolCalls ?? 'native');
  return is === was ? null : `tool calls changed to ${is}`;
}

function missBetween(last: Asked, now: Asked): string | null {
  if (now.reply.usage.cached >= last.reply.usage.input / 2) return null;
  if (now.setup.baseUrl !== last.setup.baseUrl) return 'another server';
  const gap = now.at - last.at;
  if (gap < SHORTEST_CACHE_LIFE) return 'cause unknown';
  return `${formatDuration(Math.round(gap / MINUTE) * MINUTE)} since the last request`;
}
