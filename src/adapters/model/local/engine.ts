/** The part of node-llama-cpp 3.21 that Waymark uses. It is installed on demand, types and all. */
import type { Json, JsonObject } from '../../../core/json.ts';

export interface Engine {
  getLlama(options: {
    build: 'never';
    gpu: 'auto' | false;
    logLevel: 'error';
    progressLogs: false;
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  readonly LlamaChat: new (options: { contextSequence: Sequence }) => Chat;
}

export interface Llama {
  readonly cpuMathCores: number;
  loadModel(options: { modelPath: string }): Promise<Weights>;
  dispose(): Promise<void>;
}

interface Weights {
  readonly trainContextSize: number;
  readonly tokenizer: unknown;
  readonly fileInfo: { readonly metadata: { readonly tokenizer?: { chat_template?: string } } };
  createContext(options: {
    contextSize: number | { max: number };
    threads: number;
    batchSize: number;
  }): Promise<{ getSequence(): Sequence }>;
}

interface Sequence {
  readonly contextSize: number;
  readonly tokenMeter: { readonly usedOutputTokens: number };
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
}

export interface FunctionCall {
  readonly type: 'functionCall';
  readonly name: string;
  readonly params: Json;
  result: string;
  readonly rawCall?: Json;
  readonly startsNewChunk: boolean;
}

export type HistoryItem =
  | { readonly type: 'system' | 'user'; readonly text: string }
  | { readonly type: 'model'; readonly response: (string | FunctionCall)[] };

export type Functions = Record<string, { description: string; params: JsonObject }>;

export interface Generated {
  readonly fullResponse: readonly (string | { readonly text: string })[];
  readonly functionCalls?: readonly { functionName: string; params?: Json; raw: Json }[];
  readonly metadata: { readonly stopReason: string };
}

export interface Chat {
  readonly model: Weights;
  readonly sequence: Sequence;
  readonly chatWrapper: {
    generateContextState(options: {
      chatHistory: readonly HistoryItem[];
      availableFunctions?: Functions;
      documentFunctionParams: true;
    }): { contextText: { tokenize(tokenizer: unknown): number[] } };
  };
  generateResponse(
    history: readonly HistoryItem[],
    options: {
      functions?: Functions;
      documentFunctionParams: true;
      maxTokens: number;
      temperature: number;
      topK: number;
      topP: number;
      repeatPenalty: false;
      contextShift: { size: number };
      signal: AbortSignal;
      onResponseChunk(chunk: { type?: 'segment'; text: string }): void;
    },
  ): Promise<Generated>;
}
