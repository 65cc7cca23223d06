import { isObject, type Json } from './json.ts';

/** A call's arguments, or the text itself where the model didn't write JSON. */
export function inputOf(written: string): Json {
  try {
    return JSON.parse(written || '{}') as Json;
  } catch {
    return written;
  }
}

/** The argument that says most about a call. */
export function gistOf(input: Json): string {
  if (!isObject(input)) return typeof input === 'string' ? input : '';
  const first = input.command ?? input.pattern ?? input.path ?? Object.values(input)[0];
  if (Array.isArray(first)) return first.map(gistOf).join(', ');
  return typeof first === 'string' ? first : '';
}
