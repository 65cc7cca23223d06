/** What each key does, beside editing. */

import { type KeyId, matchesKey } from '@earendil-works/pi-tui';
import { messageOf } from '../../core/errors.ts';
import { oneLine } from '../cli/status-line.ts';
import { clipboardImage, imageAt } from './images.ts';
import type { View } from './view.ts';

export interface Actions {
  isBusy(): boolean;
  send(typed: string, when: 'steer' | 'queue'): void;
  interrupt(): Promise<void>;
  onLeave(): void;
}

export const KEYS_HELP = `Keys
  Enter    Send. While it works: steer at the next step
  Tab      Complete. While it works: queue a follow-up
  Esc      Interrupt, and take back what was not sent
  Ctrl+J   New line (also Shift+Enter, Alt+Enter, or \\ and Enter)
  Ctrl+O   Show all tool output, diffs and reasoning
  Ctrl+V   Attach the clipboard's image
  Ctrl+C   Clear the prompt, or interrupt; twice to leave
  Ctrl+D   Leave (also /exit)`;

const AGAIN = 'Press Ctrl+C again to leave.';

export function keyHandler(view: View, actions: Actions): (data: string) => void {
  const { prompt } = view;
  prompt.onSubmit = (typed) => actions.send(typed, 'steer');

  function takeDraft(): string {
    const typed = prompt.getExpandedText().trim();
    prompt.setText('');
    return typed;
  }

  function cancel(): void {
    if (!prompt.isEmpty) prompt.addToHistory(takeDraft());
    else if (view.hint === AGAIN) return actions.onLeave();
    else if (actions.isBusy()) void actions.interrupt();
    view.showHint(AGAIN);
  }

  return (data) => {
    const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
    if (view.hint && !is('ctrl+c')) view.showHint();
    if (is('ctrl+o') || (view.top === 'pager' && is('escape', 'q', 'ctrl+c')))
      return view.togglePager();
    if (view.top === 'dialog' && is('escape', 'ctrl+c')) return view.leaveDialog();
    if (view.top !== 'prompt') return view.handleInput(data);

    const pasted = /^\x1b\[200~(.*)\x1b\[201~$/s.exec(data)?.[1];
    if (pasted !== undefined) return paste(view, pasted);
    if (is('ctrl+v', 'alt+v')) return void pasteClipboard(view);
    if (is('ctrl+c')) return cancel();
    if (is('ctrl+d') && prompt.getText() === '') return actions.onLeave();
    if (is('escape') && !prompt.isShowingAutocomplete()) return void actions.interrupt();
    if (is('tab') && actions.isBusy() && !prompt.isEmpty && !prompt.isCompleting)
      return actions.send(takeDraft(), 'queue');
    view.handleInput(data);
  };
}

function paste(view: View, text: string): void {
  try {
    const image = imageAt(text, process.cwd());
    if (image) return view.prompt.attach(image);
  } catch (error) {
    view.showHint(oneLine(messageOf(error)));
  }
  view.prompt.paste(text);
}

async function pasteClipboard(view: View): Promise<void> {
  try {
    const image = await clipboardImage();
    if (image) view.prompt.attach(image);
    view.showHint(image ? undefined : 'No image in the clipboard. Linux needs wl-paste or xclip.');
  } catch (error) {
    view.showHint(oneLine(messageOf(error)));
  }
}
