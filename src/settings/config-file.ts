import * as z from 'zod/mini';
import type { RunEvidence } from '../core/contract.ts';
import type { JsonObject } from '../core/json.ts';
import { parseRule } from '../machinery/rules.ts';
import { amount, boundaries, list, stop, text, version } from '../machinery/shapes.ts';
import { AUTONOMIES, COUNT, DURATION, TOKENS } from '../machinery/values.ts';
import { fields, parseYaml } from '../machinery/yaml-file.ts';

const toolCalls = z.optional(z.enum(['native', 'text']));

const price = z.number().check(z.refine((value) => value >= 0, 'must not be negative.'));

const fullCheck = z.pipe(
  fields({ run: text, cwd: z.optional(text), timeout: amount(DURATION) }),
  z.transform(({ run, ...options }): RunEvidence => ({ kind: 'run', subject: run, ...options })),
);

/** A check may be written as its command alone. */
const check = z.pipe(
  z.transform((value): unknown => (typeof value === 'object' ? value : { run: value })),
  fullCheck as z.ZodMiniType<RunEvidence>,
);

const rule = z
  .string()
  .check(
    z.refine(
      (value) => parseRule(value) !== undefined,
      'takes rules such as bash, bash(git push*) or read(secrets/**).',
    ),
  );

const modelOverrides = fields({
  baseUrl: z.optional(text),
  contextWindow: amount(TOKENS),
  maxOutput: amount(COUNT),
  idleTimeout: amount(DURATION),
  toolCalls,
  extraBody: z.optional(z.record(z.string(), z.unknown()) as z.ZodMiniType<JsonObject>),
  price: z.optional(
    fields({
      input: price,
      output: price,
      cached: z.optional(price),
      cacheWrite: z.optional(price),
    }),
  ),
});

const fullSwitch = fields({
  enabled: z.optional(z.boolean()),
  required: z.optional(z.boolean()),
  package: z.optional(text),
  options: z.optional(z.record(z.string(), z.unknown())),
  timeout: amount(DURATION),
});

export type Switch = z.infer<typeof fullSwitch>;
export type Switches = Record<string, Switch>;

/** A plugin's settings may be written as `true` or `false` alone, or as `waymark plugins` shows them. */
const switches = z.record(
  z.string(),
  z.pipe(
    z.transform((value): unknown => {
      if (typeof value === 'object') return value ?? {};
      return { enabled: value === 'on' || value === 'off' ? value === 'on' : value };
    }),
    fullSwitch as z.ZodMiniType<Switch>,
  ),
);

const CONFIG_FILE = fields({
  version,
  model: z.optional(text),
  baseUrl: z.optional(text),
  contextWindow: amount(TOKENS),
  toolCalls,
  fallback: z.optional(text),
  models: z.optional(z.record(z.string(), modelOverrides)),
  autonomy: z.optional(z.enum(AUTONOMIES)),
  sandbox: z.optional(z.boolean()),
  permissions: z.optional(fields({ allow: list(rule), ask: list(rule), deny: list(rule) })),
  notify: z.optional(text),
  skills: z.optional(
    z.record(z.string(), fields({ paths: list(text), words: list(text), outputs: list(text) })),
  ),
  subagents: z.optional(fields({ parallel: amount(COUNT), depth: amount(COUNT) })),
  pipelines: z.optional(
    z.record(z.string(), z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
  ),
  repositories: list(text),
  marketplaces: z.optional(z.record(z.string(), text)),
  plugins: z.optional(switches),
  storage: z.optional(text),
  profile: z.optional(text),
  profiles: z.optional(z.record(z.string(), switches)),
  checks: list(check),
  runners: z.optional(fields({ scenarios: z.optional(text), mutation: z.optional(text) })),
  boundaries,
  stop,
});

export type Config = z.infer<typeof CONFIG_FILE>;

export function parseConfigFile(source: string, name: string): Config {
  return parseYaml(source, name, CONFIG_FILE);
}
