/** The parts that task files, config and skills have in common. */

import * as z from 'zod/mini';
import type { Evidence } from '../core/contract.ts';
import { COUNT, DOLLARS, DURATION, type ValueKind } from './values.ts';
import { fields } from './yaml-file.ts';

/** The version of task files and config. A file without `version` has this one. */
const FILE_FORMAT = 1;

export const version = z.optional(
  z
    .number()
    .check(z.refine((value) => value === FILE_FORMAT, `must be ${FILE_FORMAT} for this Waymark.`)),
);

export const text = z
  .string()
  .check(z.refine((value) => value.trim() !== '', 'must not be empty.'));

/** One item may be written without the list around it. */
export function list<Item>(item: z.ZodMiniType<Item>): z.ZodMiniOptional<z.ZodMiniType<Item[]>> {
  const wrap = z.transform((value) => (Array.isArray(value) ? value : [value]));
  return z.optional(z.pipe(wrap, z.array(item) as z.ZodMiniType<Item[], unknown[]>));
}

export function amount(kind: ValueKind): z.ZodMiniOptional<z.ZodMiniType<number>> {
  const parse = z.transform((input, context) => {
    const value = kind.parse(
      typeof input === 'number' || typeof input === 'string' ? String(input).trim() : '',
    );
    if (value === undefined)
      context.issues.push({ code: 'custom', input, message: `must be ${kind.expected}.` });
    return value ?? z.NEVER;
  });
  return z.optional(z.pipe(z.unknown(), parse));
}

export const boundaries = z.optional(
  fields({
    write: list(text),
    protect: list(text),
    network: list(text),
    services: list(text),
    env: list(text),
  }),
);

export const stop = z.optional(
  fields({ steps: amount(COUNT), time: amount(DURATION), cost: amount(DOLLARS) }),
);

const OPTIONS_BY_KIND: Readonly<Record<Evidence['kind'], readonly string[]>> = {
  run: ['cwd', 'timeout'],
  file: ['contains'],
  schema: ['of'],
  quotes: ['of', 'verbatim', 'footnotes'],
  scenarios: ['of', 'draft', 'changed', 'command', 'timeout'],
  mutation: ['changed', 'command', 'timeout'],
  judge: [],
  human: [],
  plugin: ['of', 'with'],
};
const KINDS = Object.keys(OPTIONS_BY_KIND) as Evidence['kind'][];

const optionalText = z.optional(text);

export const evidence = z.pipe(
  fields({
    run: optionalText,
    file: optionalText,
    schema: z.optional(
      z.union(
        [text, z.record(z.string(), z.unknown())],
        'must name a file, or hold a JSON Schema.',
      ),
    ),
    quotes: optionalText,
    scenarios: optionalText,
    mutation: optionalText,
    judge: optionalText,
    human: optionalText,
    plugin: optionalText,
    with: z.optional(z.record(z.string(), z.unknown())),
    cwd: optionalText,
    timeout: amount(DURATION),
    contains: optionalText,
    of: optionalText,
    verbatim: list(text),
    footnotes: z.optional(z.boolean()),
    draft: z.optional(z.boolean()),
    changed: z.optional(z.boolean()),
    command: optionalText,
  }),
  z.transform((item, context) => {
    const refuse = (message: string, ...path: string[]): never => {
      context.issues.push({ code: 'custom', input: item, message, path });
      return z.NEVER;
    };
    const [kind, second] = KINDS.filter((key) => item[key] !== undefined);
    if (!kind) return refuse(`needs one of ${KINDS.join(', ')} in each item.`);
    if (second)
      return refuse(`can't share an item with "${kind}". Begin its line with "- ".`, second);

    const { [kind]: subject, ...options } = item;
    const stray = Object.keys(options).find((key) => !OPTIONS_BY_KIND[kind].includes(key));
    if (stray) {
      const owners = KINDS.filter((other) => OPTIONS_BY_KIND[other].includes(stray));
      return refuse(`belongs with ${owners.join(' or ')}, not with "${kind}".`, stray);
    }
    const named =
      typeof subject === 'object' ? { subject: 'inline', inline: subject } : { subject };
    return { kind, ...named, ...options } as Evidence;
  }),
);
