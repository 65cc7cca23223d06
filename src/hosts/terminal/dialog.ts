/**
 * A list with a line to type in. Only Enter answers it, so a stray letter never decides anything.
 * What is typed picks a choice by its number or word. Otherwise it is an answer in the person's own
 * words where the dialog takes one, and else it narrows the list.
 */

import { CURSOR_MARKER, Input, matchesKey } from '@earendil-works/pi-tui';
import type { Choice } from '../../operations/session/types.ts';
import { harmless } from '../cli/output.ts';
import { oneLine } from '../cli/status-line.ts';
import { accent, bold, cut, dim, hang, wrap } from './style.ts';

export interface Question {
  readonly title: string;
  readonly choices: readonly (Choice & { readonly words?: readonly string[] })[];
  /** Invites the person's own words. */
  readonly writeIn?: string;
  readonly isSecret?: boolean;
  /** It comes unasked, perhaps while the person types. */
  readonly isSudden?: boolean;
}

/** A choice's index, the person's words, or nothing. */
export type Outcome = number | string | undefined;

const MOST_CHOICES = 8;

export class Dialog {
  readonly question: Question;
  readonly #done: (outcome: Outcome) => void;
  readonly #input: Input;
  #selected: number | undefined = 0;

  constructor(question: Question, done: (outcome: Outcome) => void) {
    this.question = question;
    this.#done = done;
    this.#input = new Input({ prompt: '  ', placeholder: question.writeIn, placeholderStyle: dim });
    this.#input.focused = true;
  }

  /** After this, Enter alone chooses nothing. */
  deselect(): void {
    this.#selected = undefined;
  }

  handleInput(data: string): void {
    if (matchesKey(data, 'up')) return this.#move(-1);
    if (matchesKey(data, 'down') || matchesKey(data, 'tab')) return this.#move(1);
    if (matchesKey(data, 'enter')) {
      if (this.#isWritten()) this.#done(this.#typed());
      else if (this.#listed().includes(this.#selected ?? -1)) this.#done(this.#selected);
      return;
    }
    const before = this.#typed();
    this.#input.handleInput(data);
    if (this.#typed() !== before)
      this.#selected = this.#named() ?? (this.question.writeIn ? undefined : this.#listed()[0]);
  }

  render(width: number, isListening: boolean): string[] {
    const listed = this.#listed();
    const position = listed.indexOf(this.#selected ?? -1);
    const first = Math.max(0, position + 1 - MOST_CHOICES);
    const shown = listed.slice(first, first + MOST_CHOICES);
    const more = listed.length > shown.length ? `${position + 1} of ${listed.length} · ` : '';
    const keys = listed.length > 0 ? '↑↓ or a number, then Enter' : 'Enter confirms';
    return [
      accent('─'.repeat(width)),
      ...wrap(harmless(this.question.title), width).map(bold),
      ...shown.flatMap((index) => this.#choiceLines(index, width, isListening)),
      ...this.#inputLines(width),
      accent('─'.repeat(width)),
      dim(isListening ? `  ${more}${keys} · Esc leaves it` : '  …'),
    ];
  }

  #choiceLines(index: number, width: number, isListening: boolean): string[] {
    const { label = '', detail = '' } = this.question.choices[index] ?? {};
    const isSelected = isListening && index === this.#selected;
    const prefix = `${isSelected ? accent('❯') : ' '} ${dim(`${index + 1}.`)} `;
    const text = `${isSelected ? accent(harmless(label)) : harmless(label)}  ${dim(oneLine(detail, 300))}`;
    // The choice that Enter would take is always shown whole.
    const isWhole = isSelected || this.question.isSudden;
    return isWhole
      ? hang(prefix, text.trimEnd(), width)
      : [cut(prefix + text.replace(/\s/g, ' '), width)];
  }

  #inputLines(width: number): string[] {
    if (!this.question.isSecret || this.#typed() === '') return this.#input.render(width);
    return [`  ${'•'.repeat(Math.min(this.#typed().length, width - 3))}${CURSOR_MARKER}`];
  }

  #move(by: number): void {
    if (this.question.choices.length === 0) return;
    if (this.#named() !== undefined) this.#input.setValue('');
    const listed = this.#listed();
    const position = listed.indexOf(this.#selected ?? -1);
    this.#selected = position < 0 ? listed[0] : listed.at((position + by) % listed.length);
  }

  #typed(): string {
    return this.#input.getValue().trim();
  }

  #isWritten(): boolean {
    if (this.question.choices.length === 0) return true;
    return Boolean(this.question.writeIn) && this.#selected === undefined && this.#typed() !== '';
  }

  /** A label wins over a number, since the labels may be numbers themselves. */
  #named(): number | undefined {
    const typed = this.#typed().toLowerCase();
    const { choices } = this.question;
    const found = [
      choices.findIndex(
        ({ label, words }) => label.toLowerCase() === typed || words?.includes(typed),
      ),
      choices.findIndex((_, index) => typed === String(index + 1)),
    ];
    return found.find((index) => index >= 0);
  }

  #listed(): number[] {
    const isFilter = !this.question.writeIn && this.#named() === undefined;
    const wanted = isFilter ? this.#typed().toLowerCase() : '';
    return this.question.choices.flatMap(({ label, detail = '' }, index) =>
      `${label} ${detail}`.toLowerCase().includes(wanted) ? [index] : [],
    );
  }
}
