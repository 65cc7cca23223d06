/** Turns whatever went wrong with a server into one clear error. */

import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { formatDuration, messageOf, ToolError } from '../../api.ts';
import { firstChars, lastChars } from '../../machinery/clip.ts';
import { findSecrets } from '../../machinery/secrets.ts';
import type { Entry } from './entries.ts';
import { STREAM_CUT } from './leniency.ts';
import { noteChallenge } from './logins.ts';
import type { Site } from './options.ts';
import { ADVICE } from './wording.ts';

const LONGEST_DETAIL = 800;

interface Circumstances {
  readonly entry: Entry;
  readonly site: Site;
  readonly during: 'start' | 'request';
  readonly timeout: number;
  readonly program?: { readonly fate?: string; readonly stderr: string };
}

export function failureOf(error: unknown, circumstances: Circumstances): ToolError {
  const { entry, site, during, timeout, program } = circumstances;
  // Masked here, since a secret that has been cut in two is no longer recognised.
  const { mask } = findSecrets(entry.secrets, Object.keys(entry.secrets));
  const detail = firstChars(mask(program?.fate ?? causesOf(error)), LONGEST_DETAIL);
  const failure = (type: string, what: string, suggestion: string, retryable = false): ToolError =>
    new ToolError(type, `The MCP server "${entry.name}" ${what}`, { suggestion, retryable });

  if (error instanceof InsufficientScopeError && entry.address.type !== 'stdio')
    noteChallenge(entry.address.url, site, { scope: error.requiredScope });
  if (error instanceof InsufficientScopeError || error instanceof UnauthorizedError) {
    const what = `needs a login. Run: waymark mcp login ${entry.name}`;
    return failure('login_needed', what, ADVICE.tellUser);
  }
  if (during === 'request' && error instanceof ProtocolError && error.data !== STREAM_CUT)
    return failure('server_refused', `refused: ${detail}`, ADVICE.refused);
  const status = error instanceof SdkHttpError ? error.data.status : undefined;
  if (status === 401 || status === 403)
    return failure('access_denied', `denied access (HTTP ${status}).`, ADVICE.tellUser);
  if (during === 'request' && status === 404)
    return failure('session_ended', 'no longer knows this session.', ADVICE.again, true);

  const stderr = lastChars(mask(program?.stderr.trim() ?? ''), LONGEST_DETAIL);
  const lastWords = stderr && `\nIts last output:\n${stderr}`;
  const advice = during === 'start' ? ADVICE.notStarted : ADVICE.lost;
  if (isTimeout(error))
    return failure('timeout', `gave no answer in ${formatDuration(timeout)}.${lastWords}`, advice);
  const what = during === 'request' ? 'failed' : `could not be ${program ? 'started' : 'reached'}`;
  return failure('server_failed', `${what}: ${detail.replace(/\.$/, '')}.${lastWords}`, advice);
}

function isTimeout(error: unknown): boolean {
  if (error instanceof SdkError) return error.code === SdkErrorCode.RequestTimeout;
  return error instanceof Error && error.name === 'TimeoutError';
}

/** "fetch failed" says nothing without its cause. */
export function causesOf(error: unknown): string {
  const cause = error instanceof Error && error.cause ? causesOf(error.cause) : '';
  const status = error instanceof SdkHttpError ? `HTTP ${error.data.status}, ` : '';
  return cause || status + messageOf(error);
}
