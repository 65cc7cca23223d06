import { afterEach, expect, test, vi } from 'vitest';
import { withRetries } from '../../src/adapters/model/retry.ts';
import { ModelError } from '../../src/core/errors.ts';
import { asking, failureOf, gist, prompt, scripted } from './wire-support.ts';

afterEach(() => vi.useRealTimers());

/** Runs a model that always fails on a fake clock, and gives the time of each request. */
async function failing(kind, facts) {
  vi.useFakeTimers({ now: 0 });
  const times = [];
  const ask = async () => {
    times.push(Date.now());
    throw new ModelError(kind, 'It failed.', facts);
  };
  const failure = failureOf(withRetries({ ask }));
  await vi.runAllTimersAsync();
  return { times, error: await failure };
}

test('retries what can pass with the same request, and says so', async () => {
  const script = [{ error: { status: 529 } }, { text: 'Half', breakStream: true }, 'Whole'];
  const { server, model } = await scripted(script);
  let screen = '';
  const onProgress = (step) => (screen = step.type === 'retry' ? '' : screen + step.text);
  const reply = await withRetries(model, { firstDelay: 1 }).ask(prompt(), asking({ onProgress }));
  expect([gist(reply.parts).text, screen]).toEqual(['Whole', 'Whole']);
  expect(new Set(server.requests.map((request) => request.raw)).size).toBe(1);
});

test('never retries a bad key, whatever the headers say', async () => {
  const error = { status: 401, headers: { 'x-should-retry': 'true' } };
  const { server, model } = await scripted(() => ({ error }));
  expect((await failureOf(withRetries(model))).kind).toBe('auth');
  expect(server.requests).toHaveLength(1);
});

test('gives up after six attempts, within 16 seconds of waiting', async () => {
  const { times, error } = await failing('overloaded', { retryable: true });
  expect(times).toHaveLength(6);
  expect(times.at(-1)).toSatisfy((time) => time > 11_000 && time <= 15_500);
  expect(error).toMatchObject({
    kind: 'overloaded',
    message: 'It failed. Gave up after 6 attempts.',
  });
});

test('tries once more after a timeout', async () => {
  expect((await failing('timeout', { retryable: true })).times).toHaveLength(2);
});

test('waits as long as it is asked to, up to three minutes in all', async () => {
  const { times } = await failing('rate_limit', { retryable: true, retryAfter: 60_000 });
  expect(times).toEqual([0, 60_000, 120_000, 180_000]);
});

test.each([
  { 'retry-after': '3600' },
  { 'retry-after-ms': '3600000' },
  { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' },
])('refuses at once to wait for %j', async (headers) => {
  const { server, model } = await scripted([{ error: { status: 429, headers } }]);
  expect((await failureOf(withRetries(model))).message).toMatch(/due in \d{4,} s.*at most 180 s/);
  expect(server.requests).toHaveLength(1);
});

test('an abort ends the wait', async () => {
  const { model } = await scripted([{ error: { status: 429, headers: { 'retry-after': '170' } } }]);
  const controller = new AbortController();
  const onProgress = () => setImmediate(() => controller.abort('enough'));
  expect(await failureOf(withRetries(model), { signal: controller.signal, onProgress })).toBe(
    'enough',
  );
});
