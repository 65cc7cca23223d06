/** Calls an endpoint: redirects, retries where they are safe, and errors. */

import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, formatDuration, messageOf, ToolError } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import type { Call, Page } from './contract.ts';
import { exchange, type Reply } from './exchange.ts';
import { declared, isRepeatable, LOOK_FIRST } from './failures.ts';
import { at, jsonOf } from './json.ts';
import type { Request } from './request.ts';
import { asText } from './template.ts';

const MOST_RETRIES = 3;
const MOST_REDIRECTS = 5;
const FIRST_DELAY = 250;
const PASSING = new Set([408, 429, 500, 502, 503, 504]);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** These come before a byte is sent. */
const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ERR_PROXY|CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
const PLACES_OF_CODE = ['code', 'error.code', 'error', 'error_code'];

export async function send(request: Request, call: Call): Promise<Page> {
  for (let count = 0; count <= MOST_REDIRECTS; count++) {
    const reply = await withRetries(request, call);
    const { status, headers, text } = reply;
    if (status < 300) return { text, link: nextLink(reply, request.url) };
    if (!REDIRECTS.has(status) || !headers.location) throw failureOf(reply, call);

    const url = new URL(headers.location, request.url);
    request = movedTo(request, url);
    if (status < 307) request = { ...request, method: 'GET', body: undefined };
  }
  throw new ToolError('http_error', 'The server redirects without end.', {
    suggestion: "Tell the user to check the contract's url.",
  });
}

/** The guards ruled on one origin, and the credentials are for that one alone. */
export function movedTo(request: Request, url: URL): Request {
  if (url.origin === request.url.origin) return { ...request, url };
  const message = `The server points on to ${url.origin}, and nothing was sent there.`;
  throw new ToolError('other_host', message, {
    suggestion: "Tell the user. If that address is right, it belongs in the contract's url.",
  });
}

async function withRetries(request: Request, call: Call): Promise<Reply> {
  const { contract, env, signal, deadline } = call;
  for (let retries = 0; ; retries++) {
    const mayRetry = isRepeatable(contract) && retries < MOST_RETRIES;
    let delay = FIRST_DELAY * 2 ** retries;
    try {
      const reply = await exchange(request, env, signal);
      delay = retryAfter(reply) ?? delay;
      if (!mayRetry || !PASSING.has(reply.status) || Date.now() + delay >= deadline) return reply;
    } catch (error) {
      if (signal.aborted || error instanceof ToolError || !codeOf(error)) throw error;
      if (!mayRetry) throw unanswered(error, request, call);
    }
    await sleep(delay, undefined, { signal });
  }
}

function retryAfter({ headers: { 'retry-after': after = '' } }: Reply): number | undefined {
  const delay = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return delay > 0 ? delay : undefined;
}

function unanswered(error: unknown, { url }: Request, { contract }: Call): ToolError {
  const message = `${url.origin} did not answer: ${messageOf(error) || codeOf(error)}`;
  if (!isRepeatable(contract) && !NEVER_SENT.test(codeOf(error) ?? ''))
    return new ToolError('outcome_unknown', message, { suggestion: LOOK_FIRST });
  const suggestion = 'Try again later, or tell the user that the service is out of reach.';
  return new ToolError('network', message, { suggestion, retryable: true });
}

function failureOf(reply: Reply, { contract, run }: Call): ToolError {
  const { status, text } = reply;
  const message = `HTTP ${status}. ${clip(run.mask(text), 2000)}`.trim();
  const body = jsonOf(text);
  const codes = [...PLACES_OF_CODE.map((place) => asText(at(body, place))), `${status}`];
  const retryable = status === 429 || (PASSING.has(status) && isRepeatable(contract));
  const suggestion = adviceFor(reply, retryable);
  return (
    declared(contract, codes, message) ??
    new ToolError('http_error', message, { retryable, suggestion })
  );
}

function adviceFor(reply: Reply, retryable: boolean): string {
  const delay = retryAfter(reply);
  if (retryable) return delay ? `Try again in ${formatDuration(delay)}.` : 'Try again later.';
  if (reply.status >= 500) return LOOK_FIRST;
  if (reply.status === 401 || reply.status === 403)
    return "Tell the user that the tool's credentials were refused.";
  return 'Read the message, and check the arguments.';
}

function nextLink({ headers }: Reply, base: URL): string | undefined {
  const links = [...String(headers.link ?? '').matchAll(/<([^>]*)>([^<]*)/g)];
  const next = links.find(([, , rest = '']) => /\brel\s*=\s*("[^"]*)?\bnext\b/i.test(rest))?.[1];
  return next === undefined ? undefined : URL.parse(next, base.href)?.href;
}
