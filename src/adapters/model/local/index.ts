import { availableParallelism } from 'node:os';
import { InputError, ModelError, messageOf } from '../../../core/errors.ts';
import type { Prompt, Reply } from '../../../core/messages.ts';
import type { Asking } from '../../../core/ports.ts';
import { importPart } from '../../../machinery/optional-part.ts';
import type { SizedModel, Surroundings } from '../choice.ts';
import type { Target } from '../target.ts';
import type { Chat, Engine, Llama } from './engine.ts';
import { toFunctions, toHistory, toParts } from './history.ts';
import { enginePart, install } from './install.ts';

/** Each token of window takes memory: 2.4 GB in all for the default model. */
const DEFAULT_WINDOW = 16_384;
const DEFAULT_MAX_OUTPUT = 4096;
/** Kept free, since the engine makes room in a full window by silently dropping history. */
const MARGIN = 64;
/** Closing waits for the batch in hand, which on a slow CPU is 13 s at the engine's own 512. */
const BATCH_SIZE = 64;
/** As Qwen advises for its instruct models. A penalty on repeats would spoil copied code. */
const SAMPLING = { temperature: 0.7, topK: 20, topP: 0.8, repeatPenalty: false } as const;

export interface LocalModel extends SizedModel {
  /** `native` where the model's chat template has a place for tools. */
  readonly toolCalls: 'native' | 'text';
}

export async function openLocal(target: Target, surroundings: Surroundings): Promise<LocalModel> {
  const file = await install(target.id, surroundings);
  const { llama, chat } = await load(file, target.contextWindow, surroundings.home);
  const template = chat.model.fileInfo.metadata.tokenizer?.chat_template ?? '';
  // There is one context, so requests take turns.
  let turn: Promise<unknown> = Promise.resolve();

  return {
    window: chat.sequence.contextSize,
    toolCalls: /\btools\b/.test(template) ? 'native' : 'text',
    model: {
      ask(prompt, asking) {
        const reply = turn.then(() => generate(chat, target, prompt, asking));
        turn = reply.catch(() => undefined);
        return untilAborted(reply, asking.signal);
      },
      close: () => llama.dispose(),
    },
  };
}

async function load(
  file: string,
  window: number | undefined,
  home: string,
): Promise<{ llama: Llama; chat: Chat }> {
  let llama: Llama | undefined;
  let firstComplaint: string | undefined;
  try {
    const engine = await importPart<Engine>(enginePart(), home, 'node-llama-cpp');
    llama = await engine.getLlama({
      build: 'never',
      gpu: process.platform === 'darwin' ? 'auto' : false,
      logLevel: 'error',
      progressLogs: false,
      logger: (_level, message) => {
        firstComplaint ??= message.trim();
      },
    });
    const weights = await llama.loadModel({ modelPath: file });
    const most = Math.min(window ?? DEFAULT_WINDOW, weights.trainContextSize);
    const context = await weights.createContext({
      contextSize: window ? most : { max: most },
      threads: Math.min(llama.cpuMathCores, availableParallelism()),
      batchSize: BATCH_SIZE,
    });
    return { llama, chat: new engine.LlamaChat({ contextSequence: context.getSequence() }) };
  } catch (error) {
    await llama?.dispose();
    throw new InputError(
      `Could not load ${file}: ${firstComplaint ?? messageOf(error)}\nIf memory is short, lower --context-window or take a smaller model. If the file is damaged, remove it and download it again.`,
    );
  }
}

async function generate(
  chat: Chat,
  target: Target,
  prompt: Prompt,
  asking: Asking,
): Promise<Reply> {
  const { signal, onProgress } = asking;
  signal.throwIfAborted();
  const { sequence } = chat;
  const history = toHistory(prompt, target.name);
  const functions = toFunctions(prompt.tools);
  const tokens = chat.chatWrapper
    .generateContextState({
      chatHistory: history,
      availableFunctions: functions,
      documentFunctionParams: true,
    })
    .contextText.tokenize(chat.model.tokenizer);
  const room = sequence.contextSize - tokens.length - MARGIN;
  if (room < MARGIN) throw overflow(target.name, tokens.length, sequence.contextSize);

  const cached = sequence.compareContextTokens(tokens).firstDifferentIndex;
  const outputBefore = sequence.tokenMeter.usedOutputTokens;
  const generated = await chat
    .generateResponse(history, {
      ...SAMPLING,
      functions,
      documentFunctionParams: true,
      maxTokens: Math.min(target.maxOutput ?? DEFAULT_MAX_OUTPUT, room),
      contextShift: { size: 1 },
      signal,
      onResponseChunk: ({ type, text }) => {
        if (text && !signal.aborted) onProgress?.({ type: type ? 'reasoning' : 'text', text });
      },
    })
    .catch((error: unknown) => {
      signal.throwIfAborted();
      const message = `${target.name} failed: ${messageOf(error)}`;
      throw new ModelError('bad_request', message, { retryable: false });
    });

  const output = sequence.tokenMeter.usedOutputTokens - outputBefore;
  return {
    model: target.name,
    parts: toParts(generated, prompt.tools),
    finish: generated.metadata.stopReason === 'maxTokens' ? 'cut' : 'done',
    usage: { input: tokens.length, cached, output, cost: 0 },
  };
}

function overflow(name: string, tokens: number, window: number): ModelError {
  const message = `The prompt has ${tokens} tokens, which leaves ${name} no room to reply in its window of ${window}.`;
  return new ModelError('context_overflow', message, { retryable: false, window });
}

/** The engine heeds a signal only between tokens, and reading a long prompt can take minutes. */
function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject);
  });
}
