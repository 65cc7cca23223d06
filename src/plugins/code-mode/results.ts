/** Keeps the whole result of each inner call for a replay: a small one in the journal, else in a file. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest, inputOf, isObject, type Json, type RunContext, ToolError } from '../../api.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import { LIMITS, type Response } from './protocol.ts';

/** Characters. */
const LONGEST_INLINE = 1000;

type Kept = { at: number; value: Json } | { at: number; file: string };

export function keep(whole: Json, folder: string, { mask }: RunContext): Kept {
  const json = JSON.stringify(whole, (_key, value: Json) => {
    if (!isObject(value)) return typeof value === 'string' ? mask(value) : value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [mask(key), inner]));
  });
  if (json.length > LIMITS.result) {
    const message = `The call was made, but its result has over ${LIMITS.result} characters.`;
    throw new ToolError('too_large', message, { suggestion: 'Ask for less at a time.' });
  }
  const at = Date.now();
  if (json.length <= LONGEST_INLINE) return { at, value: JSON.parse(json) as Json };
  const file = join(folder, 'code', `${digest(json)}.json`);
  writePrivately(file, json);
  return { at, file };
}

/** A bare number or `true` stays text: it is as likely a name or an id. */
export function parsedIfJson(text: string): Json {
  return /^\s*[[{]/.test(text) ? inputOf(text) : text;
}

/** Undefined where its file is gone. */
export function readBack(record: Json | undefined): Response | undefined {
  const kept = record as Kept;
  if ('value' in kept) return { json: JSON.stringify(kept.value), at: kept.at };
  try {
    return { json: readFileSync(kept.file, 'utf8'), at: kept.at };
  } catch {
    return undefined;
  }
}
