import assert from 'node:assert/strict';
import { Given, Then, When } from '@cucumber/cucumber';
import { daysLate } from '../../src/loans.js';

Given('a book borrowed on {word}', function (date) {
  this.borrowed = date;
});

When('it is returned on {word}', function (date) {
  this.returned = date;
});

Then('it is {int} days late', function (days) {
  assert.equal(daysLate(this.borrowed, this.returned), days);
});
