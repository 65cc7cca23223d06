/** A contract's `input`, as a JSON Schema. */

import { isObject, type Json, type JsonObject } from '../../api.ts';

const TYPE = /^(string|number|integer|boolean|object|array)(\[\])?(\?)?(?:\s*[,:，：]\s*(.+))?$/s;

export type Complain = (path: readonly PropertyKey[], message: string) => void;

export function schemaOf(input: JsonObject, complain: Complain): JsonObject {
  if (isSchema(input)) return { properties: {}, ...input, type: 'object' };

  const properties: [string, Json][] = [];
  const required: string[] = [];
  for (const [key, written] of Object.entries(input)) {
    const name = key.replace(/\?$/, '');
    const { schema, isOptional } = propertyOf(written);
    if (!schema) {
      complain(
        ['input', key],
        'must be string, number, integer, boolean, object or array (add [] for a list and ? if it is optional), a list of choices, or a JSON Schema.',
      );
    }
    properties.push([name, schema ?? {}]);
    if (!isOptional && name === key) required.push(name);
  }
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required,
    // A misspelt filter must not pass for no filter.
    additionalProperties: false,
  };
}

/** The shorthand may have an argument that is called `type` or `properties`. */
function isSchema({ $schema, type, properties }: JsonObject): boolean {
  if ($schema !== undefined || type === 'object') return true;
  return type === undefined && isObject(properties) && typeof properties.type !== 'string';
}

function propertyOf(written: Json | undefined): { schema?: JsonObject; isOptional?: boolean } {
  if (Array.isArray(written)) {
    const isText = written.every((choice) => typeof choice === 'string');
    return { schema: { ...(isText && { type: 'string' }), enum: written } };
  }
  if (isObject(written)) return { schema: written, isOptional: written.default !== undefined };
  const [, type, isList, mark, description] =
    (typeof written === 'string' && TYPE.exec(written.trim())) || [];
  if (!type) return {};
  const shape: JsonObject = isList ? { type: 'array', items: { type } } : { type };
  return { schema: { ...shape, ...(description && { description }) }, isOptional: Boolean(mark) };
}
