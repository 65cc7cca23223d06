import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { portableSchema } from '../../src/core/portable-schema.ts';
import { portableName } from '../../src/core/tool-names.ts';
import { inputMisfits } from '../../src/machinery/input-check.ts';
import { checkSchema } from '../support/scripted-server/rules.ts';

const SEEDED = { seed: 7, numRuns: 500 };

test('names are accepted everywhere, stay as they are once fitted, and stay apart', () => {
  const name = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string({ minLength: 60, maxLength: 200 }),
  );
  void fc.assert(
    fc.property(name, (given) => {
      const fitted = portableName(given);
      expect(fitted).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
      expect(portableName(fitted)).toBe(fitted);
      expect(portableName(`${given}查`)).not.toBe(portableName(`${given}改`));
    }),
    SEEDED,
  );
});

const { schema } = fc.letrec((tie) => {
  const junk = fc.constantFrom(null, true, 3, 'a', [], ['a', 'z'], {});
  const inner = fc.oneof({ maxDepth: 3 }, junk, tie('schema'), tie('schema'));
  const list = fc.array(inner, { maxLength: 2 });
  const fields = fc.dictionary(fc.constantFrom('a', 'b', '$ref'), inner, { maxKeys: 2 });
  const keywords = {
    type: fc.constantFrom('object', 'array', 'string', 'int', ['array', 'null'], 5),
    $ref: fc.constantFrom('#', '#/$defs/a', '#/properties/a', '#/type/0/x', 'other.json', '#/%'),
    properties: fc.oneof(fields, junk),
    $defs: fields,
    items: fc.oneof(inner, list),
    oneOf: list,
    allOf: list,
    required: junk,
    enum: junk,
    const: junk,
  };
  return { schema: fc.record(keywords, { requiredKeys: [] }) };
});

test('any schema, however broken, is fitted and can check input', () => {
  void fc.assert(
    fc.property(schema, (given) => {
      const fitted = portableSchema(given);
      checkSchema(fitted, 'the tool');
      expect(fitted.type).toBe('object');
      expect(fitted.anyOf ?? fitted.enum).toBeUndefined();
      expect(inputMisfits({ a: [1], b: {} }, given)).toBeInstanceOf(Array);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test('references that double at each level are cut short', () => {
  const level = (n) => ({
    properties: { a: { $ref: `#/$defs/${n}` }, b: { $ref: `#/$defs/${n}` } },
  });
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, level(n + 1)]));
  expect(JSON.stringify(portableSchema({ ...level(0), $defs })).length).toBeLessThan(30_000);
});
