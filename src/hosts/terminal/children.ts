/** The subagents and stages that are under way, and the lines for their start and end. */

import type { Child } from '../../core/children.ts';
import { count, describeCost } from '../../core/limits.ts';
import { oneLine } from '../cli/status-line.ts';
import type { Block } from './screen.ts';
import { accent, bold, cut, dim, green, hang, red, yellow } from './style.ts';

const ENDINGS = {
  verified: green('✓ '),
  answered: green('● '),
  failed: red('✗ '),
  stopped: red('✗ '),
  waiting: yellow('? '),
  cancelled: dim('○ '),
};

export class Children {
  /** By run. `doing` is absent while the parent rests. */
  readonly #open = new Map<string, { readonly label: string; doing?: string }>();

  /** A child starts again after each approval, and gets a line only the first time. */
  start({ run, label }: Pick<Child, 'run' | 'label'>): Block | undefined {
    const isKnown = this.#open.has(run);
    this.#open.set(run, { label, doing: 'working' });
    if (isKnown) return undefined;
    return (width) => hang(accent('⇢ '), bold(oneLine(label)) + dim(` · started · ${run}`), width);
  }

  /** A child's own children count as its work. Their ids begin with its id. */
  hear(run: string, doing: string): void {
    for (const [id, child] of this.#open)
      if (run === id || run.startsWith(`${id}-`)) child.doing = doing;
  }

  end({ run, label, status, steps, usage }: Required<Child>): Block {
    this.#open.delete(run);
    const word = status === 'answered' ? 'unverified' : status;
    const facts = dim(` · ${word} · ${count(steps, 'step')} · ${describeCost(usage.cost)}`);
    return (width) => hang(ENDINGS[status], bold(oneLine(label)) + facts, width);
  }

  rest(): void {
    for (const child of this.#open.values()) child.doing = undefined;
  }

  live(width: number): string[] {
    return [...this.#open.values()].flatMap(({ label, doing }) => {
      if (doing === undefined) return [];
      const name = cut(oneLine(label), Math.floor(width / 2));
      return `  ${accent('⇢')} ${name} ${dim(`· ${oneLine(doing, 300)}`)}`;
    });
  }
}
