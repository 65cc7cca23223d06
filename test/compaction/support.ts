import { hash } from 'node:crypto';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect } from 'vitest';
import { call, world } from '../support/world.ts';

export const HOTEL = '酒店每晚 500 元以内';

export const purposeOf = (request) => request.headers['x-waymark-purpose'];
export const steps = (requests) => requests.filter((one) => purposeOf(one) === 'step');
export const summaries = (requests) => requests.filter((one) => purposeOf(one) === 'compaction');
export const textOf = (request) => request.messages.map(({ text }) => text).join('\n');
export const read = (path) => call('read', { path });

const LINES = [
  (seed) => `Room ${seed} has a desk, a window to the yard and breakfast until ten.`,
  (seed) => `第${seed}间客房朝南，含早餐，离会场步行十分钟，可以免费取消。`,
  (seed) => hash('sha512', seed, 'base64'),
  (seed) => [...hash('md5', seed, 'buffer')].join(' '),
];

/** Files of prose, Chinese, base64 and numbers in turn, named `0.txt` and so on. */
export function notes(count, lines = 12) {
  const content = (n) =>
    Array.from({ length: lines }, (_, line) => LINES[n % LINES.length](`${n}-${line}`)).join('\n');
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`${n}.txt`, `mark-${n}-\n${content(n)}\n`]),
  );
}

export const reading = (count, from = 0) =>
  Array.from({ length: count }, (_, n) => read(`${from + n}.txt`));

/** A model that plays `replies` at its steps, and answers any other request with `summary`. */
export function longWorld({ replies, summary = () => 'Some notes were read.', ...rest }) {
  const left = [...replies];
  const script = (request) => {
    if (purposeOf(request) !== 'step') return summary(request);
    const reply = left.shift();
    return typeof reply === 'function' ? reply(request) : reply;
  };
  return world({ ...rest, script });
}

export function expectWithin(window, requests) {
  expect(Math.max(...requests.map(({ raw }) => countTokens(raw)))).toBeLessThan(window);
}

/** Whether a request repeats the one before it on the wire, up to the closing brackets. */
export const continues = (request, before) => request.raw.startsWith(before.raw.slice(0, -2));
