import { resolve } from 'node:path';
import { codeOf, type Json, messageOf, type RunContext } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { jsonIn } from '../../machinery/json-in.ts';

export type JsonSubject = { readonly json: Json } | { readonly problem: string };

/** The JSON that `schema` and `quotes` look at: a file's where `of` names one, or the answer's. */
export function jsonSubject(of: string | undefined, run: RunContext): JsonSubject {
  try {
    if (of === undefined) return { json: jsonIn(run.answer) };
    return { json: JSON.parse(readUserText(resolve(run.cwd, of))) as Json };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { problem: `${of} does not exist.` };
    const advice = of === undefined ? ' Reply with the JSON alone.' : '';
    return { problem: `${of ?? 'Your answer'} is not valid JSON: ${messageOf(error)}.${advice}` };
  }
}
