const OPEN = '<think>';
const CLOSE = '</think>';

type Emit = (type: 'text' | 'reasoning', text: string) => void;

/**
 * Separates a `<think>` block at the start of streamed text from the answer after it.
 * A tag later in the text is part of the answer.
 */
export class ThinkTags {
  readonly #emit: Emit;
  #place: 'start' | 'thought' | 'gap' | 'answer' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  push(fragment: string): void {
    this.#held += fragment;
    if (this.#place === 'start') this.#findOpening();
    if (this.#place === 'thought') this.#findClosing();
    if (this.#place === 'gap') this.#skipGap();
    if (this.#place === 'answer') this.#release('text', this.#held.length);
  }

  end(): void {
    this.#release(this.#place === 'thought' ? 'reasoning' : 'text', this.#held.length);
  }

  #findOpening(): void {
    const start = this.#held.trimStart();
    if (start.startsWith(OPEN)) {
      this.#held = start.slice(OPEN.length);
      this.#place = 'thought';
    } else if (!OPEN.startsWith(start) || this.#held.length > 1000) {
      this.#place = 'answer';
    }
  }

  #findClosing(): void {
    const at = this.#held.indexOf(CLOSE);
    this.#release('reasoning', at < 0 ? this.#held.length - CLOSE.length : at);
    if (at < 0) return;
    this.#held = this.#held.slice(CLOSE.length);
    this.#place = 'gap';
  }

  #skipGap(): void {
    this.#held = this.#held.trimStart();
    if (this.#held) this.#place = 'answer';
  }

  #release(type: 'text' | 'reasoning', length: number): void {
    if (length <= 0) return;
    this.#emit(type, this.#held.slice(0, length));
    this.#held = this.#held.slice(length);
  }
}
