/** `{argument}` and `${VARIABLE}` in a contract. What is filled in is never read again. */

import { isObject, type Json, type JsonObject, ToolError } from '../../api.ts';
import type { Environment } from './contract.ts';

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_-]*`;
const HOLE = new RegExp(String.raw`\$\{(\w+)\}|\{(${NAME})\}`, 'gu');
const WHOLE = new RegExp(String.raw`^\{(${NAME})\}$`, 'u');

export interface Filling {
  /** Undefined leaves the text as it is written. */
  argument(name: string): string | undefined;
  variable?(name: string): string;
}

export function fill(template: string, filling: Filling): string {
  return template.replace(HOLE, (written, variable: string | undefined, argument: string) => {
    const value = variable ? filling.variable?.(variable) : filling.argument(argument);
    return value ?? written;
  });
}

export function argumentsIn(template: string): string[] {
  return [...template.matchAll(HOLE)].flatMap(([, , argument]) => argument ?? []);
}

export function variablesIn(template: string): string[] {
  return [...template.matchAll(HOLE)].flatMap(([, variable]) => variable ?? []);
}

/** The argument, where the template is nothing else. Such a one keeps its type. */
export function soleArgument(template: string): string | undefined {
  return WHOLE.exec(template)?.[1];
}

export function valueIn(input: JsonObject, name: string): Json | undefined {
  return Object.hasOwn(input, name) ? input[name] : undefined;
}

export function asText(value: Json | undefined): string {
  return typeof value === 'string' ? value.toWellFormed() : (JSON.stringify(value) ?? '');
}

export function propertiesOf(schema: JsonObject): JsonObject {
  return isObject(schema.properties) ? schema.properties : {};
}

export function badArgument(where: string, message: string): ToolError {
  return new ToolError('invalid_arguments', message, { where, suggestion: 'Give another value.' });
}

export function withDefaults(input: JsonObject, schema: JsonObject): JsonObject {
  const defaults = Object.entries(propertiesOf(schema)).flatMap(([name, property]) =>
    isObject(property) && property.default !== undefined ? [[name, property.default]] : [],
  );
  return { ...Object.fromEntries(defaults), ...input };
}

export function variableIn(env: Environment, name: string): string {
  const value = env[name]?.trim();
  if (value) return value;
  throw new ToolError('missing_variable', `The variable ${name} is not set.`, {
    suggestion: `Tell the user to set ${name} where Waymark starts. Do not look for its value.`,
  });
}
