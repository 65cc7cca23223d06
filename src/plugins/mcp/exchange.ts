/**
 * Sees one request through, however often the server asks for input on the way. A question unwinds
 * the step, so the place is kept in the journal: no process has to wait, and a request whose fate
 * is unknown is not sent again.
 */

import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import { canonical, type Json, type RunContext, ToolError } from '../../api.ts';
import type { Connection } from './connection.ts';
import { Flight } from './flight.ts';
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
  /** The old protocol has none: once the server has stopped waiting, the request begins again. */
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

const keyOf = (id: string): string => `mcp.request ${id}`;

/** Throws for a request that was on its way when the run was interrupted. */
export function requireUnsent(id: string, run: RunContext): void {
  if (!(run.recall(keyOf(id)) as Place | undefined)?.isSent) return;
  const message = 'The call was interrupted, and its outcome is unknown.';
  throw new ToolError('outcome_unknown', message, { suggestion: ADVICE.lost });
}

export async function exchange<Result extends object>(
  request: Request<Result>,
  server: Server,
  run: RunContext,
): Promise<{ result: Result; isRepeat: boolean }> {
  const key = keyOf(request.id);
  const keep = (place: Place): Promise<void> =>
    run.record(key, place as unknown as Json, place.isSent);
  const asker = `The MCP server "${server.entry.name}"`;
  let rounds = (run.recall(key) as Place | undefined)?.rounds ?? [];

  while (rounds.length <= MOST_ROUNDS) {
    const answered = rounds.map((round, index) => {
      const warning = round.restarts && !request.isRepeatable ? CALLED_AGAIN : undefined;
      const replies = Object.entries(round.forms).map(([id, form]): [string, Reply] => [
        id,
        fillIn(form, { key: `${key} ${index} ${id}`, asker, warning }, run),
      ]);
      return { round, replies: Object.fromEntries(replies) };
    });
    await server.ready(run.signal);
    if (!request.isRepeatable) await keep({ rounds, isSent: true });
    const outcome = await server.use((live) => send(request, answered, live, run), run.signal);
    if (outcome === 'declined') throw declined();
    if ('result' in outcome) return outcome;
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
): Promise<{ result: Result; isRepeat: boolean } | Round | 'declined'> {
  const name = `${run.id} ${request.id}`;
  const waiting = connection.paused.get(name) as Flight<Result> | undefined;
  connection.paused.delete(name);
  const paused = waiting?.isOver ? undefined : waiting;
  const last = answered.at(-1);
  const earlier = paused ? [] : answered.filter(({ round }) => round.restarts);
  if (earlier.length > 0 && last?.replies.only?.action === 'decline') return 'declined';

  const isResumed = last && !last.round.restarts;
  const more = isResumed ? { inputResponses: last.replies, requestState: last.round.state } : {};
  const flight =
    paused ??
    new Flight(connection, earlier.length > 0, (options) =>
      request.send(connection.client, more, options),
    );
  // An answer counts only for the very question that it was given to.
  const known = ({ message, requestedSchema }: Form): Reply | undefined => {
    const asked = run.mask(canonical({ message, requestedSchema }));
    const index = earlier.findIndex(({ round }) => canonical(round.forms.only) === asked);
    return index === -1 ? undefined : earlier.splice(index, 1)[0]?.replies.only;
  };
  const outcome = await flight.follow(run.signal, known, paused && last?.replies.only);
  if ('result' in outcome)
    return (await roundIn(outcome.result)) ?? { ...outcome, isRepeat: flight.isRepeat };

  connection.paused.set(name, flight);
  const { message, requestedSchema } = outcome.form;
  return { forms: { only: { message, requestedSchema } }, restarts: true };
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
