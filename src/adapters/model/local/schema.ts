import { isObject, type Json, type JsonObject } from '../../../core/json.ts';

/**
 * The engine turns a schema into a grammar in which every property is required, and in which what
 * it doesn't know can only be null. So an optional property is offered as "or null", and the null
 * is taken out of the call again.
 */

const ANY_VALUE: JsonObject = {
  oneOf: [
    { type: ['string', 'number', 'boolean', 'null'] },
    { type: 'array' },
    { type: 'object', additionalProperties: true },
  ],
};

export function toGrammarSchema(schema: Json | undefined): JsonObject {
  if (!isObject(schema)) return ANY_VALUE;
  const described = schema.description === undefined ? {} : { description: schema.description };
  return { ...shapeOf(schema), ...described };
}

function shapeOf(schema: JsonObject): JsonObject {
  const { type, items } = schema;
  const choices = schema.oneOf ?? schema.anyOf;
  if (schema.const !== undefined) return { const: schema.const };
  if (schema.enum) return { enum: schema.enum };
  if (Array.isArray(type)) return { oneOf: type.map((one) => shapeOf({ ...schema, type: one })) };
  if (isObject(schema.properties)) return objectShape(schema, schema.properties);
  if (Array.isArray(choices)) return { oneOf: choices.map(toGrammarSchema) };
  if (type === 'object')
    return { type, additionalProperties: schema.additionalProperties !== false };
  if (type === 'array') return { type, items: toGrammarSchema(items) };
  return type ? { type } : ANY_VALUE;
}

function objectShape(schema: JsonObject, properties: JsonObject): JsonObject {
  const shapes = Object.entries(properties).map(([name, property]) => {
    const shape = toGrammarSchema(property);
    return [name, isRequired(schema, name) ? shape : { oneOf: [shape, { type: 'null' }] }];
  });
  return { type: 'object', properties: Object.fromEntries(shapes) };
}

export function withoutOmitted(value: Json | undefined, schema: Json | undefined): Json {
  if (value === undefined || !isObject(schema)) return value ?? null;
  if (Array.isArray(value)) return value.map((item) => withoutOmitted(item, schema.items));
  const { properties } = schema;
  if (!isObject(value) || !isObject(properties)) return value;
  const given = Object.entries(value)
    .filter(([name, item]) => item !== null || isRequired(schema, name))
    .map(([name, item]) => [name, withoutOmitted(item, properties[name])]);
  return Object.fromEntries(given);
}

function isRequired({ required }: JsonObject, name: string): boolean {
  return Array.isArray(required) && required.includes(name);
}
