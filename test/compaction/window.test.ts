import { readFileSync, rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { tokensOf } from '../../src/core/tokens.ts';
import { clipToTokens } from '../../src/machinery/excerpt.ts';
import { call, MODELS, world, write } from '../support/world.ts';
import {
  expectWithin,
  HOTEL,
  longWorld,
  notes,
  purposeOf,
  read,
  reading,
  steps,
  summaries,
  textOf,
} from './support.ts';

const SMALL = ['--context-window', '4000'];
const pointerIn = (text) => /All of it is in (\S+\.txt)/.exec(text)[1];

test('the estimate is cautious for prose, Chinese, base64 and numbers', () => {
  for (const text of Object.values(notes(4, 100))) {
    const ratio = tokensOf(text) / countTokens(JSON.stringify(text));
    expect(ratio).toBeGreaterThan(0.98);
    expect(ratio).toBeLessThan(1.6);
  }
});

test('a clipped text is within its tokens, and well formed', async () => {
  const text = fc.string({ unit: 'grapheme', size: 'large' });
  const holds = fc.property(text, fc.integer({ min: -5, max: 200 }), (given, tokens) => {
    const clipped = clipToTokens(given, tokens);
    return tokensOf(clipped) <= Math.max(tokens, 0) && clipped.isWellFormed();
  });
  await fc.assert(holds, { seed: 1 });
});

test('material, parallel reads and a judge all fit 4,000 tokens, with pointers', async () => {
  const files = notes(4, 300);
  const w = await longWorld({
    files: { ...files, 'task.yaml': 'result: Look\nevidence:\n  - judge: It is polite\n' },
    replies: [
      { calls: reading(4).flatMap(({ calls }) => calls) },
      write('big.txt', files['1.txt']),
      (request) => call('grep', { pattern: '1-150间', path: pointerIn(textOf(request)) }),
      'Done.',
    ],
    summary: (request) => (purposeOf(request) === 'judge' ? '{"held": true}' : 'Looked.'),
  });
  const args = ['run', '--task', 'task.yaml', ...SMALL, ...w.modelFlags, '--json'];
  const { result } = await w.start(args, { input: files['1.txt'] }).done;
  expect(result).toMatchObject({ status: 'answered', evidence: [{ held: true }] });
  expectWithin(4000, w.requests);
  expect(readFileSync(pointerIn(textOf(w.requests[0])), 'utf8')).toBe(files['1.txt']);
  expect(textOf(w.requests.at(-1))).toContain('Criterion: It is polite');
});

test.for([
  ['names its size', "This model's maximum context length is 6000 tokens.", 1],
  ['names no size', 'Your input exceeds the context window of this model.', 2],
])('a provider that refuses and %s is believed, on resume too', async ([, message, refusals]) => {
  const replies = [...reading(14), 'Half.', ...reading(14), 'Done.'];
  let refused = 0;
  const script = (request) => {
    const input = countTokens(request.raw);
    if (input <= 6000) return purposeOf(request) === 'step' ? replies.shift() : 'Read some.';
    refused++;
    return { error: { status: 400, body: { error: { message } } } };
  };
  const w = await world({ files: notes(14), script });
  expect((await w.run(HOTEL)).result.status).toBe('answered');
  expect((await w.resume('Again')).result.status).toBe('answered');
  expect(refused).toBe(refusals);
  expect(w.requests.at(-1).raw).toContain(HOTEL);
});

test('a provider that refuses everything stops the run soon', async () => {
  const w = await world({ script: () => ({ error: { status: 413 } }) });
  expect((await w.run('Hi')).result).toMatchObject({ status: 'stopped', steps: 0 });
  expect(w.requests.length).toBeLessThan(8);
});

test("the provider's own count starts a compaction", async () => {
  const counted = { ...read('0.txt'), usage: { input: 26_000 } };
  const w = await longWorld({ files: notes(1), replies: [counted, 'Done.'] });
  await w.run('Read', '--context-window', '32000');
  expect(w.requests.map(purposeOf)).toEqual(['step', 'compaction', 'step']);
  expect(w.requests[2].messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool']);
});

test('words that cannot fit stop the run, and a larger window takes it up', async () => {
  const long = notes(1, 105)['0.txt'].trim();
  const w = await longWorld({ replies: ['Done.'] });
  const { result } = await w.run(long, '--context-window', '2500');
  expect([result.status, w.requests.length]).toEqual(['stopped', 0]);
  const needed = /about (\d+) tokens.*--context-window/.exec(result.reason)[1];
  expect((await w.resume('--context-window', needed)).result.status).toBe('answered');
  expect(textOf(w.requests[0])).toContain(long);
});

test('a smaller model on resume gets the summary made in pieces', async () => {
  let pieces = 0;
  const w = await longWorld({
    files: notes(12, 20),
    replies: [...reading(12), 'Half.', 'Done.'],
    summary: () => `piece ${++pieces}.`,
  });
  await w.run(HOTEL);
  const before = w.requests.length;
  await w.resume('Go on', ...SMALL);
  expectWithin(4000, w.requests.slice(before));
  const summarised = summaries(w.requests).map(textOf).join('');
  for (let n = 0; n < 12; n++) expect(summarised).toContain(`mark-${n}-`);
  expect(textOf(summaries(w.requests)[1])).toContain('piece 1.');
  expect(textOf(w.requests.at(-1))).toContain(`piece ${pieces}.`);
});

test('no bad summary loses the last good one, and a pruned transcript comes back', async () => {
  const bad = [
    { error: { status: 400 } },
    { text: '' },
    { text: 'BAD', finish: 'length' },
    { text: 'BAD '.repeat(9000) },
    { ...write('BAD.txt', ''), text: 'BAD' },
  ];
  const given = ['Room 7 is best.', ...bad];
  const lookUp = (request) => {
    const path = /grep (\S+transcript\.txt)/.exec(textOf(request))[1];
    return call('grep', { pattern: 'mark-0-', path });
  };
  const w = await longWorld({
    files: notes(2),
    replies: [...reading(2), 'Half.', lookUp, 'Done.'],
    summary: () => given.shift(),
  });
  await w.run(HOTEL);
  while (given.length > 0) {
    expect((await w.resume('--compact')).result).toMatchObject({ status: 'answered', steps: 3 });
  }
  rmSync(`${w.home}/.waymark/outputs`, { recursive: true });
  await w.resume('Look it up');
  const last = w.requests.at(-1);
  expect(last.last).toContain('mark-0-');
  expect(last.raw).toContain('Room 7 is best.');
  expect(last.raw).not.toContain('BAD');
});

test('a bad key or a crash during the summary leaves the run to be resumed', async () => {
  const given = [
    () => ({ error: { status: 401 } }),
    () => running.child.kill('SIGKILL') && { silent: true },
    () => ({ text: 'Fine.', usage: { output: 777 } }),
  ];
  const w = await longWorld({ replies: ['Hello.', 'Done.'], summary: () => given.shift()() });
  await w.run(HOTEL);
  expect((await w.resume('More', '--compact')).result.status).toBe('failed');
  const running = w.start(['resume', 'last']);
  await running.done;
  const { result } = await w.resume();
  expect(result).toMatchObject({ status: 'answered', steps: 2 });
  expect(result.usage.output).toBeGreaterThan(777);
  expect(textOf(steps(w.requests)[1])).toContain(
    `<user>\n${HOTEL}\n</user>\n<user>\nMore\n</user>`,
  );
});

test("a fork carries the user's answers, though it has no waits", async () => {
  const w = await longWorld({
    files: notes(1),
    replies: [call('ask_user', { question: 'Budget?' }), read('0.txt'), 'Half.', 'Done.'],
  });
  await w.run('Plan');
  await w.resume('--answer', HOTEL);
  await w.waymark('fork', 'last');
  await w.resume('Go on', '--compact');
  expect(w.requests.at(-1).messages[0].text).toMatch(new RegExp(`Budget[^]*${HOTEL}`));
});

const OVERFLOW = {
  error: { status: 400, body: { error: { message: 'context length exceeded' } } },
};
const lastWindow = async (w) =>
  (await w.waymark('context', 'last', '--json')).result.requests.at(-1).window;

test('one vague refusal teaches no window, and the flag voids what two taught', async () => {
  const w = await longWorld({ replies: [OVERFLOW, 'One.', OVERFLOW, OVERFLOW, 'Two.', 'Three.'] });
  await w.run('Hi', '--context-window', '128000');
  expect(await lastWindow(w)).toBe(128_000);
  await w.resume('More');
  expect(await lastWindow(w)).toBe(4000);
  await w.resume('More', '--context-window', '128000');
  expect(await lastWindow(w)).toBe(128_000);
});

test('a request and its max_tokens fit the window together', async () => {
  const replies = [...reading(12), 'Done.'];
  const w = await longWorld({ model: MODELS.messages, files: notes(12, 30), replies });
  await w.run('Read', '--context-window', '8000');
  expect(summaries(w.requests)).not.toEqual([]);
  for (const { raw } of w.requests) expect(JSON.parse(raw).max_tokens).toBe(1200);
  expectWithin(8000 - 1200, w.requests);
});

test('a count that never changes starts one compaction', async () => {
  const replies = [...reading(4), { text: 'Done.' }].map((one) => ({
    ...one,
    usage: { input: 30_000 },
  }));
  const w = await longWorld({ files: notes(4), replies });
  expect((await w.run('Read', '--context-window', '32000')).result.status).toBe('answered');
  expect(summaries(w.requests)).toHaveLength(1);
});
