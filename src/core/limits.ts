import type { Usage } from './messages.ts';
import type { State } from './state.ts';

/** Milliseconds. A timer that is set for longer rings at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** Why no further request may be sent, if a limit forbids it. */
export function limitReached({
  spent,
  contract: { stop },
  recentCosts,
}: State): string | undefined {
  if (spent.steps >= stop.steps) return `The limit of ${count(stop.steps, 'step')} was reached.`;
  if (spent.time >= stop.time) return outOfTime(stop.time);
  if (spent.cost >= stop.cost) return `The cost limit of $${stop.cost} was reached.`;

  // A request's price is known only afterwards. The cheaper of the last two is a modest forecast.
  const forecast = recentCosts.length < 2 ? 0 : Math.min(...recentCosts);
  if (spent.cost + forecast <= stop.cost) return undefined;
  return `Another step would pass the cost limit of $${stop.cost}.`;
}

export function outOfTime(limit: number): string {
  return `The time limit of ${formatDuration(limit)} was reached.`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 60_000) return `${Math.round(milliseconds / 100) / 10}s`;
  const seconds = Math.round(milliseconds / 1000);
  const parts: [number, string][] = [
    [Math.floor(seconds / 3600), 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ];
  return parts.map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : '')).join('');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function describeUsage({ input, cached, output, cost }: Usage): string {
  const share = cached > 0 ? ` (${Math.round((100 * cached) / input)}% cached)` : '';
  return `${input} tokens in${share}, ${output} out · ${describeCost(cost)}`;
}

export function describeCost(cost: number | null): string {
  if (cost === null) return 'cost unknown';
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}
