/** All that is under the finished conversation: the work under way, and the prompt or a dialog. */

import { matchesKey } from '@earendil-works/pi-tui';
import type { Standing } from '../../operations/session/types.ts';
import { Dialog, type Outcome, type Question } from './dialog.ts';
import { Pager } from './pager.ts';
import { Prompt } from './prompt.ts';
import { Screen } from './screen.ts';
import { busyLine, FRAME, statusLine, unsentLines } from './status.ts';
import { yellow } from './style.ts';
import { Transcript } from './transcript.ts';

/** Milliseconds without a key, before a dialog that came unasked takes any. */
const QUIET = 400;
/** Milliseconds for which a hint stands in for the status line. */
const HINT_TIME = 2500;

export class View {
  readonly screen = new Screen();
  readonly prompt = new Prompt(this.screen);
  readonly transcript = new Transcript((block) => this.screen.print(block));
  #standing: Standing | undefined;
  #busy: { since: number; timer: NodeJS.Timeout } | undefined;
  #dialogs: { dialog: Dialog; close: (outcome?: Outcome) => void }[] = [];
  #deafness: NodeJS.Timeout | undefined;
  #hint: { text: string; timer: NodeJS.Timeout } | undefined;
  #pager: Pager | undefined;

  /** What is on top, and gets the keys. */
  get top(): 'pager' | 'dialog' | 'prompt' {
    if (this.#pager) return 'pager';
    return this.#dialogs.length > 0 ? 'dialog' : 'prompt';
  }

  get hint(): string | undefined {
    return this.#hint?.text;
  }

  showStanding(standing: Standing): void {
    this.#standing = standing;
    if (standing.busy) {
      this.#busy ??= {
        since: Date.now(),
        timer: setInterval(() => this.screen.requestRender(), FRAME),
      };
    } else if (this.#busy) {
      clearInterval(this.#busy.timer);
      this.#busy = undefined;
      this.transcript.rest();
    }
    this.screen.requestRender();
  }

  showHint(text?: string): void {
    clearTimeout(this.#hint?.timer);
    this.#hint = text ? { text, timer: setTimeout(() => this.showHint(), HINT_TIME) } : undefined;
    this.screen.requestRender();
  }

  togglePager(): void {
    const pager = this.#pager ? undefined : new Pager((width) => this.transcript.expanded(width));
    this.#pager = pager;
    this.screen.cover(pager && ((width, height) => pager.render(width, height)));
    this.#protectDialog();
  }

  ask(question: Question, signal?: AbortSignal): Promise<Outcome> {
    if (signal?.aborted) return Promise.resolve(undefined);
    const { promise, resolve } = Promise.withResolvers<Outcome>();
    const leave = (): void => close();
    const close = (outcome?: Outcome): void => {
      signal?.removeEventListener('abort', leave);
      this.#dialogs = this.#dialogs.filter((open) => open.close !== close);
      this.#protectDialog();
      resolve(outcome);
    };
    signal?.addEventListener('abort', leave);
    this.#dialogs.push({ dialog: new Dialog(question, close), close });
    this.#protectDialog();
    return promise;
  }

  leaveDialog(): void {
    this.#dialogs[0]?.close();
  }

  handleInput(data: string): void {
    const dialog = this.#dialogs[0]?.dialog;
    if (this.#pager) return this.#pager.handleInput(data);
    if (!dialog) return this.prompt.handleInput(data);
    if (!this.#deafness) return dialog.handleInput(data);
    // The key was meant for the prompt, so what it types is kept there.
    if (!matchesKey(data, 'enter')) this.prompt.handleInput(data);
    this.#protectDialog();
  }

  render(width: number): string[] {
    const dialog = this.#dialogs[0]?.dialog;
    const bottom = dialog?.render(width, !this.#deafness) ?? this.#promptLines(width);
    const { rows } = this.screen.terminal;
    // Live lines that a resize pushes out of view can't be erased, so they leave room above them.
    const room = Math.floor((rows - bottom.length) / 2);
    return [...(room > 0 ? this.transcript.live(width).slice(-room) : []), '', ...bottom];
  }

  #promptLines(width: number): string[] {
    const standing = this.#standing;
    const lines = standing ? unsentLines(standing) : [];
    if (this.#busy)
      lines.unshift(
        busyLine(this.transcript.doing, Date.now() - this.#busy.since, !this.prompt.isEmpty),
      );
    lines.push(...this.prompt.render(width));
    if (this.#hint) lines.push(yellow(`  ${this.#hint.text}`));
    else if (standing) lines.push(statusLine(standing, width));
    return lines;
  }

  /** Keeps a dialog that came unasked from being answered by keys that were meant for something else. */
  #protectDialog(): void {
    clearTimeout(this.#deafness);
    this.#deafness = undefined;
    this.screen.requestRender();
    const dialog = this.#dialogs[0]?.dialog;
    if (!dialog?.question.isSudden) return;
    if (!this.prompt.isEmpty) dialog.deselect();
    this.#deafness = setTimeout(() => {
      this.#deafness = undefined;
      this.screen.requestRender();
    }, QUIET);
  }
}
