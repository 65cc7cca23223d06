import { SELLERS } from './generated/sellers.ts';
import type { ListedModel, Match, Rate, Seller, Tariff } from './price-list.ts';
import type { Tokens } from './wire/endpoint.ts';

export interface Listing {
  readonly window?: number;
  /** Empty where the price is unknown. */
  readonly tariffs: readonly Tariff[];
}

const DAY = 86_400_000;

/**
 * Follows the rules of @pydantic/genai-prices. The seller is the owner of the address; for an
 * unknown address, such as a proxy's, it is the one named, or else the model's maker.
 */
export async function findListing(
  modelId: string,
  from: { readonly baseUrl?: string; readonly seller?: string },
): Promise<Listing | undefined> {
  const id = modelId.toLowerCase().trim();
  const seller = sellerAt(from.baseUrl) ?? (from.seller ? sellerNamed(from.seller) : makerOf(id));
  if (!seller) return undefined;
  const model = (await findModel(seller, id)) ?? (await findModel(seller, withDashedDate(id)));
  if (!model) return undefined;
  const [, window, ...tariffs] = model;
  return { window: window || undefined, tariffs };
}

/** US dollars, by the last tariff that is in force, or else the first. */
export function costOf(tariffs: readonly Tariff[], tokens: Tokens, now: number): number {
  const tariff = tariffs.findLast((each) => isInForce(each, now)) ?? tariffs[0];
  if (!tariff) return 0;
  const charge = (count: number, rate: Rate = tariff.input): number =>
    count * rateAt(rate, tokens.input);
  const fresh = Math.max(0, tokens.input - tokens.cached - tokens.cacheWrite);
  const millionths =
    charge(fresh) +
    charge(tokens.cached, tariff.cached) +
    charge(tokens.cacheWrite, tariff.cacheWrite) +
    charge(tokens.output, tariff.output);
  return millionths / 1e6 + charge(1, tariff.requests ?? 0) / 1e3;
}

function sellerAt(baseUrl: string | undefined): Seller | undefined {
  // Every seller is on https, which spares a local server the search.
  if (!baseUrl?.startsWith('https:')) return undefined;
  return SELLERS.find(({ address }) => new RegExp(`^(?:${address})`).test(baseUrl));
}

function sellerNamed(name: string): Seller | undefined {
  return SELLERS.find(({ id }) => id === name);
}

function makerOf(id: string): Seller | undefined {
  return SELLERS.find(({ makes }) => makes && matches(makes, id));
}

async function findModel(seller: Seller, id: string): Promise<ListedModel | undefined> {
  for (const name of [seller.id, ...(seller.resells ?? [])]) {
    const listed = await sellerNamed(name)?.load();
    const model = listed?.MODELS.find((each) => matches(each[0], id));
    if (model) return model;
  }
  return undefined;
}

function matches(match: Match, id: string): boolean {
  if (typeof match === 'string') return id === match;
  if ('or' in match) return match.or.some((each) => matches(each, id));
  if ('and' in match) return match.and.every((each) => matches(each, id));
  if ('starts_with' in match) return id.startsWith(match.starts_with);
  if ('ends_with' in match) return id.endsWith(match.ends_with);
  if ('contains' in match) return id.includes(match.contains);
  return new RegExp(match.regex).test(id);
}

function withDashedDate(id: string): string {
  return id.replace(/-(20\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?=-|:|$)/g, '-$1-$2-$3');
}

function isInForce({ since, daily }: Tariff, now: number): boolean {
  if (!daily) return now >= (since ?? 0);
  const [start, end] = daily;
  const time = now % DAY;
  return end < start ? time >= start || time < end : time >= start && time < end;
}

function rateAt(rate: Rate, input: number): number {
  if (typeof rate === 'number') return rate;
  return rate.tiers.findLast(({ start }) => input > start)?.price ?? rate.base;
}
