import { resolve } from 'node:path';
import { codeOf, type Json, messageOf, type RunContext } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { type FoundJson, jsonIn } from '../../machinery/json-in.ts';

export type JsonSubject = { readonly json: Json } | { readonly problem: string };

/** The JSON that `schema` and `quotes` look at: a file's where `of` names one, or the answer's. */
export async function jsonSubject(of: string | undefined, run: RunContext): Promise<JsonSubject> {
  let found: FoundJson;
  try {
    if (of !== undefined) return { json: JSON.parse(readUserText(resolve(run.cwd, of))) as Json };
    found = jsonIn(run.answer);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { problem: `${of} does not exist.` };
    const advice = of === undefined ? ' Reply with the JSON alone.' : '';
    return { problem: `${of ?? 'Your answer'} is not valid JSON: ${messageOf(error)}.${advice}` };
  }
  await run.caveat(
    'words',
    found.amidWords ? 'The words around the JSON in the answer were not checked.' : undefined,
  );
  return found;
}
