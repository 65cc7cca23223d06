/** The lines around the prompt. */

import { visibleWidth } from '@earendil-works/pi-tui';
import { formatDuration } from '../../core/limits.ts';
import type { Standing } from '../../operations/session/types.ts';
import { oneLine } from '../cli/status-line.ts';
import { describeCost } from '../cli/verdict.ts';
import { accent, cut, dim, yellow } from './style.ts';

/** Milliseconds for each frame of the spinner. */
export const FRAME = 100;

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** The share of the window from which the figure is a warning. */
const NEARLY_FULL = 0.8;
/** Columns. */
const NARROW = 64;

/** In a narrow window, the provider, the model's name and the cached share give way. */
export function statusLine({ model, autonomy, context, usage }: Standing, width: number): string {
  const facts = [autonomy === 'auto' ? yellow(autonomy) : dim(autonomy)];
  if (context) {
    const style = context.used >= NEARLY_FULL * context.window ? yellow : dim;
    facts.push(style(`context ${percent(context.used, context.window)}`));
  }
  if (usage.input > 0) {
    if (width >= NARROW) facts.push(dim(`cached ${percent(usage.cached, usage.input)}`));
    facts.push(dim(describeCost(usage.cost)));
  }
  const rest = facts.map((fact) => dim(' · ') + fact).join('');
  const room = Math.max(4, width - visibleWidth(rest) - 2);
  const name = oneLine(model ?? 'no model yet');
  const fitting = name.length > room ? name.slice(name.lastIndexOf('/') + 1) : name;
  return `  ${dim(cut(fitting, room))}${rest}`;
}

export function busyLine(doing: string, elapsed: number, hasDraft: boolean): string {
  const spinner = SPINNER.charAt(Math.floor(elapsed / FRAME) % SPINNER.length);
  const time = elapsed < 1000 ? '' : `${formatDuration(elapsed - (elapsed % 1000))} · `;
  const keys = hasDraft ? 'Enter steers · Tab queues · Esc interrupts' : 'Esc interrupts';
  return `${accent(spinner)} ${doing} ${dim(`· ${time}${keys}`)}`;
}

export function unsentLines({ unsent }: Standing): string[] {
  const labels = { steer: 'next step', queue: 'queued' };
  return unsent.map(({ text, when }) => `  ${dim(`↳ ${labels[when]}:`)} ${oneLine(text, 300)}`);
}

function percent(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`;
}
