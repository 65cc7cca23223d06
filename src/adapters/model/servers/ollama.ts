import { type JsonObject, objectsIn } from '../../../core/json.ts';
import type { Environment, FoundModel } from '../choice.ts';
import type { Target } from '../target.ts';
import { baseUrlOfHost, positive, probe, rootOf, type Served } from './probe.ts';

/** What Ollama gives a model on a machine with little video memory. */
const SMALLEST_WINDOW = 4096;
const LOAD_TIMEOUT = 60_000;
const MOST_CANDIDATES = 20;

function address(env: Environment): string {
  return baseUrlOfHost('OLLAMA_HOST', env.OLLAMA_HOST?.trim() || '127.0.0.1', 11434);
}

/** The newest installed model that calls tools, or else the newest that chats. */
export async function findOllama(env: Environment): Promise<FoundModel | undefined> {
  const baseUrl = address(env);
  const root = rootOf(baseUrl);
  const names = objectsIn((await probe(`${root}/api/tags`))?.models)
    // A cloud model would send the user's files away unasked.
    .filter((model) => !model.remote_host)
    .map((model) => model.name)
    .filter((name) => typeof name === 'string')
    .slice(0, MOST_CANDIDATES);
  const shown = await Promise.all(
    names.map((model) => probe(`${root}/api/show`, { body: { model }, timeout: 5000 })),
  );
  const name =
    names.find((_, index) => can(shown[index], 'tools')) ??
    names.find((_, index) => can(shown[index], 'completion') !== false);
  return name === undefined ? undefined : { model: `ollama/${name}`, baseUrl };
}

export async function describeOllama(target: Target, env: Environment): Promise<Served> {
  const { id, key, baseUrl = address(env) } = target;
  const root = rootOf(baseUrl);
  let running = await probe(`${root}/api/ps`, { key });
  if (!Array.isArray(running?.models)) return { baseUrl };

  const shown = await probe(`${root}/api/show`, { key, body: { model: id }, timeout: 5000 });
  if (shown?.remote_host) return { baseUrl };
  if (shown && !windowOf(id, running)) {
    // The window is settled when the model loads, which a request without a prompt makes it do.
    await probe(`${root}/api/generate`, { key, body: { model: id }, timeout: LOAD_TIMEOUT });
    running = await probe(`${root}/api/ps`, { key });
  }
  return {
    baseUrl,
    window: windowOf(id, running) ?? configuredWindow(shown) ?? SMALLEST_WINDOW,
    toolCalls: can(shown, 'tools') === false ? 'text' : 'native',
  };
}

/** Undefined where the server doesn't say. */
function can(shown: JsonObject | undefined, capability: string): boolean | undefined {
  return Array.isArray(shown?.capabilities) ? shown.capabilities.includes(capability) : undefined;
}

function windowOf(id: string, running: JsonObject | undefined): number | undefined {
  const names = [id.toLowerCase(), `${id.toLowerCase()}:latest`];
  const loaded = objectsIn(running?.models).find(
    ({ name }) => typeof name === 'string' && names.includes(name.toLowerCase()),
  );
  return positive(loaded?.context_length);
}

function configuredWindow(shown: JsonObject | undefined): number | undefined {
  if (typeof shown?.parameters !== 'string') return undefined;
  return positive(Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters)?.[1]));
}
