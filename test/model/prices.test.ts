import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { costOf, findListing } from '../../src/adapters/model/prices.ts';
import { PROVIDERS } from '../../src/adapters/model/providers.ts';

const sellers = await waitForUpdate();

async function expectAgreement(id, providerId, tokens, now) {
  const usage = {
    input_tokens: tokens.input,
    cache_read_tokens: tokens.cached,
    cache_write_tokens: tokens.cacheWrite,
    output_tokens: tokens.output,
  };
  const theirs = calcPrice(usage, id, { providerId, timestamp: new Date(now) });
  const ours = await findListing(id, { seller: providerId });
  const label = `${providerId}/${id}`;
  expect(ours !== undefined, label).toBe(theirs !== null);
  if (!ours) return;
  expect(ours.window, label).toBe(theirs.model.context_window);
  if (ours.tariffs.length === 0) return;
  expect(costOf(ours.tariffs, tokens, now), label).toBeCloseTo(theirs.total_price, 9);
}

test('every listed model costs what the library says', async () => {
  const tokens = { input: 300_000, cached: 120_000, cacheWrite: 9000, output: 1234 };
  for (const seller of sellers) {
    for (const { id } of seller.models) await expectAgreement(id, seller.id, tokens, Date.now());
  }
});

test('matching, tiers, dates and off-peak hours agree with the library', async () => {
  const varying = sellers.flatMap((seller) =>
    seller.models
      .filter(({ prices }) => /tiers|constraint/.test(JSON.stringify(prices)))
      .map(({ id }) => [seller.id, id]),
  );
  const count = fc.oneof(fc.constantFrom(0, 200_000, 200_001, 272_000), fc.nat(400_000));
  const property = fc.asyncProperty(
    fc.constantFrom(...varying, ['openai', 'gpt-4o-20240513'], ['azure', 'claude-haiku-4-5']),
    fc.constantFrom('', '', '-20260115', '-latest', ':free'),
    fc.boolean(),
    fc.tuple(count, count, count, count),
    fc.nat(3 * 365 * 48),
    async ([seller, id], suffix, named, [fresh, cached, cacheWrite, output], halfHours) => {
      const tokens = { input: fresh + cached + cacheWrite, cached, cacheWrite, output };
      const now = Date.UTC(2025, 0) + halfHours * 1_800_000;
      await expectAgreement(id.toUpperCase() + suffix, named ? seller : undefined, tokens, now);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});

test('the owner of the address sets the price', async () => {
  const id = 'glm-5.3';
  const chinese = await findListing(id, {
    seller: 'zai',
    baseUrl: 'https://open.bigmodel.cn/api/paas/v4',
  });
  expect(chinese).toEqual(await findListing(id, { seller: 'zhipuai' }));
  expect(chinese).not.toEqual(await findListing(id, { seller: 'zai' }));
});

test('a model that is sold by the hour is unpriced, and not free', async () => {
  expect((await findListing('whisper-1', { seller: 'openai' })).tariffs).toEqual([]);
});

test.each(Object.entries(PROVIDERS).filter(([, { seller }]) => seller))(
  'the usual model of %s has a price and a window',
  async (_name, { usual, baseUrl }) => {
    const listing = await findListing(usual, { baseUrl });
    expect(listing.window).toBeGreaterThan(100_000);
    expect(listing.tariffs).not.toEqual([]);
  },
);
