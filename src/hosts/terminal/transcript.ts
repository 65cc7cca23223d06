/** Turns a run's events into finished blocks, and holds what is still under way. */

import type { Entry, EventOf } from '../../core/events.ts';
import { inputOf } from '../../core/gist.ts';
import { formatDuration } from '../../core/limits.ts';
import { callsOf, textOf } from '../../core/messages.ts';
import type { Progress } from '../../core/ports.ts';
import { activitiesOf, foldOf } from '../../operations/activity.ts';
import type { Request } from '../../operations/session/types.ts';
import { oneLine } from '../cli/status-line.ts';
import { lineFor } from '../cli/timeline.ts';
import { describeStatus } from '../cli/verdict.ts';
import * as blocks from './blocks.ts';
import { Children } from './children.ts';
import { markdown, partsOf } from './markdown.ts';
import { requestBlock } from './requests.ts';
import type { Block } from './screen.ts';
import { dim, yellow } from './style.ts';

/** Blocks that the detailed view, and a run that is taken up again, go back by. */
const KEPT = 500;
/** Characters. Of a longer part only the end is drawn while it streams, or keys would lag. */
const LONG_PART = 6000;
/** What these tools do is shown in a form of its own. */
const SPEAKING_TOOLS = ['plan', 'ask_user'];

export class Transcript {
  /** What the run is busy with. */
  doing = 'Working';
  #print: (block: Block) => void;
  #blocks: Block[] = [];
  #wasStep = false;
  readonly #calls = new Map<string, blocks.Call>();
  readonly #running = new Set<string>();
  readonly #seen = new Set<string>();
  /** Calls that have their line already, though they are settled only when the run goes on. */
  readonly #interrupted = new Set<string>();
  #children = new Children();
  #reply = { printed: '', open: '' };
  #openPart: { text: string; width: number; lines: readonly string[] } | undefined;
  #output: readonly string[] = [];
  /** Shown already, should it turn out to be a message, as a skill's is. */
  #command: string | undefined;

  constructor(print: (block: Block) => void) {
    this.#print = print;
  }

  /** A blank line goes before each block, except between two steps. */
  add(block: Block, kind?: 'step'): void {
    const gap = kind && this.#wasStep ? [] : [''];
    this.#wasStep = kind === 'step';
    this.#keep((width, isExpanded) => [...gap, ...block(width, isExpanded)]);
  }

  addCommand(typed: string): void {
    this.#command = typed;
    this.add(blocks.words(typed));
  }

  addRequest(request: Request): void {
    if (request.call && request.change) this.#seen.add(request.call);
    this.add(requestBlock(request));
    // Its answer goes right under it.
    this.#wasStep = true;
  }

  onEntry(entry: Entry): void {
    const { event } = entry;
    switch (event.type) {
      case 'user.said':
        if (event.text !== this.#command) this.add(blocks.words(event.text, event.images?.length));
        this.#command = undefined;
        return;
      case 'model.replied':
        return this.#onReply(event);
      case 'call.started':
        // Of what a program does, a person is shown all but the reads.
        if (event.inner?.mark && !event.readOnly) this.#calls.set(event.call, event.inner);
        this.#running.add(event.call);
        this.#interrupted.delete(event.call);
        return this.#begin('Running');
      case 'call.settled':
        return this.#onSettled(event);
      case 'child.started': {
        const line = this.#children.start(event);
        return line && this.add(line, 'step');
      }
      case 'child.rested':
        return this.add(this.#children.end(event), 'step');
      case 'run.closed':
        return this.#onClosed();
      case 'wait.opened':
        return;
      case 'wait.answered':
        return this.add(blocks.answer(event.answer), 'step');
      case 'evidence.checked':
        this.#begin('Working');
        // The verdict has the rest.
        if (event.when === 'claim' && event.finding.held) return;
    }
    for (const activity of activitiesOf(entry)) {
      const line = lineFor(activity, blocks.paint);
      if (line) this.add(blocks.painted(line), 'step');
    }
  }

  onProgress(progress: Progress): void {
    switch (progress.type) {
      case 'text':
        this.doing = 'Writing';
        return this.#stream(progress.text);
      case 'reasoning':
        this.doing = 'Thinking';
        return;
      case 'output':
        // Each report holds the end of all the output so far.
        this.#output = progress.text.split(/[\r\n]+/);
        return;
      case 'child':
        return this.#children.hear(progress.run, progress.text);
      case 'checking':
        return this.#begin(`Checking ${oneLine(progress.subject, 60)}`);
      case 'notice':
        return this.add(blocks.plain(`! ${progress.text}`, yellow), 'step');
      case 'retry': {
        const again = this.#reply.printed ? 'Starting the reply over' : 'Trying again';
        this.#reply = { printed: '', open: '' };
        const text = `${progress.reason} ${again} in ${formatDuration(progress.delay)}.`;
        return this.onProgress({ type: 'notice', text });
      }
    }
  }

  /** Keeps what an interrupted reply had said, and forgets what was under way. */
  rest(): void {
    if (this.#reply.open.trim() !== '') this.add(markdown(this.#reply.open));
    this.#reply = { printed: '', open: '' };
    this.#running.clear();
    this.#children.rest();
    this.#begin('Working');
  }

  replay(past: Iterable<Entry>): void {
    const print = this.#print;
    this.#print = () => undefined;
    this.#blocks = [];
    this.#children = new Children();
    let wait: Request | undefined;
    for (const entry of past) {
      const { event } = entry;
      // A wait that is still open is put to the person anew.
      if (event.type === 'wait.opened') wait = event.wait;
      // An allowed call's own line says all that the request did.
      if (event.type === 'wait.answered' && event.answer.approved && !event.answer.text) continue;
      if (event.type === 'wait.answered' && wait) this.addRequest(wait);
      this.onEntry(entry);
      if (event.type === 'run.closed' && event.status !== 'answered')
        this.add(blocks.painted(describeStatus(event, blocks.paint)));
    }
    this.rest();
    this.#print = print;
    if (this.#blocks.length === KEPT) print(blocks.plain('\n… Earlier steps: waymark show', dim));
    this.#blocks.forEach(print);
  }

  expanded(width: number): string[] {
    return this.#blocks.flatMap((block) => block(width, true));
  }

  /** The part of a reply that may still change, the calls that run, and their latest output. */
  live(width: number): string[] {
    const text = this.#reply.open;
    if (this.#openPart?.text !== text || this.#openPart.width !== width) {
      const block = text.length > LONG_PART ? blocks.plain(text.slice(-LONG_PART)) : markdown(text);
      this.#openPart = { text, width, lines: block(width, false) };
    }
    const calls = [...this.#running]
      .flatMap((id) => this.#calls.get(id) ?? [])
      .filter(({ tool }) => !SPEAKING_TOOLS.includes(tool));
    const lines = [
      ...this.#openPart.lines,
      ...calls.map((call) => `${dim('○')} ${blocks.titleOf(call)}`),
      ...this.#children.live(width),
      ...blocks.tailOf(this.#output, width),
    ];
    return lines.length === 0 || (this.#wasStep && text === '') ? lines : ['', ...lines];
  }

  #stream(text: string): void {
    const parts = partsOf(this.#reply.open + text);
    this.#reply.open = parts.pop() ?? '';
    this.#reply.printed += parts.join('');
    for (const part of parts) this.add(markdown(part));
  }

  #onReply({ reply }: EventOf<'model.replied'>): void {
    for (const part of reply.parts)
      if (part.type === 'reasoning') this.#keep(blocks.thought(`\n${part.text}`));

    const text = textOf(reply.parts);
    const printed = this.#reply.printed.trim();
    this.#reply.open = '';
    const isBegun = printed !== '' && text.trimStart().startsWith(printed);
    this.#stream(isBegun ? text.trimStart().slice(printed.length) : text);
    this.rest();
    for (const { id, name, arguments: written } of callsOf(reply.parts))
      this.#calls.set(id, { tool: name, input: inputOf(written) });
  }

  #onSettled({ call: id, result }: EventOf<'call.settled'>): void {
    const call = this.#calls.get(id);
    const isSeen = this.#seen.delete(id);
    this.#calls.delete(id);
    this.#running.delete(id);
    if (this.#running.size === 0) this.#begin('Working');
    if (this.#interrupted.delete(id)) return;
    const fold = foldOf(id);
    if (fold?.line) this.add(blocks.plain(fold.line, dim), 'step');
    // A change to a file is always worth its lines.
    if (fold && !result.display) return;
    if (call && (result.error || !SPEAKING_TOOLS.includes(call.tool)))
      this.add(blocks.settledCall(call, result, isSeen), 'step');
  }

  /** What still runs has been cut short. Its line and its last output stay on the screen. */
  #onClosed(): void {
    for (const id of this.#running) {
      const call = this.#calls.get(id);
      if (!call) continue;
      this.#interrupted.add(id);
      this.add(blocks.unfinishedCall(call, 'interrupted'), 'step');
    }
    const output = this.#output;
    if (this.#running.size > 0) this.add((width) => blocks.tailOf(output, width), 'step');
    this.#running.clear();
    this.#begin('Working');
  }

  #begin(doing: string): void {
    this.doing = doing;
    this.#output = [];
  }

  #keep(block: Block): void {
    if (this.#blocks.push(block) > KEPT) this.#blocks.shift();
    this.#print(block);
  }
}
