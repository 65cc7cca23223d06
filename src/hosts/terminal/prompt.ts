/** The editor. A large paste or an image stands in it as a short label, until the words are sent. */

import { Editor, matchesKey, type TUI } from '@earendil-works/pi-tui';
import { count } from '../../core/limits.ts';
import type { Image } from '../../core/messages.ts';
import type { Words } from '../../operations/session/types.ts';
import { harmless } from '../cli/output.ts';
import { accent, dim, yellow } from './style.ts';

const LABEL = /\[(?:pasted|image) #\d+[^[\]]*\]/g;
const LARGE = { lines: 10, characters: 1000 };

const THEME = {
  borderColor: dim,
  selectList: {
    selectedPrefix: accent,
    selectedText: accent,
    description: dim,
    scrollInfo: dim,
    noMatch: dim,
  },
};

export class Prompt extends Editor {
  readonly #attached = new Map<string, string | Image>();

  constructor(tui: TUI) {
    super(tui, THEME, { paddingX: 2, autocompleteMaxVisible: 8 });
    this.focused = true;
  }

  get isEmpty(): boolean {
    return this.getText().trim() === '';
  }

  /** Whether Tab has a word to complete. */
  get isCompleting(): boolean {
    return this.isShowingAutocomplete() || /(^\/|@)\S*$/.test(this.#beforeCursor());
  }

  paste(text: string): void {
    this.insertTextAtCursor(this.#shortened(text.replace(/\r\n?/g, '\n')));
  }

  attach(image: Image): void {
    this.insertTextAtCursor(`${this.#label('image', image)} `);
  }

  wordsOf(typed: string): Words {
    const images: Image[] = [];
    const text = typed.replace(LABEL, (label) => {
      const attached = this.#attached.get(label) ?? label;
      if (typeof attached === 'string') return attached;
      images.push(attached);
      return label;
    });
    return images.length > 0 ? { text, images } : { text };
  }

  /** Puts words that were not sent before whatever has been typed since. */
  restore(unsent: readonly Words[]): void {
    if (unsent.length === 0) return;
    // An image's label must stay in sight, since that is what attaches it.
    const texts = unsent.map(({ text, images }) =>
      images ? harmless(text) : this.#shortened(text),
    );
    this.setText([...texts, this.getExpandedText()].filter(Boolean).join('\n'));
  }

  override handleInput(data: string): void {
    const before = this.#beforeCursor();
    const label = matchesKey(data, 'backspace') ? before.match(LABEL)?.at(-1) : undefined;
    // A label goes as a whole.
    const presses = label && before.endsWith(label) ? label.length : 1;
    for (let press = 0; press < presses; press++) super.handleInput(data);
  }

  override render(width: number): string[] {
    this.borderColor = this.getText().startsWith('!') ? yellow : dim;
    const [border = '', first = '', ...rest] = super.render(width);
    return [border, accent('›') + first.slice(1), ...rest];
  }

  /** A name that was typed out in full leaves nothing to complete, so Enter sends. */
  protected override confirmAutocomplete(): 'none' | 'applied' | 'submit' {
    const typed = this.getText().trimEnd();
    const outcome = super.confirmAutocomplete();
    return this.getText().trimEnd() === typed ? 'submit' : outcome;
  }

  /** The editor would turn tabs into spaces, so text with tabs is kept aside too. */
  #shortened(text: string): string {
    const lines = text.trimEnd().split('\n').length;
    const isSmall = lines <= LARGE.lines && text.length <= LARGE.characters;
    if (isSmall && !text.includes('\t') && harmless(text) === text) return text;
    const size = lines > 1 ? count(lines, 'line') : count(text.length, 'character');
    return this.#label('pasted', text, `: ${size}`);
  }

  #label(kind: string, content: string | Image, size = ''): string {
    const label = `[${kind} #${this.#attached.size + 1}${size}]`;
    this.#attached.set(label, content);
    return label;
  }

  #beforeCursor(): string {
    const { line, col } = this.getCursor();
    return this.getLines()[line]?.slice(0, col) ?? '';
  }
}
