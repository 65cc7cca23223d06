import { InputError } from '../../core/errors.ts';
import type { StartOptions } from '../../settings/options.ts';
import { BUILT_IN, listCommands, runPluginCommand } from './commands/index.ts';
import { Conversation } from './conversation.ts';
import { isSecondCorrection } from './corrections.ts';
import type { Order } from './inbox.ts';
import { runOwnCommand } from './own-command.ts';
import type { CommandInfo, Front, Session, Standing, Words } from './types.ts';

const SLASH = /^\/(\S+)\s*([^]*)$/;

const FRESH_CONTEXT = {
  title: 'You have corrected this twice, and the failed attempts may be misleading the model.',
  choices: [
    {
      label: 'Go on in a fresh context',
      detail: 'It carries the contract, all your words and what was learned.',
    },
    { label: 'Keep this context' },
  ],
};

/** Takes what the person types, and sorts it into messages and commands. */
export class Desk implements Session {
  readonly #talk: Conversation;

  constructor(options: StartOptions, front: Front) {
    this.#talk = new Conversation(options, front);
    // A fault in the config is told at the first message, which it refuses.
    this.#readDefaults().catch(() => undefined);
  }

  get standing(): Standing {
    return this.#talk.standing;
  }

  async submit(words: Words, wanted: Order['when'] = 'steer'): Promise<{ refused?: Words }> {
    const { turns } = this.#talk;
    const [when, carryOut] = this.#sort(words, wanted);
    if (when === 'now') return (await turns.attempt(carryOut)) ? {} : { refused: words };
    const order: Order = { words, when, carryOut };
    await turns.add(order);
    return order.refused ? { refused: words } : {};
  }

  async interrupt(): Promise<Words[]> {
    return (await this.#talk.turns.interrupt()).map(({ words }) => words);
  }

  async open(run: string): Promise<void> {
    const talk = this.#talk;
    await talk.turns.interrupt();
    await talk.takeUp(run);
    await talk.turns.work();
  }

  async askAgain(): Promise<void> {
    const talk = this.#talk;
    if (talk.turns.isBusy || !talk.thread.state?.wait) return;
    talk.returnToWait();
    await talk.turns.work();
  }

  commands(): Promise<CommandInfo[]> {
    return listCommands(this.#talk);
  }

  async close(): Promise<void> {
    await this.interrupt();
    await this.#talk.keeper.close();
  }

  #sort(words: Words, wanted: Order['when']): [Order['when'] | 'now', Order['carryOut']] {
    const talk = this.#talk;
    const text = words.text.trim();
    // At rest, so that what the person's command changes is not laid to the run.
    if (text.startsWith('!')) return ['queue', () => runOwnCommand(text.slice(1).trim(), talk)];

    const [, name, input = ''] = SLASH.exec(text) ?? [];
    if (name === undefined) return [wanted, () => this.#say(words)];
    const command = BUILT_IN.find((one) => one.name === name.toLowerCase());
    if (!command) return [wanted, () => this.#sayOrRun(name, input, { ...words, text })];
    const carryOut = async (): Promise<void> => command.run(input, talk);
    if (command.when !== 'steer') return [command.when, carryOut];
    return [input === '' ? 'now' : wanted, carryOut];
  }

  async #sayOrRun(name: string, input: string, words: Words): Promise<void> {
    const sent = await runPluginCommand(name, input, this.#talk);
    if (sent !== '') await this.#say({ ...words, text: sent ?? words.text });
  }

  async #say(words: Words): Promise<void> {
    const talk = this.#talk;
    const { thread } = talk;
    if (words.text.trim() === '' && !thread.options.taskFile) {
      throw new InputError('A message needs some words. Say what to do with what you attached.');
    }
    let isFresh = false;
    if (isSecondCorrection(thread.recent, words.text)) {
      thread.recent = [];
      isFresh = (await talk.choose(FRESH_CONTEXT.title, FRESH_CONTEXT.choices)) === 0;
    }
    await talk.follow((caller) => thread.say(words, caller, isFresh));
  }

  async #readDefaults(): Promise<void> {
    const talk = this.#talk;
    talk.defaults = (await talk.thread.terms(talk.caller)).config;
    talk.showStatus();
  }
}
