import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type ConditionalPrice,
  type MatchLogic,
  type ModelInfo,
  type Provider,
  waitForUpdate,
} from '@pydantic/genai-prices';
import type { ListedModel, Match, Rate, Seller, Tariff } from '../src/adapters/model/price-list.ts';

const OUTPUT = resolve(import.meta.dirname, '../src/adapters/model/generated');

/** Snapshots the prices that ship in @pydantic/genai-prices, which is too slow to load at each start. */
export async function writePrices(): Promise<void> {
  // No update is ever asked for, so this is the bundled data.
  const providers = await waitForUpdate();
  if (!providers) throw new Error('@pydantic/genai-prices gave no data.');
  mkdirSync(OUTPUT, { recursive: true });
  for (const { id, models } of providers) {
    // Parsing JSON is faster than compiling the same data as code.
    const json = JSON.stringify(JSON.stringify(models.map(toModel)));
    write(`${id}.ts`, 'ListedModel', `MODELS: ListedModel[] = JSON.parse(${json})`);
  }
  write('sellers.ts', 'Seller', `SELLERS: Seller[] = [\n${providers.map(toSeller).join(',\n')}\n]`);
}

function write(name: string, type: string, declaration: string): void {
  const path = join(OUTPUT, name);
  const draft = `${path}.${process.pid}`;
  const source = `// Written by scripts/prices.ts from @pydantic/genai-prices (MIT).
import type { ${type} } from '../price-list.ts';

export const ${declaration};
`;
  writeFileSync(draft, source);
  renameSync(draft, path);
}

function toSeller(provider: Provider): string {
  const facts: Omit<Seller, 'load'> = {
    id: provider.id,
    address: provider.api_pattern,
    makes: provider.model_match && toMatch(provider.model_match),
    resells: provider.fallback_model_providers,
  };
  return `  { ${JSON.stringify(facts).slice(1, -1)}, load: () => import('./${provider.id}.ts') }`;
}

function toModel({ match, context_window: window, prices }: ModelInfo): ListedModel {
  const periods = Array.isArray(prices) ? prices : [{ prices }];
  const tariffs = periods.every(isByTheToken) ? periods.map(toTariff) : [];
  return [toMatch(match), window ?? 0, ...tariffs];
}

/** A free model has no prices at all. Speech by the hour, or reasoning billed apart, can't be priced. */
function isByTheToken({ prices }: ConditionalPrice): boolean {
  if (Object.keys(prices).length === 0) return true;
  return (
    ('input_mtok' in prices || 'output_mtok' in prices) && !('output_reasoning_mtok' in prices)
  );
}

function toMatch(match: MatchLogic): Match {
  if ('or' in match) return { or: match.or.map(toMatch) };
  if ('and' in match) return { and: match.and.map(toMatch) };
  if ('equals' in match) return match.equals.toLowerCase();
  if ('starts_with' in match) return { starts_with: match.starts_with.toLowerCase() };
  if ('ends_with' in match) return { ends_with: match.ends_with.toLowerCase() };
  if ('contains' in match) return { contains: match.contains.toLowerCase() };
  return match;
}

function toTariff({ prices, constraint }: ConditionalPrice): Tariff {
  const rates = {
    input: toRate(prices.input_mtok) ?? 0,
    output: toRate(prices.output_mtok) ?? 0,
    cached: toRate(prices.cache_read_mtok),
    cacheWrite: toRate(prices.cache_write_mtok),
    requests: toRate(prices.requests_kcount),
  };
  if (!constraint) return rates;
  if (constraint.type === 'start_date')
    return { ...rates, since: Date.parse(constraint.start_date) };
  return { ...rates, daily: [timeOfDay(constraint.start_time), timeOfDay(constraint.end_time)] };
}

function toRate(rate: Rate | undefined): Rate | undefined {
  if (typeof rate !== 'object') return rate;
  return { base: rate.base, tiers: rate.tiers.toSorted((a, b) => a.start - b.start) };
}

function timeOfDay(time: string): number {
  return Date.parse(`2000-01-01T${time}`) % 86_400_000;
}

if (import.meta.main) await writePrices();
