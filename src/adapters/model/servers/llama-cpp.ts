import { isObject, objectsIn } from '../../../core/json.ts';
import type { Environment, FoundModel } from '../choice.ts';
import type { Target } from '../target.ts';
import { baseUrlOfHost, positive, probe, rootOf, type Served } from './probe.ts';

/** `llama-server` listens on the first by default, and its newest builds on the second. */
const PORTS = [8080, 9931] as const;

function addresses(env: Environment): [string, ...string[]] {
  const host = env.LLAMA_CPP_HOST?.trim();
  if (host) return [baseUrlOfHost('LLAMA_CPP_HOST', host, PORTS[0])];
  return [`http://127.0.0.1:${PORTS[0]}/v1`, `http://127.0.0.1:${PORTS[1]}/v1`];
}

/** Many programs use port 8080, so the server must say that it is llama.cpp, and is sent no key. */
export async function findLlamaCpp(env: Environment): Promise<FoundModel | undefined> {
  for (const baseUrl of addresses(env)) {
    const models = objectsIn((await probe(`${baseUrl}/models`))?.data);
    const id = models.find((model) => model.owned_by === 'llamacpp')?.id;
    if (typeof id === 'string') return { model: `llama.cpp/${id}`, baseUrl };
  }
  return undefined;
}

export async function describeLlamaCpp(target: Target, env: Environment): Promise<Served> {
  const baseUrl = target.baseUrl ?? (await findLlamaCpp(env))?.baseUrl ?? addresses(env)[0];
  const url = `${rootOf(baseUrl)}/props?model=${encodeURIComponent(target.id)}`;
  const props = await probe(url, { key: target.key, timeout: 5000 });
  const settings = props?.default_generation_settings;
  const template = props?.chat_template_caps;
  return {
    baseUrl,
    window: isObject(settings) ? positive(settings.n_ctx) : undefined,
    // With a template that has no place for tools, the server leaves them out of the prompt.
    toolCalls: isObject(template) && template.supports_tools === false ? 'text' : 'native',
  };
}
