/** Values that are written the same way in flags and in files. Each parser gives undefined for a bad one. */

const UNITS: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};

const PART =
  /(\d+(?:\.\d+)?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?) ?/gy;

export interface ValueKind {
  /** Completes "must be …". */
  readonly expected: string;
  parse(text: string): number | undefined;
}

/** In milliseconds. A bare number is seconds. */
export const DURATION: ValueKind = {
  expected: 'a duration, such as 90s, 20m or 1h30m',
  parse(text) {
    const written = /^\d+(\.\d+)?$/.test(text) ? `${text}s` : text.toLowerCase();
    const parts = [...written.matchAll(PART)];
    if (parts.map(([whole]) => whole).join('') !== written) return undefined;
    let total = 0;
    for (const [, amount, unit = ''] of parts) {
      total += Number(amount) * (UNITS[unit] ?? UNITS[unit.charAt(0)] ?? 0);
    }
    return positive(Math.round(total));
  },
};

export const COUNT: ValueKind = {
  expected: 'a whole number above 0',
  parse: (text) => (/^\d+$/.test(text) ? positive(Number(text)) : undefined),
};

export const TOKENS: ValueKind = {
  expected: 'a number of tokens from 1000 up, such as 32000 or 128k',
  parse(text) {
    const tokens = COUNT.parse(text.replace(/k$/i, '000'));
    return tokens !== undefined && tokens >= 1000 ? tokens : undefined;
  },
};

export const DOLLARS: ValueKind = {
  expected: 'an amount of US dollars above 0, such as 2 or 0.50',
  parse: (text) =>
    /^\$?\d*\.?\d+(e-\d+)?$/.test(text) ? positive(Number(text.replace('$', ''))) : undefined,
};

export const AUTONOMIES = ['step', 'guarded', 'auto'] as const;

function positive(value: number): number | undefined {
  return value > 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}
