import { formatDuration } from '../../core/limits.ts';
import { harmless, isTerminal, paintFor, STDERR, tell, write } from './output.ts';

/** Milliseconds between redraws in a terminal, and between lines in a log. */
const REDRAW = 200;
const FIRST_LINE = 2000;
const LATER_LINES = 15_000;

/** Shows that something slow is still going on: one line that is redrawn, or a log line now and then. */
export class StatusLine {
  readonly #isLive = isTerminal(STDERR) && process.env.TERM !== 'dumb';
  #timer: NodeJS.Timeout | undefined;
  #isDrawn = false;
  detail = '';

  begin(label: string): void {
    this.end();
    const began = Date.now();
    const tick = (): void => {
      const elapsed = formatDuration(Math.round((Date.now() - began) / 1000) * 1000);
      this.#draw(oneLine(`… ${label} (${elapsed}) ${this.detail}`, 200));
      this.#timer = setTimeout(tick, this.#isLive ? REDRAW : LATER_LINES).unref();
    };
    this.#timer = setTimeout(tick, this.#isLive ? REDRAW : FIRST_LINE).unref();
  }

  end(): void {
    clearTimeout(this.#timer);
    this.detail = '';
    this.#erase();
  }

  /** Prints a lasting line above the status. */
  say(text: string): void {
    this.#erase();
    tell(text);
  }

  #draw(text: string): void {
    if (!this.#isLive) return tell(text);
    // With wrapping off, the terminal cuts the line to its width, whatever the script.
    write(STDERR, `\r\x1b[2K\x1b[?7l${paintFor(STDERR)('dim', text)}\x1b[?7h`);
    this.#isDrawn = true;
  }

  #erase(): void {
    if (this.#isDrawn) write(STDERR, '\r\x1b[2K');
    this.#isDrawn = false;
  }
}

export function oneLine(text: string, longest = 100): string {
  const line = harmless(
    text
      .slice(0, longest * 4)
      .replace(/\s+/g, ' ')
      .trim(),
  );
  return line.length > longest ? `${line.slice(0, longest - 1).toWellFormed()}…` : line;
}
