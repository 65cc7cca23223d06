import type { IncomingHttpHeaders } from 'node:http';
import { ModelError, type ModelErrorKind } from '../../../core/errors.ts';
import { isObject } from '../../../core/json.ts';
import { parseJson } from './json-text.ts';

// Messages here lack their subject: `exchange` puts the model and its address before them.

const BAD_KEY =
  /api_key_invalid|invalid.{0,3}api.?key|incorrect api key|api key (not valid|expired)|authentication_error/i;
const OVERFLOW =
  /context.(length|window|size|limit)|(prompt|input|messages) (is )?too long|too_many_prompt_tokens|input tokens? (count.*)?exceed|exceeded model token limit|maximum prompt length|range of input length|prompt exceeds max length/i;
const NO_CREDIT =
  /insufficient.(quota|balance|credits)|credit balance|exceeded_current_quota|arrearage|余额不足/i;
const NO_MODEL =
  /model_not_found|(unknown|invalid|no such) model|not a valid model|model\b.{0,80}(not found|not exist)/i;
const NO_TOOLS = /not support tool|support tool use|enable-auto-tool-choice/i;
/** One request that is larger than the whole allowance. */
const NEVER_FITS = /request too large|must be reduced/i;
/** The server checked the model's call and refused it. Another try samples another. */
const BAD_SAMPLE = /tool_use_failed/;

const WINDOWS = [
  /"n_ctx":\s*(\d+)/,
  /(?:context|prompt) (?:length|window|size) (?:is|of) (?:only )?([\d,]+)/i,
  /context (?:length|size) \((\d+)/i,
  /> (\d+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
  /tokens allowed \(?(\d+)/,
  /model token limit: (\d+)/,
  /input length should be \[1, (\d+)\]/,
];

const ADVICE: Partial<Record<ModelErrorKind, string>> = {
  auth: 'Check the key in use: WAYMARK_API_KEY, or else one stored by `waymark setup`, or else the provider’s usual variable.',
  quota: 'Check the account’s credit and quota, or use another model.',
  model_not_found: 'Check the id given to --model.',
  context_overflow: 'Give the real size with --context-window, or use a larger model.',
  rate_limit: 'Try again later, or raise the account’s limit.',
  overloaded: 'Try again later, or use another model.',
};

export const CHECK_ADDRESS = 'Check the base URL, which usually ends in /v1.';

/** Classifies an HTTP error by its body first, since the status alone misleads. */
export function httpError(status: number, headers: IncomingHttpHeaders, body: string): ModelError {
  const moved = headers.location && status < 400 ? `moved to ${headers.location}` : undefined;
  return classify(`answered ${status}`, status, headers, moved ?? body);
}

/** Classifies an error that arrived inside a reply with status 200. */
export function errorInReply(error: unknown): ModelError {
  const body = JSON.stringify(error);
  const stated = /"(?:code|status|status_code)":"?([45]\d\d)\b/.exec(body)?.[1];
  return classify('failed part-way', stated ? Number(stated) : impliedStatus(body), {}, body);
}

function impliedStatus(body: string): number {
  if (/rate.?limit/i.test(body)) return 429;
  const ours = [/invalid_(request|prompt)/, BAD_KEY, OVERFLOW, NO_MODEL];
  return ours.some((pattern) => pattern.test(body)) ? 400 : 500;
}

function classify(
  what: string,
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
): ModelError {
  const kind = kindOf(status, body);
  const advice = ADVICE[kind] ?? adviceOnRefusal(status, body);
  const said = wordsOf(parseJson(body)) ?? body.replace(/<[^<>]*>/g, ' ');
  const sentence = said.trim().replace(/\.$/, '') || 'no reason given';
  return new ModelError(kind, `${what}: ${sentence}. ${advice}`, {
    status,
    retryable: canPass(kind, status, headers, body),
    retryAfter: delayOf(headers, body),
    window: kind === 'context_overflow' ? windowOf(body) : undefined,
  });
}

function adviceOnRefusal(status: number, body: string): string {
  if (NO_TOOLS.test(body)) return 'Set `toolCalls: text` in the config to use the text protocol.';
  return status < 400 || status === 404 || status === 405 ? CHECK_ADDRESS : '';
}

function kindOf(status: number, body: string): ModelErrorKind {
  if (status === 402 || NO_CREDIT.test(body)) return 'quota';
  if (status === 429) return isSpentQuota(body) ? 'quota' : 'rate_limit';
  if (status === 401 || status === 403 || BAD_KEY.test(body)) return 'auth';
  if (status === 413 || OVERFLOW.test(body)) return 'context_overflow';
  if (status === 408) return 'timeout';
  if (status >= 500) return 'overloaded';
  const namesModel = status === 404 && /\bmodel\b/i.test(body);
  return namesModel || NO_MODEL.test(body) ? 'model_not_found' : 'bad_request';
}

/** Gemini calls every limit a quota. Those that pass soon are per minute, or name a delay. */
function isSpentQuota(body: string): boolean {
  if (body.includes('PerDay')) return true;
  return /quota/i.test(body) && !/per.?min|retry|try again|rate.limit/i.test(body);
}

function canPass(
  kind: ModelErrorKind,
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
): boolean {
  if (['auth', 'quota', 'context_overflow', 'model_not_found'].includes(kind)) return false;
  const verdict = headers['x-should-retry'];
  if (verdict) return verdict === 'true';
  if (kind === 'bad_request') return status === 409 || BAD_SAMPLE.test(body);
  return !NEVER_FITS.test(body);
}

/** The wait that the provider asks for, in milliseconds. */
function delayOf(headers: IncomingHttpHeaders, body: string): number | undefined {
  const after = headers['retry-after'] ?? '';
  const inBody = /(?:"retryDelay":\s*"|(?:retry|try again) in )([\d.]+)s/.exec(body)?.[1];
  const candidates = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    /[a-z]/i.test(after) ? Date.parse(after) - Date.now() : 0,
    Number(inBody) * 1000,
  ];
  const delay = candidates.find((candidate) => candidate > 0);
  return delay && Math.ceil(delay);
}

function windowOf(body: string): number | undefined {
  const named = WINDOWS.map((pattern) => pattern.exec(body)?.[1]).find(Boolean);
  return Number(named?.replaceAll(',', '')) || undefined;
}

/** The provider's own sentence, wherever its error format keeps it. */
function wordsOf(error: unknown): string | undefined {
  if (typeof error === 'string') return error;
  if (Array.isArray(error)) return wordsOf(error[0]);
  if (!isObject(error)) return undefined;
  const upstream = isObject(error.metadata) ? error.metadata.raw : undefined;
  return wordsOf(upstream ?? error.error ?? error.message ?? error.detail);
}
