/** One line of the report. To add one, put it in a list that index.ts joins. */
export interface Row {
  readonly name: string;
  readonly unit: 'ms' | 'MB' | 'tokens';
  /** The most that passes: a ratio where the figure has a base, and otherwise the value itself. */
  readonly target?: number;
  /** Why it can't be measured here, if so. */
  readonly skip?: string;
  /** Measured only when it is asked for by name. */
  readonly isSlow?: boolean;
  measure(rounds: number): Promise<Figure>;
}

export interface Figure {
  readonly value: number;
  /** What it is compared with, measured in turn with it. */
  readonly base?: number;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Takes turns, so that a busy moment of the machine falls on both alike. */
export async function interleave(
  rounds: number,
  base: () => Promise<number>,
  subject: () => Promise<number>,
): Promise<Figure> {
  const bases: number[] = [];
  const values: number[] = [];
  for (let round = 0; round < rounds; round++) {
    bases.push(await base());
    values.push(await subject());
  }
  return { value: median(values), base: median(bases) };
}
