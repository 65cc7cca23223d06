import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SearchIndex } from '../../src/machinery/search-index.ts';
import { scratch } from '../support/scratch.ts';

const sourcesOf = (texts) =>
  Object.entries(texts).map(([id, text]) => ({
    id,
    stamp: text,
    passages: () => [{ title: '', text }],
  }));

function found(texts, query, stem?) {
  const index = SearchIndex.of(sourcesOf(texts), stem);
  const hits = index.search(query, 10);
  index.close();
  return hits.map(({ source }) => source);
}

const TEXTS = {
  zh: '把每周订单导出为Excel表格',
  en: 'Refunding the orders of a café',
  ru: 'Отчёт',
};

test.each([
  ['订单', ['zh']],
  ['请帮我看看订单。', ['zh']],
  ['ＥＸＣＥＬ', ['zh']],
  ['refund', ['en']],
  ['CAFE', ['en']],
  ['отчёт', ['ru']],
  ['what is the weather', []],
  ['NOT "order* NEAR(', ['en']],
])('%j finds %j', (query, expected) => {
  expect(found(TEXTS, query)).toEqual(expected);
});

test('no query is an error', async () => {
  const index = SearchIndex.of(sourcesOf(TEXTS));
  const queries = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.property(queries, (query) => index.search(query, 2).length <= 2),
    { seed: 4, numRuns: 500 },
  );
  index.close();
});

test('after any edits, a kept index finds what a fresh one does', async () => {
  const stem = join(scratch(), 'index');
  const texts = fc.dictionary(
    fc.constantFrom('a', 'b', 'c'),
    fc.constantFrom('red', 'red fox', 'hen'),
  );
  await fc.assert(
    fc.property(texts, (now) => {
      expect(found(now, 'red', stem).sort()).toEqual(found(now, 'red').sort());
    }),
    { seed: 4, numRuns: 50 },
  );
});

test('an unchanged source is not read again', () => {
  const stem = join(scratch(), 'index');
  found({ a: 'red' }, 'red', stem);
  const index = SearchIndex.of([{ id: 'a', stamp: 'red', passages: () => [] }], stem);

  expect(index.search('red', 1)).toMatchObject([{ source: 'a', text: 'red' }]);
  index.close();
});
