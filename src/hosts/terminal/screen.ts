/**
 * Finished blocks are printed once, and then belong to the terminal's scrollback. Only the few live
 * lines under them are ever compared and redrawn. The library's own renderer would compare the whole
 * conversation for each key, and wipe the scrollback at a resize.
 */

import {
  ProcessTerminal,
  stripTerminalSequences,
  TuiMainScreen,
  visibleWidth,
} from '@earendil-works/pi-tui';
import { cut } from './style.ts';

/** A finished part of the conversation. */
export type Block = (width: number, isExpanded: boolean) => readonly string[];

interface Printed {
  readonly block: Block;
  readonly lines: readonly string[];
}

/** Components are laid out for at least this many columns, and cut to what there is. */
const NARROWEST = 12;
/** No screen is tall enough to show more blocks. */
const MOST_ON_SCREEN = 200;
/** Milliseconds to wait for the terminal to say where its cursor is. */
const CURSOR_PATIENCE = 300;

const ERASE_LINE = '\x1b[2K';
const ERASE_BELOW = '\x1b[J';

export class Screen extends TuiMainScreen {
  #waiting: Block[] = [];
  #printed: Printed[] = [];
  #live: readonly string[] = [];
  #cursor = { row: 0, col: 0 };
  #size = this.#sizeNow();
  #locating: NodeJS.Timeout | undefined;
  #page: ((width: number, height: number) => readonly string[]) | undefined;

  constructor() {
    super(new ProcessTerminal(), true);
    this.addInputListener((data) => {
      const row = /^\x1b\[(\d+);\d+R$/.exec(data)?.[1];
      if (row === undefined) return undefined;
      if (this.#locating) this.#takeBack(Number(row) - 1);
      return { consume: true };
    });
  }

  print(block: Block): void {
    this.#waiting.push(block);
    this.requestRender();
  }

  /** Prints what has finished since the terminal was given back. */
  flush(): void {
    for (const line of this.#finish()) this.terminal.write(`${line}\n`);
  }

  /** Covers the conversation with a page, or with none uncovers it. */
  cover(page?: (width: number, height: number) => readonly string[]): void {
    if (Boolean(page) !== Boolean(this.#page))
      this.terminal.write(page ? '\x1b[?1049h' : '\x1b[?1049l');
    this.#page = page;
    this.requestRender();
  }

  protected override doRender(): void {
    if (this.stopped || this.#locating) return;
    const { columns, rows } = this.terminal;
    if (this.#page) {
      const lines = this.#page(Math.max(columns, NARROWEST), rows).map((line) => this.#fit(line));
      this.#write(`\x1b[H${lines.map((line) => ERASE_LINE + line).join('\r\n')}`);
    } else if (this.#size === this.#sizeNow()) {
      this.#draw(this.render(Math.max(columns, NARROWEST)).slice(-rows));
    } else {
      this.#size = this.#sizeNow();
      this.#locating = setTimeout(() => this.#takeBack(0), CURSOR_PATIENCE);
      this.terminal.write('\x1b[6n');
    }
  }

  /** Leaves the conversation on the screen, and the cursor where the prompt was. */
  protected override beforeTerminalStop(): void {
    this.cover();
    clearTimeout(this.#locating);
    this.#locating = undefined;
    this.#draw(['']);
    this.#printed = [];
  }

  #draw(rendered: readonly string[]): void {
    const marked = rendered.map((line) => this.resolveFakeCursor(line));
    const cursor = this.extractCursorPosition(marked, marked.length);
    const live = marked.map((line) => this.#fit(line));
    const lines = [...this.#finish(), ...live];

    const changes = lines.map((line, row) => (line === this.#live[row] ? '' : ERASE_LINE + line));
    const leftovers = this.#live.length > lines.length ? `\r\n${ERASE_BELOW}${up(1)}` : '';
    const { row, col } = cursor ?? { row: live.length - 1, col: 0 };
    const park = `${up(live.length - 1 - row)}\x1b[${col + 1}G${cursor ? '\x1b[?25h' : ''}`;
    this.#write(`${up(this.#cursor.row)}\r${changes.join('\r\n')}${leftovers}${park}`);
    this.#live = live;
    this.#cursor = { row, col };
  }

  #finish(): string[] {
    if (this.#waiting.length === 0) return [];
    const width = Math.max(this.terminal.columns, NARROWEST);
    const finished = this.#waiting
      .splice(0)
      .map((block) => ({ block, lines: block(width, false).map((line) => this.#fit(line)) }));
    this.#printed = [...this.#printed, ...finished].slice(-MOST_ON_SCREEN);
    return finished.flatMap(({ lines }) => lines);
  }

  /** After a resize, erases the live lines and the blocks that are wholly in view, to wrap them anew. */
  #takeBack(rowsAbove: number): void {
    clearTimeout(this.#locating);
    this.#locating = undefined;
    if (this.#size !== this.#sizeNow()) return this.requestRender();

    const { columns } = this.terminal;
    const { row, col } = this.#cursor;
    let rows = rowsOf(this.#live.slice(0, row), columns) + Math.floor(col / columns);
    // With live lines out of view, where the blocks are is no longer known.
    if (rows > rowsAbove) this.#printed = [];
    for (const { block, lines } of this.#printed.toReversed()) {
      const more = rowsOf(lines, columns);
      if (rows + more > rowsAbove) break;
      rows += more;
      this.#printed.pop();
      this.#waiting.unshift(block);
    }
    // From the very first cell, some terminals would copy what is erased into the scrollback.
    this.#write(`${up(rows)}\r${ERASE_LINE}\x1b[C${ERASE_BELOW}`);
    this.#live = [];
    this.#cursor = { row: 0, col: 0 };
    this.renderNow();
  }

  /** Padding would be copied with the text. */
  #fit(line: string): string {
    return cut(this.prepareTextLine(line).trimEnd(), this.terminal.columns);
  }

  /** One synchronized update, so that no half-drawn frame is seen. */
  #write(frame: string): void {
    this.terminal.write(`\x1b[?2026h\x1b[?25l${frame}\x1b[?2026l`);
  }

  #sizeNow(): string {
    return `${this.terminal.columns}x${this.terminal.rows}`;
  }
}

function up(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : '';
}

/** How many rows the terminal has folded these lines into. It never splits a wide character. */
function rowsOf(lines: readonly string[], columns: number): number {
  let rows = lines.length;
  for (const line of lines) {
    let used = 0;
    for (const { segment } of new Intl.Segmenter().segment(stripTerminalSequences(line))) {
      const width = visibleWidth(segment);
      if (used + width > columns) {
        rows++;
        used = 0;
      }
      used += width;
    }
  }
  return rows;
}
