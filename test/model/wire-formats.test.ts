import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ThinkTags } from '../../src/adapters/model/wire/think-tags.ts';
import {
  answered,
  asking,
  chatStream,
  FORMATS,
  failureOf,
  gist,
  modelAt,
  prompt,
  scripted,
} from './wire-support.ts';

const CALLS = [
  { name: 'read', arguments: { path: '说明 😊.md' } },
  { name: 'read', arguments: { path: 'b' } },
];
const FULL = { reasoning: 'I should look.', text: 'Looking.', calls: CALLS };
const IMAGE = { mediaType: 'image/png', data: 'aGVsbG8=' };

describe.each(FORMATS)('%s', (format) => {
  test('each request is accepted, and extends the one before byte for byte', async () => {
    const { server, model } = await scripted([FULL, { calls: CALLS }, 'Done.', FULL], format);
    const history = [{ role: 'user', text: 'Look', images: [IMAGE] }];
    const first = await model.ask(prompt(history), asking());
    expect(gist(first.parts)).toEqual(FULL);
    history.push(...answered(first, { images: [IMAGE] }), { role: 'user', text: 'A note' });
    history.push(...answered(await model.ask(prompt(history), asking()), { failed: true }));
    history.push(...answered(await model.ask(prompt(history), asking())));
    history.push({ role: 'user', text: 'More' });
    await modelAt(server.url, format).ask(prompt(JSON.parse(JSON.stringify(history))), asking());

    expect(server.refusals).toEqual([]);
    const bodies = server.requests.map((request) => request.raw);
    for (const n of [1, 2, 3]) expect(bodies[n].startsWith(bodies[n - 1].slice(0, -2))).toBe(true);
    const last = server.requests[3];
    expect(last).toMatchObject({ format, system: 'Be brief.', tools: ['read'], last: 'More' });
    expect(last.messages.reduce((sum, { images = 0 }) => sum + images, 0)).toBe(3);
    expect(last.headers).toMatchObject({ 'x-waymark-run': 'r1', 'x-waymark-purpose': 'step' });
  });

  test('the scripted server refuses a history that lost its signatures', async () => {
    const { server, model } = await scripted([FULL, 'never'], format);
    const reply = await model.ask(prompt(), asking());
    const parts = reply.parts.map((part) => ({ ...part, replay: { signature: 'forged' } }));
    const history = [...prompt().messages, ...answered({ ...reply, parts })];
    await expect(model.ask(prompt(history), asking())).rejects.toMatchObject({
      kind: 'bad_request',
    });
    expect(server.refusals).toEqual([expect.stringMatching(/signature|reasoning/)]);
  });

  test('any history makes a valid request', async () => {
    const { server, model } = await scripted(() => 'Fine.', format);
    const text = fc.oneof(fc.string(), fc.constantFrom('', ' \n', '\ud83d', '中文'));
    const call = fc.record({
      type: fc.constant('call'),
      id: fc.constantFrom('', '0', 'call_1', 'call_2', 'functions.read:0', 'x'.repeat(90)),
      name: fc.oneof(text, fc.constant('read')),
      arguments: fc.oneof(text, fc.json({ maxDepth: 2, stringUnit: 'grapheme' })),
    });
    const said = fc.record({ type: fc.constantFrom('text', 'reasoning'), text });
    const turn = fc.tuple(fc.array(fc.oneof(call, said), { maxLength: 4 }), text);
    const valid = fc.asyncProperty(fc.array(turn, { maxLength: 5 }), async (turns) => {
      const rest = turns.flatMap(([parts, text]) => [
        ...answered({ model: 'other/m', parts }, { text, failed: true }),
        { role: 'user', text },
      ]);
      await model.ask(prompt([...prompt().messages, ...rest]), asking());
    });
    await fc.assert(valid, { seed: 2, numRuns: 100 });
    expect(server.refusals).toEqual([]);
  });

  test('its own bad calls and repeated ids go back in a valid request', async () => {
    const script = [
      { calls: [{ name: 'read', arguments: '{"path": ', id: '0' }] },
      {
        calls: [
          { name: '', id: '0' },
          { name: 'a b', id: '0' },
        ],
      },
      'Sorry.',
    ];
    const { server, model } = await scripted(script, format);
    const history = [...prompt().messages];
    for (const _ of script) history.push(...answered(await model.ask(prompt(history), asking())));
    expect(server.refusals).toEqual([]);
    expect(new Set(history.flatMap((message) => message.call ?? [])).size).toBe(3);
  });

  test('counts and prices tokens, and marks a reply that was cut off', async () => {
    const usage = { input: 100, cached: 60, output: 7 };
    const price = ({ input, cached, output }) => input - cached + output;
    const { model } = await scripted([{ text: 'Hal', finish: 'length', usage }], format, { price });
    const reply = await model.ask(prompt(), asking());
    expect(reply).toMatchObject({ finish: 'cut', usage: { ...usage, cost: 47 } });
  });

  test('discards a reply whose stream breaks or is empty', async () => {
    const { model } = await scripted([{ ...FULL, breakStream: true }, { raw: '' }], format);
    for (const _ of [1, 2]) {
      expect(await failureOf(model)).toMatchObject({ kind: 'network', facts: { retryable: true } });
    }
  });
});

test('a history stays valid through every change of format', async () => {
  const { server } = await scripted(() => FULL);
  const history = [...prompt().messages];
  for (const format of [...FORMATS, ...FORMATS]) {
    history.push(...answered(await modelAt(server.url, format).ask(prompt(history), asking())));
  }
  expect(server.refusals).toEqual([]);
  expect(server.requests.slice(1, 4).filter(({ raw }) => raw.includes(FULL.reasoning))).toEqual([]);
});

test('extra fields merge into the request, and null removes one', async () => {
  const extraBody = { generationConfig: { temperature: 0 }, tools: null };
  const { server, model } = await scripted(['Hi'], 'gemini', { maxOutput: 9, extraBody });
  await model.ask(prompt(), asking());
  expect(server.requests[0].body.generationConfig).toEqual({ maxOutputTokens: 9, temperature: 0 });
  expect(server.requests[0].tools).toEqual([]);
});

test('only OpenAI gets a cache key, which depends on the head alone', async () => {
  const { server, model } = await scripted(() => 'Hi', 'responses', { vendor: 'openai' });
  await model.ask(prompt(), asking());
  await model.ask(prompt([{ role: 'user', text: 'Other' }]), asking({ run: 'r2' }));
  await model.ask({ ...prompt(), system: 'Other' }, asking());
  await modelAt(server.url).ask(prompt(), asking());
  const [first, second, third, none] = server.requests.map(({ body }) => body.prompt_cache_key);
  expect([second === first, third === first, none]).toEqual([true, false, undefined]);
});

test('calls without an index or an id stay apart, and missing usage is estimated', async () => {
  const call = (name, json) => ({ tool_calls: [{ function: { name, arguments: json } }] });
  const raw = chatStream(call('a', '{"x"'), call('', ':1}'), call('b', { y: 2 }));
  const { model } = await scripted([{ raw }]);
  const { parts, usage } = await model.ask(prompt(), asking());
  expect(gist(parts).calls).toEqual([
    { name: 'a', arguments: { x: 1 } },
    { name: 'b', arguments: { y: 2 } },
  ]);
  expect(usage.input).toBeGreaterThan(50);
  expect(usage).toMatchObject({ output: 4, cost: null });
});

test.each([
  ['<think>a < b</think>\n\nYes <think> is a tag', 'a < b', 'Yes <think> is a tag'],
  ['\n<think>never closed</thi', 'never closed</thi', ''],
  [' <thing>', '', ' <thing>'],
  ['<thi', '', '<thi'],
])('inline thinking in %j is set apart wherever it is cut', (whole, reasoning, text) => {
  for (let at = 0; at <= whole.length; at++) {
    const seen = { reasoning: '', text: '' };
    const tags = new ThinkTags((type, piece) => (seen[type] += piece));
    for (const piece of [whole.slice(0, at), whole.slice(at)]) tags.push(piece);
    tags.end();
    expect(seen).toEqual({ reasoning, text });
  }
});
