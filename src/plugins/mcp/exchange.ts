/**
 * Sees one request through, however often the server asks for input on the way. A question unwinds
 * the step, so the place is kept in the journal: no process has to wait, and a request whose fate
 * is unknown is not sent again.
 */

import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import { canonical, type Json, type RunContext, ToolError } from '../../api.ts';
import type { Connection } from './connection.ts';
import { type Form, fillIn, type Reply } from './form.ts';
import type { Server } from './server.ts';
import { ADVICE, CALLED_AGAIN } from './wording.ts';

const MOST_ROUNDS = 10;
/** Milliseconds before a server that only said "not yet" is asked again. */
const PAUSE = 250;

/** What a server asked for at once. */
interface Round {
  readonly forms: Readonly<Record<string, Form>>;
  /** The new protocol's way to go on where the server stopped. */
  readonly state?: string;
  /** The old protocol has none: the request was cancelled, and must begin again. */
  readonly restarts?: true;
}

interface Place {
  readonly rounds: readonly Round[];
  readonly isSent?: true;
}

export interface Request<Result> {
  /** No other request of the run has it. */
  readonly id: string;
  readonly isRepeatable: boolean;
  send(client: Client, more: object, options: RequestOptions): Promise<Result>;
}

interface InputRequired {
  readonly resultType?: string;
  readonly inputRequests?: Readonly<Record<string, { method: string; params: Form }>>;
  readonly requestState?: string;
}

type Answered = { readonly round: Round; readonly replies: Readonly<Record<string, Reply>> };

export async function exchange<Result extends object>(
  request: Request<Result>,
  server: Server,
  run: RunContext,
): Promise<{ result: Result; wasRestarted: boolean }> {
  const key = `mcp.request ${request.id}`;
  const keep = (place: Place): Promise<void> => run.record(key, place as unknown as Json);
  const place = run.recall(key) as Place | undefined;
  if (place?.isSent) {
    throw new ToolError(
      'outcome_unknown',
      'The call was interrupted, and its outcome is unknown.',
      {
        suggestion: ADVICE.lost,
      },
    );
  }

  const asker = `The MCP server "${server.entry.name}"`;
  let rounds = place?.rounds ?? [];
  while (rounds.length <= MOST_ROUNDS) {
    const answered = rounds.map((round, index) => {
      const warning = round.restarts && !request.isRepeatable ? CALLED_AGAIN : undefined;
      const replies = Object.entries(round.forms).map(([id, form]): [string, Reply] => [
        id,
        fillIn(form, { key: `${key} ${index} ${id}`, asker, warning }, run),
      ]);
      if (warning && replies.some(([, { action }]) => action === 'decline')) throw declined();
      return { round, replies: Object.fromEntries(replies) };
    });

    await server.ready(run.signal);
    if (!request.isRepeatable) await keep({ rounds, isSent: true });
    const outcome = await server.use((live) => send(request, answered, live, run), run.signal);
    if ('result' in outcome)
      return { ...outcome, wasRestarted: rounds.some((one) => one.restarts) };
    rounds = [...rounds, outcome];
    await keep({ rounds });
  }
  throw new ToolError('server_refused', `${asker} still wants input after ${MOST_ROUNDS} rounds.`, {
    suggestion: ADVICE.tellUser,
  });
}

async function send<Result extends object>(
  request: Request<Result>,
  answered: readonly Answered[],
  connection: Connection,
  run: RunContext,
): Promise<{ result: Result } | Round> {
  const unused = answered.filter(({ round }) => round.restarts);
  const withdrawal = new AbortController();
  let interruption: Round | undefined;
  const respond = ({ message, requestedSchema }: Form): Reply => {
    const form = { message, requestedSchema };
    const asked = run.mask(canonical(form));
    const index = unused.findIndex(({ round }) => canonical(round.forms.only) === asked);
    const reply = index === -1 ? undefined : unused.splice(index, 1)[0]?.replies.only;
    if (reply) return reply;
    interruption ??= { forms: { only: JSON.parse(asked) as Form }, restarts: true };
    withdrawal.abort();
    // Any reply, even "cancel", would let the tool go on without the user.
    throw new Error('The user is being asked. The request will be made again with the answer.');
  };

  const last = answered.at(-1);
  const isResumed = last && !last.round.restarts;
  const more = isResumed ? { inputResponses: last.replies, requestState: last.round.state } : {};
  const limits = connection.limits(AbortSignal.any([run.signal, withdrawal.signal]));
  connection.respondents.add(respond);
  try {
    const result = await request.send(connection.client, more, {
      ...limits,
      allowInputRequired: true,
    });
    return (await roundIn(result)) ?? { result };
  } catch (error) {
    if (interruption) return interruption;
    throw error;
  } finally {
    connection.respondents.delete(respond);
  }
}

async function roundIn(result: InputRequired): Promise<Round | undefined> {
  if (result.resultType !== 'input_required') return undefined;
  const requests = Object.entries(result.inputRequests ?? {});
  const other = requests.find(([, { method }]) => method !== 'elicitation/create');
  if (other) throw new Error(`it asked for ${other[1].method}, which Waymark doesn't offer`);
  if (requests.length === 0) await new Promise((resolve) => setTimeout(resolve, PAUSE));
  const forms = Object.fromEntries(requests.map(([id, { params }]) => [id, params]));
  return { forms, state: result.requestState };
}

function declined(): ToolError {
  const message =
    'The tool asked for input, and the user declined. It was cancelled at that point.';
  return new ToolError('denied_by_user', message, { suggestion: ADVICE.declined });
}
