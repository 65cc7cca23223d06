import { hash } from 'node:crypto';

/** A request that a real API would answer with 400. */
export class Refusal extends Error {}

export function demand(holds, complaint) {
  if (!holds) throw new Refusal(complaint);
}

/** Binds content to the model that wrote it, so that any server can check it later. */
export function sign(model, content) {
  return hash('sha256', `${model}\n${content}`, 'base64');
}

export function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Text in a few fragments, as a model streams it. */
export function fragments(text) {
  const characters = Array.from(text);
  const size = Math.ceil(characters.length / 3);
  const cuts = [0, 1, 2].map((n) => characters.slice(n * size, (n + 1) * size).join(''));
  return cuts.filter(Boolean);
}

export function dataEvent(data) {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function namedEvent(type, data = {}) {
  return `event: ${type}\n${dataEvent({ type, ...data })}`;
}

/** The rules that all four APIs share, on a request in neutral form. */
export function checkRequest({ tools, messages }, legalName = /^[\w-]{1,64}$/) {
  demand(new Set(tools.map((tool) => tool.name)).size === tools.length, 'tool names repeat');
  for (const { name, schema } of tools) {
    demand(legalName.test(name ?? ''), `bad tool name: ${name}`);
    demand(schema?.type === 'object', `the schema of ${name} is not of type object`);
    demand(!(schema.oneOf ?? schema.anyOf ?? schema.allOf), `${name} has a union at its root`);
    demand(!(schema.enum ?? schema.not), `${name} has enum or not at its root`);
    demand(isObject(schema.properties), `the schema of ${name} has no properties`);
    checkSchema(schema, name);
  }
  demand(messages[0]?.role === 'user', 'the first message must come from the user');
  demand(messages.at(-1).role !== 'assistant', 'the last message must not be the assistant’s');
  for (const [at, message] of messages.entries()) checkContent(message, at, legalName);
  checkPairs(messages);
}

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

/** What at least one of the APIs is reported to refuse. Gemini's own form knows none of these. */
const UNPORTABLE = ['$ref', '$defs', '$schema', 'const', 'oneOf', 'allOf', 'exclusiveMinimum'];

export function checkSchema(schema, where) {
  demand(isObject(schema), `${where} is not a schema`);
  const { type, properties = {}, required = [], items, anyOf = [] } = schema;
  for (const keyword of UNPORTABLE) demand(!(keyword in schema), `${where} has ${keyword}`);
  demand(type === undefined || TYPES.includes(type), `${where} has an unknown type`);
  demand(type !== 'array' || items, `${where} is an array without items`);
  demand(Array.isArray(required), `required is no list in ${where}`);
  for (const name of required) demand(name in properties, `${where} requires the unknown ${name}`);
  for (const inner of [...Object.values(properties), ...anyOf, ...(items ? [items] : [])])
    checkSchema(inner, where);
}

function checkContent({ role, text, calls = [], images }, at, legalName) {
  demand(typeof text === 'string' && text.isWellFormed(), `message ${at} is not valid text`);
  demand(role === 'tool' || /\S/.test(text) || calls.length || images, `message ${at} is empty`);
  for (const call of calls) {
    demand(legalName.test(call.name ?? ''), `message ${at} has a bad tool name: ${call.name}`);
    demand(isObject(call.arguments), `message ${at} has arguments that are not a JSON object`);
  }
}

function checkPairs(messages) {
  const seen = new Set();
  const open = new Set();
  for (const [at, message] of messages.entries()) {
    if (message.role === 'tool') {
      demand(open.delete(message.call), `message ${at} answers no open call: ${message.call}`);
      continue;
    }
    demand(open.size === 0, `a call before message ${at} has no result`);
    for (const { id } of message.calls ?? []) {
      demand(id, `message ${at} has a call without an id`);
      demand(!seen.has(id), `the call id ${id} repeats`);
      seen.add(id);
      open.add(id);
    }
  }
  demand(open.size === 0, 'the last calls have no results');
}
