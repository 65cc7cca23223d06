/** Shows a run as it goes, to a person on stderr or to a program on stdout. */

import type { Entry } from '../../core/events.ts';
import { formatDuration } from '../../core/limits.ts';
import { callsOf } from '../../core/messages.ts';
import type { Progress } from '../../core/ports.ts';
import { type Activity, activitiesOf } from '../../operations/activity.ts';
import type { Caller } from '../../operations/caller.ts';
import { harmless, isTerminal, paintFor, printJson, STDERR } from './output.ts';
import { oneLine, StatusLine } from './status-line.ts';
import { lineFor } from './timeline.ts';

const BAR_WIDTH = 20;

export class Console implements Caller {
  readonly env = process.env;
  readonly cwd = process.cwd();
  readonly signal: AbortSignal | undefined;
  readonly #json: boolean;
  readonly #status = new StatusLine();
  readonly #paint = paintFor(STDERR);
  #isStarted = false;
  #claim: Activity[] = [];
  #download: string | undefined;

  constructor(options: { json?: boolean; signal?: AbortSignal } = {}) {
    this.#json = options.json ?? false;
    this.signal = options.signal;
  }

  onStarted(run: string): void {
    this.#isStarted = true;
    if (this.#json) printJson({ type: 'started', run });
    this.#status.begin('waiting for the model');
  }

  onEntry(entry: Entry): void {
    if (!this.#isStarted) return;
    const { event } = entry;
    if (event.type === 'call.started') this.#status.begin('running');
    if (event.type === 'call.settled' || event.type === 'evidence.checked')
      this.#status.begin('waiting for the model');

    const activities = activitiesOf(entry);
    if (this.#json) return activities.forEach(printJson);
    // The answer and the wait are printed with the verdict. An answer that is sent back shows here.
    const isAnswer = event.type === 'model.replied' && callsOf(event.reply.parts).length === 0;
    if (isAnswer) this.#claim = activities;
    if (isAnswer || event.type === 'wait.opened') return;
    const claim = event.type === 'claim.rejected' ? this.#claim.splice(0) : [];
    for (const activity of [...claim, ...activities]) {
      const line = lineFor(activity, this.#paint);
      if (line) this.#status.say(line);
    }
  }

  onProgress(progress: Progress): void {
    switch (progress.type) {
      case 'checking':
        return this.#status.begin(`checking ${oneLine(progress.subject, 60)}`);
      case 'output':
        this.#status.detail = progress.text.trimEnd().split('\n').at(-1) ?? '';
        return;
      case 'text':
      case 'reasoning':
        this.#status.detail = progress.type === 'text' ? 'writing' : 'thinking';
        return;
      case 'child':
        this.#status.detail = `${progress.label}: ${progress.text}`;
        return;
      case 'retry':
        return this.#note(
          `${progress.reason.replace(/ Try again later.*/, '')} Trying again in ${formatDuration(progress.delay)}.`,
        );
      case 'notice':
        return this.#note(progress.text);
    }
  }

  async consent(question: string): Promise<boolean> {
    if (!isTerminal(0) || !isTerminal(STDERR)) return false;
    const { createInterface } = process.getBuiltinModule('node:readline/promises');
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    try {
      return /^y/i.test(await terminal.question(`${question} [y/N] `, { signal: this.signal }));
    } catch {
      return false;
    } finally {
      terminal.close();
    }
  }

  onDownload(label: string, done: number, total: number): void {
    if (this.#download !== label) this.#status.begin(label);
    this.#download = label;
    const share = total > 0 ? Math.min(1, done / total) : 0;
    const bar = '#'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH, '-');
    this.#status.detail = `[${bar}] ${Math.round(done / 1e6)} of ${Math.round(total / 1e6)} MB`;
  }

  close(): void {
    this.#status.end();
  }

  #note(text: string): void {
    this.#status.say(`${this.#paint('yellow', 'note')}: ${harmless(text)}`);
  }
}
