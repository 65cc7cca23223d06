/** A plugin's provider as a model. */

import { ModelError, type ModelErrorKind, messageOf } from '../../core/errors.ts';
import { formatDuration, LONGEST_TIMER } from '../../core/limits.ts';
import { callsOf, type Message, type Part, type Reply, textOf } from '../../core/messages.ts';
import type { PluginMessage, PluginProvider, PluginReply } from '../../core/plugin-ports.ts';
import type { Model } from '../../core/ports.ts';
import { tokensOf, tokensOfHead, tokensOfMessages } from '../../core/tokens.ts';
import type { Target } from './target.ts';

/** Milliseconds. */
const LONGEST_SILENCE = 300_000;

const KINDS_BY_STATUS: Readonly<Record<number, ModelErrorKind>> = {
  401: 'auth',
  403: 'auth',
  404: 'model_not_found',
  413: 'context_overflow',
  429: 'rate_limit',
};

export function pluggedModel(target: Target, provider: PluginProvider): Model {
  const { name, id, baseUrl, idleTimeout = LONGEST_SILENCE } = target;
  return {
    async ask(prompt, asking) {
      const silence = new AbortController();
      const timer = setTimeout(() => silence.abort(), Math.min(idleTimeout, LONGEST_TIMER));
      const signal = AbortSignal.any([asking.signal, silence.signal]);
      const stream = (text: string): void => {
        if (signal.aborted) return;
        timer.refresh();
        asking.onProgress?.({ type: 'text', text });
      };
      // A copy, since the run's state is made of these very objects.
      const request = structuredClone({ ...prompt, messages: prompt.messages.map(plainly) });
      try {
        const given = await provider.ask({ ...request, model: id, baseUrl }, { signal, stream });
        return replyOf(given, target, tokensOfHead(prompt) + tokensOfMessages(prompt.messages));
      } catch (error) {
        asking.signal.throwIfAborted();
        if (!silence.signal.aborted) throw failureOf(error, name);
        const message = `${name} sent nothing for ${formatDuration(idleTimeout)}.`;
        throw new ModelError('timeout', message, { retryable: true });
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

function plainly(message: Message): PluginMessage {
  if (message.role !== 'assistant') return message;
  return { role: 'assistant', text: textOf(message.parts), calls: callsOf(message.parts) };
}

/** Without a count of tokens, an estimate keeps the limit of cost working. */
function replyOf(given: PluginReply, { name, price }: Target, estimate: number): Reply {
  const isReply = typeof given === 'object' && given !== null;
  const { text = '', calls = [], finish = 'done', usage } = isReply ? given : {};
  if (!isReply || typeof text !== 'string' || !Array.isArray(calls as unknown))
    throw new Error('Its plugin\'s "ask" must give an object such as { text: "…", calls: [] }.');
  if (!['done', 'cut', 'refused'].includes(finish))
    throw new Error(`Its plugin's "finish" must be 'done', 'cut' or 'refused'.`);

  const parts = calls.map(({ id = '', name: tool, arguments: input = {} }): Part => {
    const written = typeof input === 'string' ? input : JSON.stringify(input);
    return { type: 'call', id: `${id}`, name: `${tool}`, arguments: written };
  });
  if (text !== '') parts.unshift({ type: 'text', text });

  const guessed = { input: estimate, output: tokensOf(JSON.stringify(parts)), cached: 0 };
  const { input, output, cached = 0 } = usage ?? guessed;
  if (
    ![input, output, cached, input - cached].every((count) => Number.isFinite(count) && count >= 0)
  )
    throw new Error('Its plugin\'s "usage" must count the tokens of "input" and "output".');
  const cost = price ? costOf({ input, cached, output }, price) : null;
  return { model: name, parts, finish, usage: { input, cached, output, cost } };
}

function costOf(
  { input, cached, output }: Omit<Reply['usage'], 'cost'>,
  price: NonNullable<Target['price']>,
): number {
  const read = (input - cached) * price.input + cached * (price.cached ?? price.input);
  return (read + output * price.output) / 1_000_000;
}

/** Vendors' libraries put the HTTP status on their errors. */
function failureOf(error: unknown, model: string): ModelError {
  const { status = 0, retryable } = (error ?? {}) as { status?: number; retryable?: boolean };
  const mayPass = retryable ?? (status === 429 || status >= 500);
  const kind = KINDS_BY_STATUS[status] ?? (mayPass ? 'overloaded' : 'bad_request');
  return new ModelError(kind, `${model} failed: ${messageOf(error)}`, { retryable: mayPass });
}
