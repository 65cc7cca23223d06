import { isObject } from './json.ts';

/** A short fingerprint (64-bit FNV-1a style), for telling repeats apart. It is no defence. */
export function digest(text: string): string {
  let high = 0x811c9dc5;
  let low = 0x01000193;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ code, 0x01000193);
    low = Math.imul(low ^ code, 0x5bd1e995) ^ (high >>> 15);
  }
  return hex(high) + hex(low);
}

/** Combines fingerprints so that order doesn't matter, and adding one twice takes it out again. */
export function toggle(a: string, b: string): string {
  return (BigInt(`0x${a}`) ^ BigInt(`0x${b}`)).toString(16);
}

/** JSON with sorted keys: the same text for the same value, however it was written. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).toSorted(byKey)) : inner,
  );
}

function byKey([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : 1;
}

function hex(word: number): string {
  return (word >>> 0).toString(16).padStart(8, '0');
}
