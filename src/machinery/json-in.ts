import type { Json } from '../core/json.ts';

export interface FoundJson {
  readonly json: Json;
  /** Whether words stood around it. */
  readonly amidWords: boolean;
}

/**
 * The JSON in a model's reply, which may stand in a code fence or between sentences. Throws where
 * there is none, or more than one: checking one of two would leave the other unchecked.
 */
export function jsonIn(reply: string): FoundJson {
  try {
    return { json: JSON.parse(reply) as Json, amidWords: false };
  } catch {
    const fenced = [...reply.matchAll(/^ {0,3}```\w*[ \t]*\r?\n(.*?)^ {0,3}```/gms)];
    if (fenced.length > 1) throw new SyntaxError('It holds more than one code block');
    // Outside a fence only objects count: "[ ]" and "[1]" are checkboxes and footnotes.
    const found = fenced[0] ?? /((?:\[\s*)?\{\s*".*[\]}])/s.exec(reply);
    if (!found) throw new SyntaxError('It holds no JSON');
    return { json: JSON.parse(found[1] ?? '') as Json, amidWords: found[0] !== reply.trim() };
  }
}
