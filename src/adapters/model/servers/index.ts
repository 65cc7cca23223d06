import { ModelError } from '../../../core/errors.ts';
import { type Message, type Prompt } from '../../../core/messages.ts';
import type { Model } from '../../../core/ports.ts';
import type { Environment, FoundModel } from '../choice.ts';
import type { Target } from '../target.ts';
import { describeLlamaCpp, findLlamaCpp } from './llama-cpp.ts';
import { describeOllama, findOllama } from './ollama.ts';
import type { Served } from './probe.ts';

const BYTES_PER_TOKEN = 4;

export async function findServer(env: Environment): Promise<FoundModel | undefined> {
  return (await findOllama(env)) ?? (await findLlamaCpp(env));
}

export async function findServers(env: Environment): Promise<FoundModel[]> {
  const found = await Promise.all([findOllama(env), findLlamaCpp(env)]);
  return found.filter((server) => server !== undefined);
}

export function describeServer(target: Target, env: Environment): Promise<Served> {
  return target.provider === 'ollama' ? describeOllama(target, env) : describeLlamaCpp(target, env);
}

/** Ollama drops the oldest messages of a long prompt without a word. This refuses it instead. */
export function refusingOverflow(model: Model, window: number): Model {
  return {
    async ask(prompt, asking) {
      const tokens = estimateTokens(prompt);
      if (tokens <= window) return model.ask(prompt, asking);
      throw new ModelError(
        'context_overflow',
        `The prompt has about ${tokens} tokens, and Ollama's window is ${window}. Start Ollama with OLLAMA_CONTEXT_LENGTH=65536.`,
        { retryable: false, window },
      );
    },
    close: async () => model.close?.(),
  };
}

function estimateTokens({ system, tools, messages }: Prompt): number {
  const texts = [system, JSON.stringify(tools), ...messages.flatMap(textsOf)];
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

function textsOf(message: Message): string[] {
  if (message.role !== 'assistant') return [message.text];
  return message.parts.map((part) => (part.type === 'call' ? part.arguments : part.text));
}
