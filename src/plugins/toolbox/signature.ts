/** A tool's schemas as a TypeScript signature, which is short and which models know well. */

import {
  definitionOf,
  isObject,
  type Json,
  type JsonObject,
  portableSchema,
  type Tool,
} from '../../api.ts';

const DEEPEST = 4;
const MOST_FIELDS = 40;

/** Characters. A longer type is written again with less depth. */
const LONGEST = 1200;

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export function signatureOf(name: string, { input, output }: Tool): string {
  const access = IDENTIFIER.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  return `tools${access}(${bounded(portableSchema(input))}): Promise<${output ? bounded(output) : 'any'}>`;
}

function bounded(schema: JsonObject): string {
  let type = typeOf(schema, schema, 1);
  for (let depth = 2; depth <= DEEPEST; depth++) {
    const deeper = typeOf(schema, schema, depth);
    if (deeper.length > LONGEST) break;
    type = deeper;
  }
  return type.length > LONGEST * 2 ? 'object' : type;
}

function typeOf(schema: Json | undefined, root: JsonObject, depth: number): string {
  if (!isObject(schema) || depth < 0) return 'any';
  const inner = (one: Json | undefined): string => typeOf(one, root, depth - 1);
  if (typeof schema.$ref === 'string') return inner(definitionOf(schema.$ref, root));
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum) && schema.enum.length <= MOST_FIELDS)
    return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (isObject(schema.properties) && depth > 0)
    return fieldsOf(schema.properties, schema.required, inner);
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return [...new Set(choices.map(inner))].join(' | ');
  if (schema.type === 'array') return `Array<${typeOf(schema.items, root, depth)}>`;
  const types = [schema.type].flat().filter((type) => typeof type === 'string');
  return types.join(' | ').replace('integer', 'number') || 'any';
}

function fieldsOf(
  properties: JsonObject,
  required: Json | undefined,
  inner: (schema: Json | undefined) => string,
): string {
  const fields = Object.entries(properties).map(([name, schema], index) => {
    if (index >= MOST_FIELDS) return '…';
    const mark = Array.isArray(required) && required.includes(name) ? '' : '?';
    return `${IDENTIFIER.test(name) ? name : JSON.stringify(name)}${mark}: ${inner(schema)}`;
  });
  return `{${fields.slice(0, MOST_FIELDS + 1).join(', ')}}`;
}
