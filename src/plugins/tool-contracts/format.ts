/** Reads a contract's file. See docs/tool-contracts.md. */

import { basename } from 'node:path';
import * as z from 'zod/mini';
import type { JsonObject } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { amount, list, text, version } from '../../machinery/shapes.ts';
import { COUNT, DURATION } from '../../machinery/values.ts';
import { fields, parseYaml } from '../../machinery/yaml-file.ts';
import { type Endpoint, type Example, SKIP, type ToolContract } from './contract.ts';
import { findFaults } from './faults.ts';
import { type Complain, schemaOf } from './input.ts';
import { propertiesOf, variablesIn } from './template.ts';

const LARGEST_FILE = 1024 * 1024;
const DEFAULT_TIMEOUT = 60_000;
const DEFAULT_LIMIT = 100;

const optionalText = z.optional(text);
const texts = z.optional(z.record(z.string(), z.string()));
const object = z.optional(z.record(z.string(), z.unknown()));

function oneOf<const Word extends string>(...words: Word[]): z.ZodMiniType<Word> {
  const spell = (written: string): string =>
    words.find((word) => word.toLowerCase() === written.toLowerCase()) ?? written;
  return z.pipe(z.pipe(z.string(), z.transform(spell)), z.enum(words));
}

const FILE = fields({
  version,
  name: optionalText,
  purpose: text,
  input: object,
  returns: z.optional(
    z.union([text, z.record(z.string(), z.unknown())], 'must be text, or keys and values.'),
  ),
  errors: texts,
  permission: oneOf('read-only', 'write', 'dangerous'),
  confirmation: z.optional(z.boolean()),
  timeout: amount(DURATION),
  env: list(text),
  command: z.optional(z.array(z.string())),
  module: optionalText,
  http: z.optional(
    fields({
      method: z.optional(oneOf('GET', 'POST', 'PUT', 'PATCH', 'DELETE')),
      url: text,
      query: texts,
      headers: texts,
      body: z.optional(z.unknown()),
      idempotent: z.optional(z.boolean()),
    }),
  ),
  paging: z.optional(
    fields({
      by: oneOf('cursor', 'page', 'link'),
      param: optionalText,
      first: z.optional(z.int()),
      limit: amount(COUNT),
      items: optionalText,
      next: optionalText,
      total: optionalText,
    }),
  ),
  examples: list(
    fields({
      name: optionalText,
      input: object,
      contains: list(text),
      json: z.optional(z.unknown()),
      error: optionalText,
    }),
  ),
});

type File = z.infer<typeof FILE>;

/** Throws an error that names the file, the line and the fix. */
export function readContract(path: string): ToolContract {
  const finish = z.transform((file: File, context) => {
    const complain: Complain = (at, message) =>
      context.issues.push({ code: 'custom', input: file, message, path: [...at] });
    const contract = contractOf(file, basename(path).replace(/\.ya?ml$/i, ''), complain);
    findFaults(contract, complain);
    return contract;
  });
  return parseYaml(readUserText(path, LARGEST_FILE), path, z.pipe(FILE, finish));
}

function contractOf(file: File, stem: string, complain: Complain): ToolContract {
  const { http, paging, examples = [] } = file;
  const input = schemaOf((file.input ?? {}) as JsonObject, complain);
  const method = http?.method ?? (http?.body === undefined ? 'GET' : 'POST');
  if (paging && SKIP in propertiesOf(input))
    complain(['input', SKIP], 'is an argument that paging adds. Give yours another name.');

  return {
    name: file.name ?? stem,
    description: descriptionOf(file),
    input: paging ? withSkip(input) : input,
    permission: file.permission,
    confirmation: file.confirmation ?? false,
    timeout: file.timeout ?? DEFAULT_TIMEOUT,
    errors: file.errors ?? {},
    credentials: credentialsOf(file),
    examples: examples.map((example) => ({ ...example, input: example.input ?? {} }) as Example),
    command: file.command,
    module: file.module,
    http: http && ({ ...http, method } as Endpoint),
    paging: paging && {
      ...paging,
      param: paging.param ?? paging.by,
      first: paging.first ?? 1,
      limit: paging.limit ?? DEFAULT_LIMIT,
    },
  };
}

function descriptionOf({ purpose, returns }: File): string {
  if (returns === undefined) return purpose.trim();
  if (typeof returns === 'string') return `${purpose.trim()}\nReturns: ${returns.trim()}`;
  const parts = Object.entries(returns).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return `${purpose.trim()}\nReturns ${parts.join('; ')}`;
}

function withSkip(schema: JsonObject): JsonObject {
  const skip = { type: 'integer', minimum: 0, description: 'Items to leave out at the start' };
  return { ...schema, properties: { ...propertiesOf(schema), [SKIP]: skip } };
}

/** A variable in the address before its query only says where the service is. */
function credentialsOf({ env = [], http }: File): string[] {
  const sent = JSON.stringify([http?.url.split('?')[1], http?.query, http?.headers, http?.body]);
  return [...new Set([...env, ...variablesIn(sent)])];
}
