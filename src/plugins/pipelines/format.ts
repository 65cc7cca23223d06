/** The shape of a pipeline's file. */

import * as z from 'zod/mini';
import { type Evidence, isObject, type Json } from '../../api.ts';
import { amount, boundaries, evidence, list, stop, text, version } from '../../machinery/shapes.ts';
import { COUNT } from '../../machinery/values.ts';
import { fields, parseYaml } from '../../machinery/yaml-file.ts';
import type { Condition } from './conditions.ts';
import { faultsOf } from './faults.ts';
import type { Places } from './shelf.ts';

export type Gate = Evidence & { readonly when?: Condition };

const flag = z.optional(z.boolean());
const scalar = z.union([z.string(), z.number(), z.boolean()]);

const name = z
  .string()
  .check(
    z.refine((value) => /^[\p{L}\p{N}][\p{L}\p{N} _-]*$/u.test(value), 'must be plain words.'),
  );

const condition = z.optional(
  z.union(
    [text, z.record(z.string(), z.union([scalar, z.array(scalar)]))],
    'must be STAGE.FIELD, or { STAGE.FIELD: VALUE }.',
  ),
);

/** Where a union of two shapes would only say that neither fits, this names the fault. */
function either<Usual, Other>(
  usual: z.ZodMiniType<Usual>,
  keys: readonly string[],
  other: z.ZodMiniType<Other>,
): z.ZodMiniType<Usual | Other> {
  return z.transform((input, context) => {
    const isOther = isObject(input) && keys.every((key) => key in input);
    const parsed = (isOther ? other : usual).safeParse(input);
    if (parsed.success) return parsed.data;
    for (const issue of parsed.error.issues)
      context.issues.push({ ...issue, input } as z.core.$ZodRawIssue);
    return z.NEVER;
  });
}

const conditionalHuman = z.pipe(
  fields({ human: text, when: condition }),
  z.transform(({ human, when }): Gate => ({ kind: 'human', subject: human, when })),
);

const STAGE = fields({
  name,
  agent: z.optional(text),
  result: z.optional(text),
  run: z.optional(text),
  evidence: list<Gate>(either(evidence, ['human', 'when'], conditionalHuman)),
  constraints: list(text),
  boundaries,
  stop,
  tools: list(text),
  read_only: flag,
  save: z.optional(text),
  when: condition,
  checks: flag,
  attempts: amount(COUNT),
  back_to: z.optional(text),
  objects_when: condition,
  freeze: list(text),
  for_each: z.optional(either(text, [], fields({ answer: text }))),
});

const stages = <Item>(item: z.ZodMiniType<Item>): z.ZodMiniType<Item[]> =>
  z.array(item).check(z.refine((all) => all.length > 0, 'must list at least one stage.'));

const FILE = fields({
  version,
  description: z.optional(text),
  input: z.optional(text),
  options: z.optional(z.record(z.string(), z.unknown()) as z.ZodMiniType<Record<string, Json>>),
  stages: stages(either(STAGE, ['parallel'], fields({ parallel: stages(STAGE) }))),
});

export type Stage = z.infer<typeof STAGE>;
export type Pipeline = z.infer<typeof FILE>;

export function parsePipeline(source: string, file: string, places: Places): Pipeline {
  const sound = z.transform((pipeline: Pipeline, context) => {
    for (const fault of faultsOf(pipeline, places))
      context.issues.push({ code: 'custom', input: pipeline, ...fault });
    return pipeline;
  });
  return parseYaml(source, file, z.pipe(FILE, sound));
}
