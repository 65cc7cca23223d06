/** Checks a call's input against a schema that anyone may have written. */

import { createContext, Script } from 'node:vm';
import { codeOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { portableSchema } from '../core/portable-schema.ts';
import { misfits } from './json-schema.ts';
import { usableSchema } from './schema-faults.ts';

/** Milliseconds. */
const LONGEST_CHECK = 2000;

/** Only with these can a check take longer than its input explains. */
const MAY_HANG = /"(pattern|patternProperties|format|\$ref|\$recursiveRef|uniqueItems)":/;

const TOO_SLOW = "Checking the arguments against the tool's schema took too long. Simplify them.";

const usable = new WeakMap<JsonObject, JsonObject>();
let timed: { readonly script: Script; readonly context: object } | undefined;

export function inputMisfits(input: JsonObject, schema: JsonObject): string[] {
  const check = (): string[] => {
    if (!usable.has(schema)) usable.set(schema, usableSchema(schema));
    return misfits(input, usable.get(schema) as JsonObject);
  };
  try {
    return MAY_HANG.test(JSON.stringify(schema)) ? inTime(check) : check();
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return [TOO_SLOW];
    // The schema is broken. What can be understood of it still holds.
    return misfits(input, portableSchema(schema));
  }
}

/** Nothing else can interrupt a regular expression. */
function inTime(check: () => string[]): string[] {
  timed ??= { script: new Script('check()'), context: createContext() };
  Object.assign(timed.context, { check });
  return timed.script.runInContext(timed.context, { timeout: LONGEST_CHECK }) as string[];
}
