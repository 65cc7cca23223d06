import { type KeyId, matchesKey } from '@earendil-works/pi-tui';
import { dim } from './style.ts';

/** The conversation with everything expanded. It opens at the end. */
export class Pager {
  readonly #linesAt: (width: number) => readonly string[];
  #laidOut = { width: 0, lines: [] as readonly string[] };
  #top = Number.POSITIVE_INFINITY;
  #rows = 1;

  constructor(linesAt: (width: number) => readonly string[]) {
    this.#linesAt = linesAt;
  }

  handleInput(data: string): void {
    const all = this.#laidOut.lines.length;
    const moves: [KeyId[], number][] = [
      [['up', 'k'], -1],
      [['down', 'j'], 1],
      [['pageUp', 'b'], -this.#rows],
      [['pageDown', 'space'], this.#rows],
      [['home', 'g'], -all],
      [['end', 'shift+g'], all],
    ];
    this.#top += moves.find(([keys]) => keys.some((key) => matchesKey(data, key)))?.[1] ?? 0;
  }

  render(width: number, height: number): string[] {
    if (this.#laidOut.width !== width) this.#laidOut = { width, lines: this.#linesAt(width) };
    const { lines } = this.#laidOut;
    this.#rows = Math.max(1, height - 1);
    this.#top = Math.max(0, Math.min(this.#top, lines.length - this.#rows));
    const page = Array.from({ length: this.#rows }, (_, row) => lines[this.#top + row] ?? '');
    const last = Math.min(this.#top + this.#rows, lines.length);
    return [...page, dim(`Line ${last} of ${lines.length} · ↑↓ PgUp PgDn scroll · Esc goes back`)];
  }
}
