import type { StartOptions } from '../../settings/options.ts';
import { Conversation } from './conversation.ts';
import type { Order } from './inbox.ts';
import type { CommandInfo, Front, Session, Standing, Words } from './types.ts';

/** Takes what the person types, and sorts it into messages and commands. */
export class Desk implements Session {
  readonly #talk: Conversation;

  constructor(options: StartOptions, front: Front) {
    this.#talk = new Conversation(options, front);
  }

  get standing(): Standing {
    return this.#talk.standing;
  }

  async submit(words: Words, when: Order['when'] = 'steer'): Promise<{ refused?: Words }> {
    const talk = this.#talk;
    const carryOut = (): Promise<void> => talk.follow((caller) => talk.thread.say(words, caller));
    const order: Order = { words, when, carryOut };
    await talk.turns.add(order);
    return order.refused ? { refused: words } : {};
  }

  async interrupt(): Promise<Words[]> {
    return (await this.#talk.turns.interrupt()).map(({ words }) => words);
  }

  async open(run: string): Promise<void> {
    const talk = this.#talk;
    await talk.turns.interrupt();
    await talk.switchTo(talk.thread.options, run);
    await talk.turns.add({ words: { text: '' }, when: 'steer', carryOut: async () => undefined });
  }

  async commands(): Promise<CommandInfo[]> {
    return [];
  }

  async close(): Promise<void> {
    await this.interrupt();
  }
}
