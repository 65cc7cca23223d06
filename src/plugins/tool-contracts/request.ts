/** Makes a request from an endpoint and arguments, which stay data wherever they go. */

import { isObject, type Json, type JsonObject, ToolError } from '../../api.ts';
import type { Endpoint, Environment } from './contract.ts';
import {
  argumentsIn,
  asText,
  badArgument,
  fill,
  soleArgument,
  valueIn,
  variableIn,
} from './template.ts';

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export function requestOf(http: Endpoint, input: JsonObject, env: Environment): Request {
  const headers: Record<string, string> = {
    'user-agent': 'waymark',
    accept: 'application/json, */*',
  };
  for (const [name, template] of Object.entries(http.headers ?? {})) {
    const value = filled(template, input, env);
    if (value === undefined) continue;
    if (/[^\t -~]/.test(asText(value))) {
      const message = `The header ${name} takes only ASCII, on one line.`;
      throw badArgument(argumentsIn(template).join(', '), message);
    }
    headers[name.toLowerCase()] = asText(value);
  }
  const request = { method: http.method, url: urlOf(http, input, env), headers };
  const body = filled(http.body, input, env);
  if (body === undefined) return request;
  headers['content-type'] ??= 'application/json';
  const isForm = headers['content-type'].includes('x-www-form-urlencoded');
  return { ...request, body: isForm ? formOf(body).toString() : JSON.stringify(body) };
}

export function urlOf(http: Endpoint, input: JsonObject, env: Environment): URL {
  const [path = '', ...search] = http.url.split('?');
  const segments = path.split('/').map((segment) => segmentOf(segment, input, env));
  const url = URL.parse(segments.join('/'));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ToolError('bad_address', `${http.url} does not give an http or https address.`, {
      suggestion: 'Tell the user to check the contract and the variables that it names.',
    });
  }
  const written = [...new URLSearchParams(search.join('?')), ...Object.entries(http.query ?? {})];
  for (const [key, template] of written) {
    for (const [, value] of formOf({ [key]: filled(template, input, env) }))
      url.searchParams.append(key, value);
  }
  // Every server reads %20 as a space, and only some read + as one.
  url.search = url.search.replaceAll('+', '%20');
  return url;
}

function segmentOf(template: string, input: JsonObject, env: Environment): string {
  const segment = fill(template, {
    argument: (name) => encodeURIComponent(asText(valueIn(input, name))),
    variable: (name) => variableIn(env, name).replace(/\/$/, ''),
  });
  const [name] = argumentsIn(template);
  // However they are encoded, these would name another resource.
  if (name && /^\.{0,2}$/.test(segment))
    throw badArgument(name, `"${segment}" can't be a part of a path.`);
  return segment;
}

/** Undefined for a text that needs an argument which was not given. */
function filled(template: Json | undefined, input: JsonObject, env: Environment): Json | undefined {
  if (Array.isArray(template))
    return template.map((item) => filled(item, input, env)).filter((item) => item !== undefined);
  if (isObject(template)) {
    const entries = Object.entries(template).map(([key, item]) => [key, filled(item, input, env)]);
    return Object.fromEntries(entries);
  }
  if (typeof template !== 'string') return template;
  const sole = soleArgument(template);
  if (sole) return valueIn(input, sole);
  if (argumentsIn(template).some((name) => valueIn(input, name) === undefined)) return undefined;
  return fill(template, {
    argument: (name) => asText(valueIn(input, name)),
    variable: (name) => variableIn(env, name),
  });
}

/** A list repeats its key. */
function formOf(fields: Json): URLSearchParams {
  const form = new URLSearchParams();
  for (const [key, value] of Object.entries(isObject(fields) ? fields : {})) {
    const items: readonly (Json | undefined)[] = Array.isArray(value) ? value : [value];
    for (const item of items) if (item !== undefined) form.append(key, asText(item));
  }
  return form;
}
