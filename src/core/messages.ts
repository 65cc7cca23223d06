import { inputOf } from './gist.ts';
import { isObject, type Json, type JsonObject } from './json.ts';
import { CALL_TOOL } from './tool-names.ts';

export interface Image {
  readonly mediaType: string;
  /** Base64. */
  readonly data: string;
}

interface Replayed {
  /** What the provider wants back with this part, such as a signature. Only its adapter reads it. */
  readonly replay?: Json;
}

export interface TextPart extends Replayed {
  readonly type: 'text';
  readonly text: string;
}

export interface ReasoningPart extends Replayed {
  readonly type: 'reasoning';
  readonly text: string;
}

/** A call as the model wrote it: the name may be empty, and the arguments may not be JSON. */
export interface CallPart extends Replayed {
  readonly type: 'call';
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

export type Part = TextPart | ReasoningPart | CallPart;

export interface UserMessage {
  readonly role: 'user';
  readonly text: string;
  readonly images?: readonly Image[];
}

export interface AssistantMessage {
  readonly role: 'assistant';
  /** `PROVIDER/ID`. Replay data goes back only to the model that wrote it. */
  readonly model: string;
  readonly parts: readonly Part[];
}

export interface ToolMessage {
  readonly role: 'tool';
  readonly call: string;
  readonly name: string;
  readonly text: string;
  readonly images?: readonly Image[];
  readonly failed: boolean;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema with an object at its root. */
  readonly input: JsonObject;
}

/**
 * All that a model is sent. Each call is followed by its result before any other message, and no
 * assistant message is without text or a call. Two user messages may stand side by side.
 */
export interface Prompt {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  readonly messages: readonly Message[];
}

export interface Usage {
  /** All input tokens, the cached ones included. */
  readonly input: number;
  readonly cached: number;
  /** All output tokens, reasoning included. */
  readonly output: number;
  /** US dollars, or null where the price is unknown. */
  readonly cost: number | null;
}

export interface Reply {
  readonly model: string;
  readonly parts: readonly Part[];
  /** `cut`: the output limit ended it. `refused`: the provider's filter did. */
  readonly finish: 'done' | 'cut' | 'refused';
  readonly usage: Usage;
}

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0, cost: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

export function textOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

/** The calls as they were meant. Only the provider is ever shown `call_tool` around one. */
export function callsOf(parts: readonly Part[]): CallPart[] {
  return parts.filter((part) => part.type === 'call').map(unwrapped);
}

/** Models also write the inner arguments as JSON text, or beside the name. */
export function unwrapped(call: CallPart): CallPart {
  const input = call.name === CALL_TOOL ? inputOf(call.arguments) : undefined;
  if (!isObject(input) || typeof input.name !== 'string') return call;
  const { name, arguments: given, ...beside } = input;
  const written = typeof given === 'string' ? given : JSON.stringify(given ?? beside);
  return { ...call, name, arguments: written };
}
