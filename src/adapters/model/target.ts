import { closest, distance } from 'fastest-levenshtein';
import { InputError } from '../../core/errors.ts';
import type { PluginProvider } from '../../core/plugin-ports.ts';
import type { Environment, ModelChoice, ModelOverrides, Surroundings } from './choice.ts';
import { isKey, storedKeys } from './keys.ts';
import { isSelfHosted, LOCAL, PROVIDERS, type Provider, redirectedUrl } from './providers.ts';

/** A model with its settings, address and key, all checked. Making one reaches no server. */
export interface Target extends ModelOverrides {
  /** `PROVIDER/ID`. */
  readonly name: string;
  readonly provider: string;
  readonly id: string;
  readonly key?: string;
  /** Where the key came from. Absent for a stored one. */
  readonly keyVariable?: string;
  /** Finds its own address and key. */
  readonly plugged?: PluginProvider;
}

type GivenKey = Pick<Target, 'key' | 'keyVariable'>;

const OVERRIDING_KEY = 'WAYMARK_API_KEY';

export function primaryTarget(choice: ModelChoice, surroundings: Surroundings): Target {
  const named = lookUp(choice.model, choice.models, surroundings);
  const target = {
    ...named,
    baseUrl: choice.baseUrl ?? named.baseUrl,
    contextWindow: choice.contextWindow ?? named.contextWindow,
    toolCalls: choice.toolCalls ?? named.toolCalls,
    ...environmentKey(named, surroundings.env),
  };
  return addressed(target, surroundings);
}

/** The primary's key and address pass only to another model of the same provider. */
export function fallbackTarget(
  choice: ModelChoice,
  primary: Target,
  surroundings: Surroundings,
): Target | undefined {
  if (choice.fallback === undefined) return undefined;
  const named = lookUp(choice.fallback, choice.models, surroundings);
  if (named.provider === primary.provider) {
    // The key is looked up anew, since one may be stored for the fallback's address.
    const baseUrl = named.baseUrl ?? primary.baseUrl;
    return addressed(
      { ...named, baseUrl, ...environmentKey(named, surroundings.env) },
      surroundings,
    );
  }
  const { key } = readKey(PROVIDERS[named.provider]?.keys ?? [], surroundings.env);
  const isPrimarys = key !== undefined && key === primary.key;
  if (!isPrimarys) return addressed({ ...named, key }, surroundings);
  if (named.provider === 'openai' && named.baseUrl === undefined) {
    throw new InputError(
      `The fallback ${named.name} needs a key of its own. Put the key for ${primary.name} in ${OVERRIDING_KEY}, and OpenAI's in OPENAI_API_KEY.`,
    );
  }
  return addressed(named, surroundings);
}

function lookUp(
  written: string,
  models: ModelChoice['models'],
  { providers = [] }: Surroundings,
): Target {
  const names = [
    ...new Set([...Object.keys(PROVIDERS), LOCAL, ...providers.map(({ name }) => name)]),
  ];
  const [prefix = '', ...rest] = written.trim().split('/');
  const provider = prefix === 'llamacpp' ? 'llama.cpp' : prefix;
  const id = rest.join('/');
  if (!id) {
    throw new InputError(
      `The model ${JSON.stringify(written)} is not of the form PROVIDER/ID, as in ollama/qwen3. The providers are ${names.join(', ')}.`,
    );
  }
  if (!names.includes(provider)) throw unknownProvider(provider, id, names);
  const name = `${provider}/${id}`;
  const plugged = providers.findLast((one) => one.name === provider);
  const usual = plugged && { plugged, price: plugged.price };
  return { ...usual, ...(models[written] ?? models[name]), name, provider, id };
}

const OTHER_NAMES = new Map([
  ['claude', 'anthropic'],
  ['gemini', 'google'],
  ['dashscope', 'qwen'],
  ['moonshot', 'kimi'],
  ['zai', 'glm'],
  ['zhipu', 'glm'],
]);

function unknownProvider(provider: string, id: string, names: readonly string[]): InputError {
  const typed = provider.toLowerCase();
  const nearest = closest(typed, [...names, ...OTHER_NAMES.keys()]);
  const fix =
    distance(typed, nearest) <= 2
      ? `Did you mean ${OTHER_NAMES.get(nearest) ?? nearest}/${id}?`
      : `For any other Chat Completions server, use compatible/${id} with --base-url.`;
  return new InputError(
    `There is no provider ${JSON.stringify(provider)}. ${fix} The providers are ${names.join(', ')}.`,
  );
}

function environmentKey({ provider }: Target, env: Environment): GivenKey {
  if (provider === LOCAL) return {};
  return readKey([OVERRIDING_KEY, ...(PROVIDERS[provider]?.keys ?? [])], env);
}

function readKey(variables: readonly string[], env: Environment): GivenKey {
  for (const variable of variables) {
    const key = env[variable]?.trim();
    if (!key) continue;
    if (isKey(key)) return { key, keyVariable: variable };
    throw new InputError(
      `${variable} holds a line break or a character that no key has. Copy the key again.`,
    );
  }
  return {};
}

/** Settles the address, except that of a self-hosted server, which may have to be looked for. */
function addressed(target: Target, { env, home }: Surroundings): Target {
  const provider = PROVIDERS[target.provider];
  if (!provider || target.plugged) return target;
  const address = target.baseUrl ?? redirectedUrl(provider, env) ?? provider.baseUrl;
  if (address === undefined) {
    if (isSelfHosted(target.provider)) return target;
    throw new InputError(
      `${target.name} needs its server's address. Add --base-url, as in http://127.0.0.1:8080/v1, or set it for this model in config.`,
    );
  }
  const baseUrl = checkedUrl(address, target.name);
  // A provider's variable is not meant for one address, and a stored key is.
  const stored = target.keyVariable === OVERRIDING_KEY ? undefined : storedKeys(home)[baseUrl];
  if (stored) return { ...target, baseUrl, key: stored, keyVariable: undefined };
  if (!target.key && isHostedBy(provider, baseUrl)) {
    throw new InputError(
      `${target.name} needs a key. Set ${provider.keys[0]}, or run \`waymark setup\`.`,
    );
  }
  return { ...target, baseUrl };
}

function isHostedBy(provider: Provider, baseUrl: string): boolean {
  return !!provider.baseUrl && new URL(provider.baseUrl).origin === new URL(baseUrl).origin;
}

function checkedUrl(address: string, name: string): string {
  const url = URL.parse(address.trim());
  if (url?.username || url?.password) {
    // The address is stored with the run, so it must hold no secret.
    throw new InputError(
      `The base URL of ${name} holds a user name or password. Remove it, and put the key in ${OVERRIDING_KEY}.`,
    );
  }
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new InputError(
      `The base URL of ${name}, ${JSON.stringify(address)}, is not an http or https address. Write it as in http://127.0.0.1:8080/v1.`,
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, '') + url.search;
}
