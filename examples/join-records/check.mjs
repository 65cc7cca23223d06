import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { orders } from './servers/records.mjs';

const expected = {};
for (const { region, cents } of orders) expected[region] = (expected[region] ?? 0) + cents;

// The message keeps the right sums from whoever got them wrong.
const totals = JSON.parse(readFileSync('totals.json', 'utf8'));
assert.deepEqual(totals, expected, new Error('The sums in totals.json are wrong.'));
