import type { Figure, Row } from './row.ts';

export interface Outcome extends Partial<Figure>, Pick<Row, 'name' | 'unit' | 'target'> {
  readonly ratio?: number;
  readonly status: 'ok' | 'missed' | 'skipped' | 'failed';
  readonly reason?: string;
}

export async function outcomeOf(row: Row, rounds: number): Promise<Outcome> {
  const { name, unit, target, skip } = row;
  if (skip) return { name, unit, target, status: 'skipped', reason: skip };
  try {
    const { value, base } = await row.measure(rounds);
    const ratio = base === undefined ? undefined : value / base;
    const isMet = (ratio ?? value) <= (target ?? Number.POSITIVE_INFINITY);
    return { name, unit, value, base, ratio, target, status: isMet ? 'ok' : 'missed' };
  } catch (error) {
    return { name, unit, target, status: 'failed', reason: (error as Error).message };
  }
}

function line(name: string, cells: readonly string[], note: string): string {
  return `${name.padEnd(30)}${cells.map((cell) => cell.padStart(12)).join('')}  ${note}`.trimEnd();
}

export const HEADING = line('', ['Waymark', 'base', 'ratio', 'at most'], '');

export function lineFor(outcome: Outcome): string {
  const { name, unit, value, base, ratio, target, status, reason } = outcome;
  if (value === undefined) return line(name, [], `${status}: ${reason}`);
  const amount = (number: number): string => `${number.toFixed(unit === 'tokens' ? 0 : 1)} ${unit}`;
  const cells =
    base === undefined
      ? [amount(value), '', '', target ? amount(target) : '']
      : [amount(value), amount(base), `${ratio?.toFixed(2)}x`, target ? `${target}x` : ''];
  return line(name, cells, status === 'ok' ? 'ok' : 'MISSED');
}
