/** Finds out which models are within reach, and whether one works. */

import { messageOf } from '../../core/errors.ts';
import { objectsIn } from '../../core/json.ts';
import type { Prompt } from '../../core/messages.ts';
import type { Model } from '../../core/ports.ts';
import type { ModelChoice, Surroundings } from './choice.ts';
import { openModel } from './index.ts';
import { isSelfHosted } from './providers.ts';
import { describeLlamaCpp } from './servers/llama-cpp.ts';
import { describeOllama } from './servers/ollama.ts';
import { probe } from './servers/probe.ts';
import { fallbackTarget, primaryTarget, type Target } from './target.ts';

export { isKey, keysPath, storeKey } from './keys.ts';
export { DEFAULT_LOCAL_ID, PROVIDERS } from './providers.ts';
export { findServers } from './servers/index.ts';
export { primaryTarget } from './target.ts';

export interface Room {
  /** In tokens. */
  readonly window: number;
  readonly setBy: 'ollama' | 'llama.cpp' | 'settings';
}

const SECONDS = 20;
/** The user's own hardware may have to load the model first. */
const SELF_HOSTED_SECONDS = 90;

/** It has a tool, since a server that refuses tools can do no task. */
const GREETING: Prompt = {
  system: '',
  tools: [
    { name: 'wait', description: 'Does nothing.', input: { type: 'object', properties: {} } },
  ],
  messages: [{ role: 'user', text: 'Reply with the word OK.' }],
};

/** The ids that a Chat Completions server lists, or none where it won't say. */
export async function listModels(model: ModelChoice, around: Surroundings): Promise<string[]> {
  const { baseUrl, key } = primaryTarget(model, around);
  const listed = await probe(`${baseUrl}/models`, { key, timeout: 5000 });
  return objectsIn(listed?.data)
    .map(({ id }) => id)
    .filter((id) => typeof id === 'string');
}

/** Sends one tiny request, and gives the model's window. Throws what a run would meet. */
export async function tryModel(
  choice: ModelChoice,
  surroundings: Surroundings,
  signal?: AbortSignal,
): Promise<Room> {
  const target = primaryTarget(choice, surroundings);
  // The fallback is checked as a run checks it, but must not answer in the model's place.
  fallbackTarget(choice, target, surroundings);
  const { model, window } = await openModel({ ...choice, fallback: undefined }, surroundings);
  try {
    await greet(model, isSelfHosted(target.provider) ? SELF_HOSTED_SECONDS : SECONDS, signal);
    return await roomOf(target, window, surroundings);
  } finally {
    await model.close?.();
  }
}

/** A server's own window counts, whatever settings claim, and also where it is called `compatible`. */
async function roomOf(target: Target, window: number, { env }: Surroundings): Promise<Room> {
  const { provider } = target;
  const servers = [
    ['ollama', describeOllama],
    ['llama.cpp', describeLlamaCpp],
  ] as const;
  for (const [setBy, describe] of servers) {
    if (target.plugged || (provider !== setBy && provider !== 'compatible')) continue;
    // These routes lie outside the address that a compatible server's key was given for.
    const served = await describe(provider === setBy ? target : { ...target, key: undefined }, env);
    if (served.window && served.window <= window) return { window: served.window, setBy };
  }
  return { window, setBy: 'settings' };
}

/** The first word is proof enough, and the first failure is not tried again: someone is waiting. */
async function greet(model: Model, seconds: number, signal?: AbortSignal): Promise<void> {
  const enough = new AbortController();
  const silence = `The model gave no answer within ${seconds} s. Check the address and the network.`;
  const timer = setTimeout(() => enough.abort(silence), seconds * 1000);
  let hasSpoken = false;
  try {
    await model.ask(GREETING, {
      run: 'none',
      purpose: 'trial',
      signal: signal ? AbortSignal.any([signal, enough.signal]) : enough.signal,
      onProgress(progress) {
        hasSpoken ||= progress.type === 'text' || progress.type === 'reasoning';
        if (hasSpoken) enough.abort();
        if (progress.type === 'retry') enough.abort(progress.reason);
      },
    });
  } catch (error) {
    if (hasSpoken) return;
    throw enough.signal.aborted ? new Error(messageOf(enough.signal.reason)) : error;
  } finally {
    clearTimeout(timer);
  }
}
