import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippingCost } from '../src/shipping.js';

await test('a small order pays the flat rate', () => {
  assert.equal(shippingCost(4999), 495);
});

await test('an order of exactly 50.00 ships free', () => {
  assert.equal(shippingCost(5000), 0);
});
