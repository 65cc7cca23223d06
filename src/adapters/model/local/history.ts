import { randomUUID } from 'node:crypto';
import type { Json } from '../../../core/json.ts';
import type { CallPart, Image, Part, Prompt, ToolSpec } from '../../../core/messages.ts';
import type { FunctionCall, Functions, Generated, HistoryItem } from './engine.ts';
import { toGrammarSchema, withoutOmitted } from './schema.ts';

const UNSEEN_IMAGE = '\n[An image is left out: this model cannot see images.]';

/**
 * The engine keeps a call and its result together, inside one turn of the model that lasts until
 * the user speaks. It writes on at the end of the last turn, which is therefore the model's.
 */
export function toHistory({ system, messages }: Prompt, modelName: string): HistoryItem[] {
  const history: HistoryItem[] = system ? [{ type: 'system', text: system }] : [];
  const calls = new Map<string, FunctionCall>();

  for (const message of messages) {
    if (message.role === 'user') {
      history.push({ type: 'user', text: withImagesNoted(message) });
    } else if (message.role === 'tool') {
      const call = calls.get(message.call);
      if (call) call.result = withImagesNoted(message);
    } else {
      const turn = modelTurn(history);
      const first = message.parts.find((part) => part.type === 'call');
      for (const part of message.parts) {
        if (part.type === 'text') turn.push(part.text);
        if (part.type !== 'call') continue;
        const call = toFunctionCall(part, part === first, message.model === modelName);
        calls.set(part.id, call);
        turn.push(call);
      }
    }
  }
  modelTurn(history);
  return history;
}

export function toFunctions(tools: readonly ToolSpec[]): Functions | undefined {
  if (tools.length === 0) return undefined;
  return Object.fromEntries(
    tools.map(({ name, description, input }) => [
      name,
      { description, params: toGrammarSchema(input) },
    ]),
  );
}

export function toParts(generated: Generated, tools: readonly ToolSpec[]): Part[] {
  const said = generated.fullResponse
    .map((piece) =>
      typeof piece === 'string'
        ? ({ type: 'text', text: piece } as const)
        : ({ type: 'reasoning', text: piece.text } as const),
    )
    .filter(({ text }) => text !== '');
  const calls = (generated.functionCalls ?? []).map(({ functionName, params, raw }): CallPart => {
    const schema = tools.find(({ name }) => name === functionName)?.input;
    return {
      type: 'call',
      id: `call_${randomUUID().slice(-12)}`,
      name: functionName,
      arguments: JSON.stringify(withoutOmitted(params ?? {}, schema)),
      // The call's exact text, without which the next prompt would miss the cache from here on.
      replay: raw,
    };
  });
  return [...said, ...calls];
}

function modelTurn(history: HistoryItem[]): (string | FunctionCall)[] {
  const last = history.at(-1);
  if (last?.type === 'model') return last.response;
  const response: (string | FunctionCall)[] = [];
  history.push({ type: 'model', response });
  return response;
}

function toFunctionCall(part: CallPart, isFirst: boolean, isOwn: boolean): FunctionCall {
  return {
    type: 'functionCall',
    name: part.name,
    params: parsed(part.arguments),
    result: '',
    rawCall: isOwn ? part.replay : undefined,
    startsNewChunk: isFirst,
  };
}

function parsed(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
}

function withImagesNoted({ text, images }: { text: string; images?: readonly Image[] }): string {
  return text + UNSEEN_IMAGE.repeat(images?.length ?? 0);
}
