import type * as acp from '@agentclientprotocol/sdk';
import type { Reply } from '../../operations/reply.ts';
import type { Request } from '../../operations/session/types.ts';
import { asText } from './calls.ts';

/** The editor's side of one session: what it is sent, and what its user is asked. */
export class Editor {
  readonly sessionId: string;
  readonly #client: acp.AgentContext;
  readonly #hasForms: boolean;

  constructor(client: acp.AgentContext, sessionId: string, abilities: acp.ClientCapabilities) {
    this.sessionId = sessionId;
    this.#client = client;
    this.#hasForms = Boolean(abilities.elicitation?.form);
  }

  /** An editor that has gone is noticed where stdin closes. */
  send(update: acp.SessionUpdate): void {
    this.#client.notify('session/update', { sessionId: this.sessionId, update }).catch(() => {});
  }

  async approve(
    request: Request,
    call: acp.ToolCall,
    signal: AbortSignal,
  ): Promise<Reply | undefined> {
    const { change, always, startsWork } = request;
    const content = [asText(request.text)];
    if (change) {
      const { path, before = null, after } = change;
      content.push({ type: 'diff', path, oldText: before, newText: after });
    }
    const rule = Object.values(always ?? {})
      .flat()
      .join(', ');
    const options: acp.PermissionOption[] = [
      { optionId: 'once', kind: 'allow_once', name: 'Allow once' },
      { optionId: 'always', kind: 'allow_always', name: `Always allow ${rule}` },
      { optionId: 'no', kind: 'reject_once', name: 'Deny' },
    ];
    const offered = options.filter(({ optionId }) => always || optionId !== 'always');
    if (startsWork)
      offered.push({ optionId: 'later', kind: 'allow_once', name: "Approve, but don't start" });
    const chosen = await this.#offer({ ...call, content }, offered, signal);
    if (chosen === 'later') return { approve: true, later: true };
    if (chosen === undefined) return undefined;
    return chosen === 'no' ? { deny: true } : { approve: true, always: chosen === 'always' };
  }

  /** With no answer the turn ends on the question, and the next message answers it. */
  async ask(request: Request, call: acp.ToolCall, signal: AbortSignal): Promise<Reply | undefined> {
    const { text, options } = request;
    if (options.length > 0) {
      const index = await this.pick({ ...call, title: text }, options, 'Something else', signal);
      return index === undefined ? undefined : { answer: options[index] };
    }
    const answer = this.#hasForms ? await this.#fillIn(text, signal) : undefined;
    return answer ? { answer } : undefined;
  }

  /** A permission request is the one list of choices that every editor shows. */
  async pick(
    call: acp.ToolCall,
    labels: readonly string[],
    none: string,
    signal: AbortSignal,
  ): Promise<number | undefined> {
    const options = labels.map(
      (name, index): acp.PermissionOption => ({ optionId: `${index}`, kind: 'allow_once', name }),
    );
    options.push({ optionId: 'no', kind: 'reject_once', name: none });
    const chosen = await this.#offer(call, options, signal);
    return chosen === undefined || chosen === 'no' ? undefined : Number(chosen);
  }

  /** Gives only an option that was offered. A request that fails has decided nothing. */
  async #offer(
    toolCall: acp.ToolCall,
    options: acp.PermissionOption[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const params: acp.RequestPermissionRequest = { sessionId: this.sessionId, toolCall, options };
    const reply = this.#client.request('session/request_permission', params, until(signal));
    const outcome = (await reply.catch(() => undefined))?.outcome;
    if (outcome?.outcome !== 'selected') return undefined;
    return options.find(({ optionId }) => optionId === outcome.optionId)?.optionId;
  }

  async #fillIn(message: string, signal: AbortSignal): Promise<string | undefined> {
    const params: acp.CreateElicitationRequest = {
      sessionId: this.sessionId,
      mode: 'form',
      message,
      requestedSchema: {
        type: 'object',
        properties: { answer: { type: 'string', title: 'Answer' } },
        required: ['answer'],
      },
    };
    const asked = this.#client.request('elicitation/create', params, until(signal));
    const reply = await asked.catch(() => undefined);
    if (reply?.action !== 'accept') return undefined;
    const answer = (reply as acp.ElicitationAcceptAction).content?.answer;
    return typeof answer === 'string' ? answer.trim() : undefined;
  }
}

/** An editor need not answer a request that was withdrawn. */
function until(signal: AbortSignal): acp.SendRequestOptions {
  return { cancellationSignal: signal, stopWaitingOnCancel: true };
}
