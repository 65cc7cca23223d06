import { randomUUID } from 'node:crypto';
import type * as acp from '@agentclientprotocol/sdk';
import { apply } from '../../core/apply.ts';
import type { Entry, EventOf } from '../../core/events.ts';
import { inputOf } from '../../core/gist.ts';
import { formatDuration } from '../../core/limits.ts';
import { unwrapped } from '../../core/messages.ts';
import type { Progress } from '../../core/ports.ts';
import { resultOf } from '../../core/result.ts';
import type { State } from '../../core/state.ts';
import { PLAN } from '../../core/wording.ts';
import { asText, callOf, contentOf, planOf } from './calls.ts';
import type { Editor } from './editor.ts';
import { verdictOf } from './verdict.ts';

const CHUNKS = {
  text: 'agent_message_chunk',
  reasoning: 'agent_thought_chunk',
  user: 'user_message_chunk',
} as const;

/** Turns a run's events into the updates that an editor shows, live or replayed. */
export class Transcript {
  readonly #editor: Editor;
  #cwd: string;
  /** The calls that have not ended. */
  readonly #calls = new Map<string, acp.ToolCall>();
  /** The call or check that output belongs to. */
  #running: string | undefined;
  #check: string | undefined;
  /** What has been sent of the message in hand. */
  readonly #sent = new Set<keyof typeof CHUNKS>();
  #message = randomUUID();

  constructor(editor: Editor, cwd: string) {
    this.#editor = editor;
    this.#cwd = cwd;
  }

  /** Waymark's own words. The blank lines part them in an editor that ignores message ids. */
  say(markdown: string): void {
    this.#endMessage();
    this.#chunk('text', `\n\n${markdown}\n\n`);
    this.#endMessage();
  }

  /** The call of this id, or else a new one for something that no tool does. */
  callFor(id: string | undefined, title: string): acp.ToolCall {
    const fresh = { toolCallId: randomUUID(), title, kind: 'other', status: 'pending' } as const;
    return this.#calls.get(id ?? '') ?? this.#begin(fresh);
  }

  end(id: string, wentWell: boolean, content?: acp.ToolCallContent[]): void {
    this.#update(id, { status: wentWell ? 'completed' : 'failed', content });
    this.#calls.delete(id);
  }

  replay(run: string, past: Iterable<Entry>): void {
    let state: State | undefined;
    for (const entry of past) {
      const { event } = entry;
      state = apply(state, entry);
      if (event.type === 'user.said') this.#replayWords(event);
      this.hear(entry);
      if (event.type === 'run.closed') this.say(verdictOf(resultOf(run, state)));
    }
  }

  hear({ event }: Entry): void {
    switch (event.type) {
      case 'run.opened':
        this.#cwd = event.place.cwd;
        return;
      case 'model.replied':
        return this.#replied(event);
      case 'call.started':
        if (event.inner?.mark && !event.readOnly)
          this.#begin(callOf(event.call, event.inner.tool, event.inner.input, this.#cwd));
        this.#running = event.call;
        return this.#update(event.call, { status: 'in_progress' });
      case 'call.settled': {
        const call = this.#calls.get(event.call);
        return call && this.end(event.call, !event.result.error, contentOf(event.result, call));
      }
      case 'evidence.checked': {
        const { held, output } = event.finding;
        const when = event.when === 'baseline' ? ' (before the work)' : '';
        const check = this.#checking(event.evidence.subject + when);
        this.#check = undefined;
        return this.end(check, held, output ? [asText(output)] : []);
      }
      case 'claim.rejected':
        return this.say('**Not done**: Waymark sent that claim back.');
      case 'context.opened':
        if (event.round) return this.say(`${event.report ?? ''}\n\n*Round ${event.round}*`.trim());
        return event.seed.length > 0 ? this.say('*The conversation was compacted.*') : undefined;
      case 'text.kept':
        if (event.key !== PLAN) return;
        return this.#editor.send({ sessionUpdate: 'plan', entries: planOf(event.text ?? '') });
    }
  }

  show(progress: Progress): void {
    switch (progress.type) {
      case 'text':
      case 'reasoning':
        return this.#chunk(progress.type, progress.text);
      case 'retry': {
        // The protocol can't take text back, so it is disowned, and the next try is a new message.
        const voided = this.#sent.size > 0 ? 'Disregard the unfinished reply above. ' : '';
        return this.say(
          `> ${voided}${progress.reason} Trying again in ${formatDuration(progress.delay)}.`,
        );
      }
      case 'output':
        return this.#update(this.#running, { content: [asText(progress.text)] });
      case 'checking':
        this.#running = this.#checking(progress.subject);
        return;
      case 'notice':
        return this.say(`> ${progress.text}`);
    }
  }

  /** Leaves nothing spinning once a turn is over. A call that waits for a person stays. */
  rest(isWaiting: boolean, wentWell: boolean): void {
    if (this.#check) this.end(this.#check, wentWell);
    this.#check = undefined;
    if (!isWaiting) for (const id of this.#calls.keys()) this.end(id, false);
  }

  #replied({ reply }: EventOf<'model.replied'>): void {
    const streamed = new Set(this.#sent);
    for (const part of reply.parts) {
      if (part.type === 'call') {
        const { id, name, arguments: written } = unwrapped(part);
        this.#begin(callOf(id, name, inputOf(written), this.#cwd));
      } else if (!streamed.has(part.type)) this.#chunk(part.type, part.text);
    }
    this.#endMessage();
  }

  #replayWords({ text, images = [] }: EventOf<'user.said'>): void {
    this.#chunk('user', text);
    for (const { mediaType, data } of images) {
      const content = { type: 'image', mimeType: mediaType, data } as const;
      this.#editor.send({
        sessionUpdate: CHUNKS.user,
        messageId: `${this.#message}-user`,
        content,
      });
    }
    this.#endMessage();
  }

  #checking(subject: string): string {
    const title = `check ${subject}`;
    this.#update(this.#check, { title });
    const call = {
      toolCallId: randomUUID(),
      title,
      kind: 'execute',
      status: 'in_progress',
    } as const;
    return (this.#check ??= this.#begin(call).toolCallId);
  }

  #begin(call: acp.ToolCall): acp.ToolCall {
    this.#calls.set(call.toolCallId, call);
    this.#editor.send({ sessionUpdate: 'tool_call', ...call });
    return call;
  }

  #update(toolCallId: string | undefined, news: Omit<acp.ToolCallUpdate, 'toolCallId'>): void {
    if (toolCallId === undefined || !this.#calls.has(toolCallId)) return;
    this.#editor.send({ sessionUpdate: 'tool_call_update', toolCallId, ...news });
  }

  #chunk(kind: keyof typeof CHUNKS, text: string): void {
    if (text === '') return;
    this.#sent.add(kind);
    const messageId = `${this.#message}-${kind}`;
    this.#editor.send({ sessionUpdate: CHUNKS[kind], messageId, content: { type: 'text', text } });
  }

  #endMessage(): void {
    this.#sent.clear();
    this.#message = randomUUID();
  }
}
