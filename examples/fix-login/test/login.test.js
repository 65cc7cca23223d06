import assert from 'node:assert/strict';
import { test } from 'node:test';
import { logIn, signUp } from '../src/accounts.js';

await test('the right password logs in', () => {
  signUp('support@example.com', 'correct horse');
  assert.equal(logIn('support@example.com', 'correct horse'), true);
});

await test('a wrong password does not', () => {
  signUp('billing@example.com', 'correct horse');
  assert.equal(logIn('billing@example.com', 'Correct Horse'), false);
});

await test('an address with capitals logs in as it was typed', () => {
  signUp('Sales@Example.com', 'correct horse');
  assert.equal(logIn('Sales@Example.com', 'correct horse'), true);
});
