/**
 * A tool's schema in the one form that every provider accepts, since a run may change its model
 * while its tools stay. It is only what the model is shown: calls are checked against the original.
 */

import { isObject, type Json, type JsonObject, objectsIn } from './json.ts';

const TYPES = new Set<Json>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

/** The plain keywords that are kept, by the kind of value that each must have. */
const KEPT: Readonly<Record<string, readonly string[]>> = {
  string: ['description', 'format'],
  number: ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'],
};

/** References may go round in circles, or multiply at each level. */
const DEEPEST = 12;
const MOST_NODES = 1000;

interface Walk {
  readonly root: JsonObject;
  /** The references that lead to this node. */
  readonly path: readonly string[];
  readonly budget: { nodes: number };
}

export function portableSchema(schema: JsonObject): JsonObject {
  const fitted = fit(schema, { root: schema, path: ['#'], budget: { nodes: MOST_NODES } });
  const { anyOf, enum: _, ...root } = fitted;
  // No union may stand at the root. Its branches' fields become one object's, and optional.
  const branches = objectsIn(anyOf);
  const properties = [...branches, root].reduce<JsonObject>(
    (all, one) => joinFields(all, fieldsOf(one)),
    {},
  );
  return { ...root, type: 'object', properties };
}

export function definitionOf(reference: string, root: JsonObject): Json | undefined {
  if (!reference.startsWith('#')) return undefined;
  const steps = reference.split('/').slice(1);
  return steps.reduce<Json | undefined>((at, step) => {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    return (at as JsonObject | undefined)?.[key];
  }, root);
}

function fit(given: Json | undefined, outer: Walk): JsonObject {
  if (!isObject(given) || outer.path.length > DEEPEST || outer.budget.nodes-- <= 0) return {};
  const reference = typeof given.$ref === 'string' ? given.$ref : '';
  const walk = { ...outer, path: [...outer.path, reference] };
  const isNew = reference !== '' && !outer.path.includes(reference);
  const bases = [isNew ? definitionOf(reference, walk.root) : undefined, ...objectsIn(given.allOf)];
  const parts = bases.filter(isObject).map((base) => fit(base, walk));
  return completed([...parts, ownKeywords(given, walk)].reduce(merge));
}

function ownKeywords(schema: JsonObject, walk: Walk): JsonObject {
  const inner = (value: Json | undefined): JsonObject => fit(value, walk);
  const entries = Object.entries(schema).flatMap(([key, value]): [string, Json | undefined][] => {
    if (KEPT[typeof value]?.includes(key) || key === 'default') return [[key, value]];
    if (key === 'type') return typeEntry(value);
    if (key === 'const') return [['enum', [value ?? null]]];
    if (key === 'items') return [[key, inner(value)]];
    if (key === 'additionalProperties')
      return [[key, typeof value === 'boolean' ? value : inner(value)]];
    if (key === 'properties' && isObject(value)) {
      const fields = Object.entries(value).map(([name, field]) => [name, inner(field)]);
      return [[key, Object.fromEntries(fields)]];
    }
    if (!Array.isArray(value) || value.length === 0) return [];
    if (key === 'anyOf' || key === 'oneOf') return [['anyOf', value.map(inner)]];
    return key === 'enum' || key === 'required' ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}

function typeEntry(written: Json | undefined): [string, Json][] {
  const types = [...new Set([written ?? []].flat())].filter((type) => TYPES.has(type));
  if (types.length <= 1) return types.map((type) => ['type', type]);
  return [['anyOf', types.map((type) => completed({ type }))]];
}

/** Adds the `type`, `items` and fields that the other keywords imply. */
function completed(schema: JsonObject): JsonObject {
  const type = schema.type ?? (schema.anyOf ? undefined : impliedType(schema));
  const fields = fieldsOf(schema);
  const required = [...new Set([schema.required ?? []].flat())].filter(
    (name) => typeof name === 'string' && Object.hasOwn(fields, name),
  );
  return {
    ...schema,
    ...(type !== undefined && { type }),
    ...(type === 'array' && { items: schema.items ?? {} }),
    ...(schema.required !== undefined && { required }),
  };
}

function impliedType({ properties, items, enum: values }: JsonObject): string | undefined {
  if (properties) return 'object';
  if (items) return 'array';
  const isText = Array.isArray(values) && values.every((value) => typeof value === 'string');
  return isText ? 'string' : undefined;
}

function merge(a: JsonObject, b: JsonObject): JsonObject {
  const merged = { ...a, ...b };
  if (a.properties && b.properties) merged.properties = { ...fieldsOf(a), ...fieldsOf(b) };
  if (a.required && b.required) merged.required = [a.required, b.required].flat();
  return merged;
}

/** A field that two branches describe differently may be either. */
function joinFields(a: JsonObject, b: JsonObject): JsonObject {
  const joined = Object.entries(b).map(([name, field = {}]) => {
    const other = Object.hasOwn(a, name) ? a[name] : field;
    const isSame = JSON.stringify(other) === JSON.stringify(field);
    return [name, isSame ? field : { anyOf: [other, field] }];
  });
  return { ...a, ...Object.fromEntries(joined) };
}

function fieldsOf({ properties }: JsonObject): JsonObject {
  return isObject(properties) ? properties : {};
}
