import type { Model } from '../../core/ports.ts';
import type {
  Environment,
  FoundModel,
  ModelChoice,
  OpenedModel,
  SizedModel,
  Surroundings,
} from './choice.ts';
import { withFallback } from './fallback.ts';
import { storedKeys } from './keys.ts';
import { DEFAULT_LOCAL_ID, isSelfHosted, LOCAL, PROVIDERS, redirectedUrl } from './providers.ts';
import { withRetries } from './retry.ts';
import { fallbackTarget, primaryTarget, type Target } from './target.ts';
import { connect, type Endpoint } from './wire/index.ts';

export type {
  FoundModel,
  ModelChoice,
  ModelOverrides,
  OpenedModel,
  Surroundings,
} from './choice.ts';

/** Windows for a model that nothing describes. Vendors' current models all reach the first. */
const VENDOR_WINDOW = 128_000;
const CAUTIOUS_WINDOW = 32_768;

/** What config and the price list say of a model. */
interface Terms {
  readonly window?: number;
  readonly price?: Endpoint['price'];
}

/** For when no flag or config names a model: a key, then a running server, then the built-in one. */
export async function findModel(surroundings: Surroundings): Promise<FoundModel> {
  const keyed = findKeyedModel(surroundings);
  if (keyed) return keyed;
  const { findServer } = await import('./servers/index.ts');
  return (await findServer(surroundings.env)) ?? { model: `${LOCAL}/${DEFAULT_LOCAL_ID}` };
}

/** The usual model of the first provider with a key in the environment, or else with a stored one. */
export function findKeyedModel({ env, home }: Surroundings): FoundModel | undefined {
  const hosted = Object.entries(PROVIDERS).filter(([, { usual }]) => usual);
  const [name, provider] =
    hosted.find(([, { keys }]) => keys.some((variable) => env[variable]?.trim())) ??
    hosted.find(([, each]) => storedKeys(home)[redirectedUrl(each, env) ?? each.baseUrl ?? '']) ??
    [];
  return provider && { model: `${name}/${provider.usual}`, baseUrl: redirectedUrl(provider, env) };
}

/** Throws an `InputError` for a choice that cannot work, the fallback included. */
export async function openModel(
  choice: ModelChoice,
  surroundings: Surroundings,
): Promise<OpenedModel> {
  const primary = primaryTarget(choice, surroundings);
  const fallback = fallbackTarget(choice, primary, surroundings);

  const terms = await termsOf(primary);
  const { model, window } = await open(primary, terms, surroundings);
  if (!fallback) return { model, window, priced: !!terms.price };

  const fallbackTerms = await termsOf(fallback);
  return {
    model: withFallback(model, {
      name: fallback.name,
      open: async () => (await open(fallback, fallbackTerms, surroundings)).model,
    }),
    window,
    priced: !!terms.price && !!fallbackTerms.price,
  };
}

/** Fetches what `local/ID` lacks, after asking `consent`. */
export async function installLocal(
  surroundings: Surroundings,
  id: string = DEFAULT_LOCAL_ID,
): Promise<void> {
  const { install } = await import('./local/install.ts');
  await install(id.replace(/^local\//, ''), surroundings);
}

async function termsOf({ provider, id, baseUrl, price: rates, plugged }: Target): Promise<Terms> {
  if (plugged && !rates) return {};
  if (isSelfHosted(provider) && !rates) return { price: () => 0 };
  const { costOf, findListing } = await import('./prices.ts');
  const listing = isSelfHosted(provider)
    ? undefined
    : await findListing(id, { baseUrl, seller: PROVIDERS[provider]?.seller });
  const tariffs = rates ? [rates] : (listing?.tariffs ?? []);
  return {
    window: listing?.window,
    price: tariffs.length > 0 ? (tokens) => costOf(tariffs, tokens, Date.now()) : undefined,
  };
}

async function open(target: Target, terms: Terms, surroundings: Surroundings): Promise<SizedModel> {
  if (target.plugged) {
    const { pluggedModel } = await import('./plugged.ts');
    const model = await speaking(
      target.toolCalls,
      withRetries(pluggedModel(target, target.plugged)),
    );
    return { model, window: target.contextWindow ?? target.plugged.window };
  }
  if (target.provider === LOCAL) {
    const { openLocal } = await import('./local/index.ts');
    const { model, window, toolCalls } = await openLocal(target, surroundings);
    return { model: await speaking(target.toolCalls ?? toolCalls, model), window };
  }
  if (isSelfHosted(target.provider)) return openServer(target, terms, surroundings.env);
  const assumed = PROVIDERS[target.provider]?.baseUrl ? VENDOR_WINDOW : CAUTIOUS_WINDOW;
  const window = target.contextWindow ?? terms.window ?? assumed;
  return { model: await reach(target, { ...terms, window }), window };
}

async function openServer(target: Target, terms: Terms, env: Environment): Promise<SizedModel> {
  const { describeServer, refusingOverflow } = await import('./servers/index.ts');
  const server = await describeServer(target, env);
  const toolCalls = target.toolCalls ?? server.toolCalls;
  const window = target.contextWindow ?? server.window ?? CAUTIOUS_WINDOW;
  const model = await reach(
    { ...target, baseUrl: server.baseUrl, toolCalls },
    { ...terms, window },
  );
  if (target.provider !== 'ollama') return { model, window };
  return { model: refusingOverflow(model, server.window ?? window), window };
}

function reach(target: Target, { price, window }: Terms): Promise<Model> {
  const { name, id, baseUrl = '', key, maxOutput, idleTimeout, extraBody, provider } = target;
  const format = PROVIDERS[provider]?.format ?? 'chat';
  const endpoint = { name, format, id, baseUrl, key, maxOutput, idleTimeout, extraBody, price };
  return speaking(
    target.toolCalls,
    withRetries(connect({ ...endpoint, window, vendor: provider })),
  );
}

async function speaking(toolCalls: Target['toolCalls'], model: Model): Promise<Model> {
  if (toolCalls !== 'text') return model;
  const { withTextProtocol } = await import('./text-protocol.ts');
  return withTextProtocol(model);
}
