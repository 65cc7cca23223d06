import type { Json } from '../core/json.ts';

/**
 * The JSON in a model's reply, which may stand in a code fence or between sentences. Throws where
 * there is none, or more than one: checking one of two would leave the other unchecked.
 */
export function jsonIn(reply: string): Json {
  try {
    return JSON.parse(reply) as Json;
  } catch (error) {
    const fenced = [...reply.matchAll(/^ {0,3}```\w*[ \t]*\r?\n(.*?)^ {0,3}```/gms)];
    if (fenced.length > 1) throw new SyntaxError('It holds more than one code block');
    const candidate = fenced[0]?.[1] ?? /[[{].*[\]}]/s.exec(reply)?.[0];
    if (candidate === undefined) throw error;
    return JSON.parse(candidate) as Json;
  }
}
