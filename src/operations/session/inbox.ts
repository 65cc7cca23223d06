import type { Standing, Words } from './types.ts';

/** Something that was typed, and waits for its turn. */
export interface Order {
  readonly words: Words;
  readonly when: 'steer' | 'queue';
  carryOut(): Promise<void>;
  /** It came to nothing, so its words go back to the person. */
  refused?: boolean;
}

/** Each order leaves once: it is either taken or given back. */
export class Inbox {
  #orders: Order[] = [];

  get hasSteer(): boolean {
    return this.#orders.some(({ when }) => when === 'steer');
  }

  get unsent(): Standing['unsent'] {
    return this.#orders.map(({ words, when }) => ({ text: words.text, when }));
  }

  put(order: Order): void {
    this.#orders.push(order);
  }

  /** Steers go first. Follow-ups go only once the run rests. */
  take(isAtRest: boolean): Order | undefined {
    const steer = this.#orders.find(({ when }) => when === 'steer');
    const order = steer ?? (isAtRest ? this.#orders[0] : undefined);
    this.#orders = this.#orders.filter((other) => other !== order);
    return order;
  }

  empty(): Order[] {
    return this.#orders.splice(0);
  }
}
