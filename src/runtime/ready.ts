/** Turns what the model wrote into a call that can run, or into a short correction. */

import { messageOf, ToolError } from '../core/errors.ts';
import { isObject, type Json, type JsonObject } from '../core/json.ts';
import { portableSchema } from '../core/portable-schema.ts';
import type { PendingCall } from '../core/state.ts';
import { portableName } from '../core/tool-names.ts';
import type { ReadyCall } from './guard.ts';
import { markAsFound, someOf, toolsOf } from './listing.ts';
import type { Run } from './run.ts';
import { TOOL_SOURCES } from './slots.ts';
import type { Tool, Touch } from './tool.ts';

/** Tokens for the names that a call of an unknown tool is answered with. */
const NAMES = 120;

export async function makeReady(call: PendingCall, run: Run): Promise<ReadyCall> {
  const tool = await findTool(call.name, run);
  const input = mend(parseArguments(call.arguments, tool), tool.input);

  const { inputMisfits } = await import('../machinery/input-check.ts');
  const problems = [...inputMisfits(input, tool.input), ...strayArguments(input, tool)];
  if (problems.length > 0) throw invalid(problems.join(' '), tool);
  return { call, tool, input, touches: tool.touches?.(input, run) ?? [defaultTouch(tool)] };
}

async function findTool(name: string, run: Run): Promise<Tool> {
  const before = toolsOf(run);
  const known = before.get(portableName(name));
  if (known) return known;
  for (const source of run.slots.get(TOOL_SOURCES)) await source.discover(run, name);
  await markAsFound(before, run);
  const tools = toolsOf(run);
  const tool = tools.get(portableName(name));
  if (tool) return tool;

  const short = name.slice(0, 80);
  const { nearest } = await import('../machinery/nearest.ts');
  const listed = run.state.conversation.prompt.tools
    .map((one) => one.name)
    .filter((one) => tools.has(one) || one === 'call_tool');
  const meant = nearest(short, [...tools.keys()]);
  const names = new Set(meant && !listed.includes(meant) ? [meant, ...listed] : listed);
  const message = name === '' ? 'The call names no tool.' : `There is no tool "${short}".`;
  throw new ToolError('unknown_tool', message, {
    suggestion: `Use one of: ${someOf([...names], NAMES)}.`,
  });
}

function parseArguments(text: string, tool: Tool): JsonObject {
  let value: unknown;
  try {
    value = text.trim() === '' ? {} : JSON.parse(text);
  } catch (error) {
    throw invalid(`The arguments are not valid JSON: ${messageOf(error)}`, tool);
  }
  if (!isObject(value)) throw invalid('The arguments must be a JSON object.', tool);
  return value;
}

/** Forgives what has only one meaning: null for an absent option, and "5" or "true" in quotes. */
function mend(input: JsonObject, schema: JsonObject): JsonObject {
  const properties = isObject(schema.properties) ? schema.properties : {};
  const mended = Object.entries(input).flatMap(([name, value]): [string, Json | undefined][] => {
    const property = properties[name];
    const type = isObject(property) ? property.type : undefined;
    if (value === null && typeof type === 'string' && type !== 'null') return [];
    return [[name, typeof value === 'string' ? unquote(value, type) : value]];
  });
  return Object.fromEntries(mended);
}

function unquote(text: string, type: Json | undefined): Json {
  if (type === 'boolean' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  if ((type === 'integer' || type === 'number') && /^-?\d+(\.\d+)?$/.test(text))
    return Number(text);
  return text;
}

/** Remarks that models trained on other harnesses add to a call. */
const REMARKS = ['description', 'explanation', 'justification', 'reason'];

/** With one of these, a schema may have fields beside its `properties`. */
const MORE_FIELDS = [
  'additionalProperties',
  'patternProperties',
  '$ref',
  'allOf',
  'anyOf',
  'oneOf',
  'if',
];

/** Ignoring a `cwd` or an `append` would do something else than the model meant. */
function strayArguments(input: JsonObject, { permission, input: schema }: Tool): string[] {
  const { properties } = schema;
  const mayHaveMore = MORE_FIELDS.some((keyword) => schema[keyword] !== undefined);
  if (permission === 'read-only' || !isObject(properties) || mayHaveMore) return [];
  return Object.keys(input)
    .filter((name) => !Object.hasOwn(properties, name) && !REMARKS.includes(name))
    .map((name) => `There is no argument "${name}".`);
}

function invalid(message: string, tool: Tool): ToolError {
  const input = portableSchema(tool.input);
  const names = Object.keys(isObject(input.properties) ? input.properties : {});
  const required: readonly Json[] = Array.isArray(input.required) ? input.required : [];
  const shape = names.map((name) => (required.includes(name) ? name : `${name} (optional)`));
  return new ToolError('invalid_arguments', message, {
    suggestion: `Call it again with a JSON object that has: ${shape.join(', ') || 'no fields'}.`,
  });
}

/** A tool that doesn't say what it touches is judged by its name and permission alone. */
function defaultTouch({ name, permission }: Tool): Touch {
  return { kind: permission === 'read-only' ? 'read' : 'send', target: `tool:${name}` };
}
