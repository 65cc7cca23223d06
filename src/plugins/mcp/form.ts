/** Puts a server's request for input to a person as one question, and reads their answer. */

import { isObject, type Json, type JsonObject, type RunContext } from '../../api.ts';
import { orNothing } from '../../machinery/disk.ts';
import { misfits } from '../../machinery/json-schema.ts';

type Value = string | number | boolean | string[];

interface Choices {
  readonly enum?: readonly string[];
  readonly oneOf?: readonly { const: string }[];
  readonly anyOf?: readonly { const: string }[];
}

interface Field extends Choices {
  readonly type?: string;
  readonly title?: string;
  readonly description?: string;
  readonly default?: Value;
  readonly items?: Choices;
}

export interface Form {
  readonly message: string;
  readonly requestedSchema?: {
    readonly properties?: Readonly<Record<string, Field>>;
    readonly required?: readonly string[];
  };
}

export type Reply = { action: 'accept'; content: Record<string, Value> } | { action: 'decline' };

const [ACCEPT, DECLINE] = ['accept', 'decline'];
const YES = /^(y|yes|true|ok|accept|是|好)$/i;
const NO = /^(n|no|false|否|不)$/i;

/** Asks until the answer fits. Each answer is in the journal, so this gives the same reply again. */
export function fillIn(
  form: Form,
  { key, asker, warning }: { key: string; asker: string; warning?: string },
  run: RunContext,
): Reply {
  const fields = Object.entries(form.requestedSchema?.properties ?? {});
  const lines = [
    `${asker} asks: ${form.message}`,
    ...fields.map(([name, field]) => describe(name, field, form)),
    `${fields.length > 1 ? 'Answer as "name: value; name: value", or' : 'You may'} say "${DECLINE}".`,
    ...(warning ? [warning] : []),
  ];
  const [[, first] = []] = fields;
  const choices = first ? choicesOf(first) : [ACCEPT];
  const options = fields.length < 2 && choices.length > 0 ? [...choices, DECLINE] : undefined;

  let problems: string[] = [];
  for (let attempt = 1; ; attempt++) {
    const text = [...problems, ...lines].join('\n');
    const answer = run.ask({ key: `${key} ${attempt}`, kind: 'question', text, options });
    const reply = replyOf(answer.text ?? '', form);
    if (reply.action === 'decline') return reply;
    const schema = {
      ...form.requestedSchema,
      additionalProperties: false,
    } as unknown as JsonObject;
    const faults = misfits(reply.content, schema);
    if (faults.length === 0) return reply;
    problems = [`That answer doesn't fit. ${faults.join(' ')}`];
  }
}

export function replyOf(answer: string, { requestedSchema }: Form): Reply {
  const { properties = {}, required = [] } = requestedSchema ?? {};
  const names = Object.keys(properties);
  const text = answer.trim();
  if (text.toLowerCase() === DECLINE) return { action: 'decline' };
  if (names.length === 0)
    return YES.test(text) ? { action: 'accept', content: {} } : { action: 'decline' };

  const given = namedIn(text, names) ?? { [required[0] ?? names[0] ?? '']: text };
  const defaults = names.map((name) => [name, properties[name]?.default]);
  const typed = Object.entries(given).map(([name, value]) => [
    name,
    typeof value === 'string' ? valueOf(value, properties[name] ?? {}) : value,
  ]);
  const pairs = [...defaults, ...typed].filter(([, value]) => value !== undefined);
  return { action: 'accept', content: Object.fromEntries(pairs) };
}

/** Reads JSON, or `name: value` pairs. Undefined for a bare value. */
function namedIn(text: string, names: readonly string[]): JsonObject | undefined {
  if (text === '' || (names.length > 1 && text.toLowerCase() === ACCEPT)) return {};
  const json = orNothing((): Json => JSON.parse(text));
  if (isObject(json)) return json;
  const anyName = names.map((name) => RegExp.escape(name)).join('|');
  const [before, ...pieces] = text.split(
    RegExp(`(?:^|[;,；，\\n])\\s*(${anyName})\\s*[:=：]`, 'i'),
  );
  if (before !== '') return undefined;
  const pairs = pieces.flatMap((piece, index) =>
    index % 2 === 0 ? [[spelt(piece, names), pieces[index + 1]?.trim()]] : [],
  );
  return Object.fromEntries(pairs);
}

function valueOf(text: string, field: Field): Value {
  const { type, items = {} } = field;
  if (type === 'boolean' && (YES.test(text) || NO.test(text))) return YES.test(text);
  if ((type === 'number' || type === 'integer') && /^-?\d+(\.\d+)?$/.test(text))
    return Number(text);
  if (type !== 'array') return spelt(text, choicesOf(field));
  return text.split(/[,，]/).flatMap((one) => spelt(one.trim(), choicesOf(items)) || []);
}

function spelt(word: string, known: readonly string[]): string {
  if (known.includes(word)) return word;
  return known.find((one) => one.toLowerCase() === word.toLowerCase()) ?? word;
}

function choicesOf(field: Field): readonly string[] {
  if (field.type === 'boolean') return ['yes', 'no'];
  return field.enum ?? (field.oneOf ?? field.anyOf ?? []).map((choice) => choice.const);
}

function describe(name: string, field: Field, { requestedSchema }: Form): string {
  const facts = [
    choicesOf(field.items ?? field).join(' | ') || field.type,
    field.items && 'several, with commas',
    !requestedSchema?.required?.includes(name) && 'optional',
    field.default !== undefined && `default ${String(field.default)}`,
  ];
  const meaning = field.description ?? field.title;
  return `  ${name} (${facts.filter(Boolean).join(', ')})${meaning ? `: ${meaning}` : ''}`;
}
