/** Dialogs of plain lines, which also take their answers from a pipe. */

import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import type { Choice, Interview } from '../../operations/setup/index.ts';
import { harmless, isTerminal, STDERR, tell, write } from './output.ts';

export class LineInterview implements Interview {
  #isMuted = false;
  #isClosed = false;
  readonly #terminal = createInterface({
    input: process.stdin,
    output: new Writable({
      write: (text: Buffer, _encoding, done) => {
        if (!this.#isMuted) write(STDERR, text.toString());
        done();
      },
    }),
    terminal: isTerminal(0),
    // The arrow keys must not bring a key back onto the screen.
    historySize: 0,
  });
  readonly #lines = this.#terminal[Symbol.asyncIterator]();

  constructor() {
    this.#terminal.on('close', () => (this.#isClosed = true));
    // The terminal is raw, so Ctrl-C arrives as a key.
    this.#terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  }

  async choose(title: string, choices: Choice[]): Promise<number | undefined> {
    this.tell(`\n${title}`);
    for (const [index, { label, detail }] of choices.entries()) {
      this.tell(`  ${index + 1}. ${label}${detail ? ` (${detail})` : ''}`);
    }
    for (;;) {
      const typed = (await this.input(`1 to ${choices.length}, or q to go back [1]`))?.trim();
      if (typed === undefined || typed.toLowerCase() === 'q') return undefined;
      const index = Number(typed.normalize('NFKC') || 1) - 1;
      if (choices[index]) return index;
    }
  }

  async input(prompt: string, { secret = false } = {}): Promise<string | undefined> {
    const text = `${harmless(prompt)}: `;
    if (this.#isClosed) {
      write(STDERR, text);
    } else {
      this.#terminal.setPrompt(text);
      this.#terminal.prompt();
    }
    this.#isMuted = secret;
    const line = await this.#lines.next();
    this.#isMuted = false;
    if (secret || line.done || !this.#terminal.terminal) tell('');
    return line.done ? undefined : line.value;
  }

  tell(text: string): void {
    tell(harmless(text));
  }

  close(): void {
    this.#terminal.close();
  }
}
