import { isObject, type Json, type JsonObject } from '../core/json.ts';

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

/** Keywords whose value is data, and those whose value maps names to schemas. */
const DATA = new Set(['const', 'enum', 'default', 'examples']);
const MAPS = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
]);

/** Throws for what no answer could ever fit, and gives the schema in a form that the validator takes. */
export function usableSchema(schema: JsonObject): JsonObject {
  return visit(schema, schema) as JsonObject;
}

function visit(node: Json | undefined, root: JsonObject): Json | undefined {
  if (Array.isArray(node)) return node.map((item: Json) => visit(item, root) ?? null);
  if (!isObject(node)) return node;

  const unknownType = [node.type ?? []].flat().find((type) => !TYPES.includes(type as string));
  if (unknownType !== undefined) {
    throw new Error(
      `${JSON.stringify(unknownType)} is not a type. The types are ${TYPES.join(', ')}`,
    );
  }
  if (typeof node.$ref === 'string') requireTarget(node.$ref, root);

  return mapValues(node, (value, key) => {
    if (DATA.has(key)) return value;
    if (key === 'pattern' && typeof value === 'string') return unicodePattern(value);
    if (MAPS.has(key) && isObject(value)) return mapValues(value, (inner) => visit(inner, root));
    return visit(value, root);
  });
}

function mapValues(
  object: JsonObject,
  change: (value: Json | undefined, key: string) => Json | undefined,
): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value, key)]),
  );
}

function requireTarget(reference: string, root: JsonObject): void {
  if (!reference.startsWith('#')) {
    if (JSON.stringify(root).includes('"$id"')) return;
    throw new Error(`the reference ${reference} leads out of the file. Copy its target into $defs`);
  }
  let target: unknown = root;
  for (const step of reference.split('/').slice(1)) {
    const key = decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
    target = (target as Record<string, unknown> | undefined)?.[key];
  }
  if (target === undefined) throw new Error(`the reference ${reference} leads nowhere`);
}

/** The validator compiles patterns in Unicode mode, which refuses harmless escapes such as `\-`. */
function unicodePattern(pattern: string): string {
  const spelled = pattern.replace(/\\(.)/g, (escape, character: string) =>
    /[-_ !"#%&',:;<=>@`~]/.test(character) ? `\\x${character.charCodeAt(0).toString(16)}` : escape,
  );
  return new RegExp(spelled, 'u').source;
}
