import { type OutputUnit, type SchemaDraft, Validator } from '@cfworker/json-schema';
import type { Json, JsonObject } from '../core/json.ts';

const MOST_MISFITS = 10;

/** Keywords whose error only says that something beneath them failed. */
const CONTAINERS = new Set(['properties', 'items', 'prefixItems', '$ref', 'allOf', 'if', 'false']);

const validators = new WeakMap<JsonObject, Validator>();

/** Where and how a value departs from a JSON Schema. Empty where it fits. */
export function misfits(value: Json, schema: JsonObject): string[] {
  const { valid, errors } = validatorFor(schema).validate(value);
  if (valid) return [];
  const telling = errors.filter(
    (error) => !CONTAINERS.has(error.keyword) && !isEcho(error, errors),
  );
  const lines = [...new Set((telling.length > 0 ? telling : errors).map(describe))];
  const more = lines.length - MOST_MISFITS;
  return more > 0 ? [...lines.slice(0, MOST_MISFITS), `And ${more} more.`] : lines;
}

function validatorFor(schema: JsonObject): Validator {
  let validator = validators.get(schema);
  if (!validator) {
    // The library marks the schema that it is given.
    validator = new Validator(structuredClone(schema), draftOf(schema), false);
    validators.set(schema, validator);
  }
  return validator;
}

function draftOf({ $schema }: JsonObject): SchemaDraft {
  const address = typeof $schema === 'string' ? $schema : '';
  if (address.includes('draft-04')) return '4';
  if (/draft-0[67]/.test(address)) return '7';
  return address.includes('2019-09') ? '2019-09' : '2020-12';
}

/** The library also calls a known property "additional" when its value is wrong. */
function isEcho(error: OutputUnit, all: readonly OutputUnit[]): boolean {
  if (error.keyword !== 'additionalProperties') return false;
  const property = /"(.*)"/.exec(error.error)?.[1];
  return all.some(
    (other) =>
      other.keyword === 'properties' &&
      other.instanceLocation === error.instanceLocation &&
      other.error.includes(`"${property}"`),
  );
}

function describe({ instanceLocation, keyword, error }: OutputUnit): string {
  const place = decodeURIComponent(instanceLocation.slice(2));
  const problem =
    keyword === 'additionalProperties'
      ? error.replace('does not match additional properties schema', 'is not allowed')
      : error
          .replace('Instance does not have required property', 'Missing')
          .replace('Instance', 'The');
  return place === '' ? problem : `${place}: ${problem}`;
}
