/** Carries what is typed to the session, and what was not taken back to the prompt. */

import { messageOf } from '../../core/errors.ts';
import type { Session } from '../../operations/session/types.ts';
import type { StartOptions } from '../../settings/options.ts';
import { harmless } from '../cli/output.ts';
import { plain } from './blocks.ts';
import { completion } from './completion.ts';
import type { frontOf } from './front.ts';
import type { History } from './history.ts';
import { type Actions, KEYS_HELP } from './keys.ts';
import type { View } from './view.ts';

interface Parts {
  readonly view: View;
  readonly front: ReturnType<typeof frontOf>;
  readonly session: Session;
  readonly history: History;
  readonly options: StartOptions;
}

const EXIT = { name: 'exit', summary: 'Leave the terminal' };

export class Chat implements Actions {
  onLeave = (): void => undefined;
  readonly #parts: Parts;
  #hasModel = Promise.resolve(true);
  #walk = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
    const { view, front, session, history } = parts;
    const commands = async () => [...(await session.commands()), EXIT];
    view.prompt.setAutocompleteProvider(completion(front.cwd, commands));
    for (const entry of history.read() ?? []) view.prompt.addToHistory(harmless(entry));
  }

  async begin(task: string, run?: string): Promise<void> {
    const { session, options } = this.#parts;
    if (run === undefined) this.#hasModel = this.#findModel();
    else await session.open(run);
    if (task.trim() !== '' || options.taskFile) await this.#submit(task, 'steer');
  }

  isBusy(): boolean {
    return this.#parts.session.standing.busy;
  }

  send(typed: string, when: 'steer' | 'queue'): void {
    const { view, session, history } = this.#parts;
    if (typed === '') return void session.askAgain();
    if (/^\/(exit|quit)$/.test(typed)) return this.onLeave();
    view.prompt.addToHistory(typed);
    history.add(view.prompt.wordsOf(typed).text);
    void this.#submit(typed, when);
  }

  async interrupt(): Promise<void> {
    const { view, session } = this.#parts;
    this.#walk.abort();
    view.prompt.restore(await session.interrupt());
    view.screen.requestRender();
  }

  async close(): Promise<void> {
    const { view, session, history } = this.#parts;
    const interrupted = this.interrupt();
    while (view.top === 'dialog') view.leaveDialog();
    await interrupted;
    // What was typed and never sent is one Up key away the next time.
    if (!view.prompt.isEmpty) history.add(view.prompt.wordsOf(view.prompt.getText()).text);
    await session.close();
  }

  async #submit(typed: string, when: 'steer' | 'queue'): Promise<void> {
    const { view, session } = this.#parts;
    const words = view.prompt.wordsOf(typed);
    // A message is shown once the run has it. A command leaves no such trace.
    const isCommand = /^(!|\/[^\s/]+(\s|$))/.test(typed);
    if (isCommand) view.transcript.addCommand(typed);

    const canSend = isCommand || (await this.#needModel());
    const { refused } = canSend ? await session.submit(words, when) : { refused: words };
    if (refused) view.prompt.restore([refused]);
    if (typed === '/help') view.transcript.add(plain(KEYS_HELP));
    view.screen.requestRender();
  }

  /** A person who left the first-start walk gets it again with the next message. */
  async #needModel(): Promise<boolean> {
    if (await this.#hasModel) return true;
    if (this.#parts.session.standing.model) return true;
    this.#hasModel = this.#findModel();
    return this.#hasModel;
  }

  async #findModel(): Promise<boolean> {
    const { front, options } = this.#parts;
    this.#walk = new AbortController();
    try {
      const { ensureModel } = await import('../../operations/setup/index.ts');
      return await ensureModel(options, front, { ...front, signal: this.#walk.signal });
    } catch (error) {
      front.tell(messageOf(error), 'error');
      return false;
    }
  }
}
