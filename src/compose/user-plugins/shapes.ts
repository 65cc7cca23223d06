/** What a plugin's registrations must look like. */

import { messageOf } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { usableSchema } from '../../machinery/schema-faults.ts';
import type { Tool } from '../../runtime/tool.ts';

type Rule = readonly [fits: (value: unknown) => boolean, expected: string];

export const NAME = /^[A-Za-z][\w-]{0,63}$/;

const name: Rule = [
  (value) => typeof value === 'string' && NAME.test(value),
  'a letter, then up to 63 letters, digits, _ or -',
];
const text: Rule = [(value) => typeof value === 'string' && value.trim() !== '', 'some text'];
const run: Rule = [(value) => typeof value === 'function', 'a function'];

const isAmount = (value: unknown): value is number => typeof value === 'number' && value >= 0;

const SHAPES = {
  tool: {
    name,
    description: text,
    permission: [
      (value) => ['read-only', 'write', 'dangerous'].includes(value as string),
      "'read-only', 'write' or 'dangerous'",
    ],
    input: [
      (value) => value === undefined || (isObject(value) && value.type === 'object'),
      "a JSON Schema such as { type: 'object', properties: { text: { type: 'string' } } }",
    ],
    run,
  },
  provider: {
    name,
    window: [(value) => isAmount(value) && value >= 1000, 'a number of tokens from 1000 up'],
    price: [
      (value) =>
        value === undefined ||
        (isObject(value) && [value.input, value.output, value.cached ?? 0].every(isAmount)),
      'US dollars for a million tokens, such as { input: 1, output: 5 }',
    ],
    ask: run,
  },
  evidence: {
    name,
    judge: [(value) => value === 'program' || value === 'model', "'program' or 'model'"],
    describe: run,
    check: run,
  },
  sandbox: { name, wrap: run },
  storage: { append: run, entries: run, summaries: run },
  command: { name, summary: text, run },
} satisfies Record<string, Record<string, Rule>>;

export function requireShape<Shape>(method: keyof typeof SHAPES, given: unknown): Shape {
  const rules: [string, Rule][] = Object.entries(SHAPES[method]);
  if (!isObject(given))
    throw new Error(
      `host.${method} takes one object with ${rules.map(([key]) => key).join(', ')}.`,
    );
  const faults = rules
    .filter(([key, [fits]]) => !fits(given[key]))
    .map(([key, [, expected]]) => `"${key}" must be ${expected}`);
  if (faults.length === 0) return given as Shape;
  const which = typeof given.name === 'string' ? ` "${given.name}"` : '';
  throw new Error(`In its ${method}${which}, ${faults.join(', and ')}.`);
}

export function requireFunction<Work>(method: string, given: Work): Work {
  if (typeof given === 'function') return given;
  throw new Error(`host.${method} takes a function.`);
}

/** A provider would refuse the whole request for one bad schema. */
export function schemaOf({ name, input }: Partial<Tool>): JsonObject {
  try {
    return usableSchema(JSON.parse(JSON.stringify(input ?? { type: 'object', properties: {} })));
  } catch (error) {
    throw new Error(`In its tool "${name}", mend "input": ${messageOf(error)}.`);
  }
}
