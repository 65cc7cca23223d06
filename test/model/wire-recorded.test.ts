import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Draft } from '../../src/adapters/model/wire/draft.ts';
import { ReplyStream } from '../../src/adapters/model/wire/stream.ts';
import { DATA, lacksData } from '../support/needs.ts';
import {
  answered,
  asking,
  failureOf,
  gist,
  modelAt,
  prompt,
  scripted,
  serving,
} from './wire-support.ts';

const file = (name) => join(DATA, 'streams', name);
const listed = (name) =>
  existsSync(file(name)) ? JSON.parse(readFileSync(file(name), 'utf8')) : [];
const formatOf = (name) => name.split('-')[0].replace('anthropic', 'messages');
const STREAMS = listed('index.json');
const WHOLE = STREAMS.filter((stream) => !stream.error);

function expected({ text, reasoning, toolCalls }) {
  const inline = /^<think>([^]*?)<\/think>\s*([^]*)$/.exec(text);
  const calls = toolCalls.map(({ name, args }) => ({ name, arguments: args }));
  return { text: inline?.[2] ?? text, reasoning: inline?.[1] ?? reasoning, calls };
}

describe.skipIf(lacksData('streams'))('recorded replies', () => {
  test('are all there', () => {
    expect([STREAMS.length, listed('errors.json').length]).toEqual([44, 28]);
  });

  test.each(WHOLE)('$file is read, in pieces cut at any byte', async (stream) => {
    const bytes = readFileSync(file(stream.file));
    const url = await serving(async (_, response) => {
      for (let at = 0; at < bytes.length; ) {
        // Always cuts inside a character of several bytes.
        const wide = bytes.subarray(at, at + 997).findIndex((byte) => byte > 0x7f);
        const end = at + (wide < 0 ? 997 : wide + 1);
        response.write(bytes.subarray(at, end));
        at = end;
        await setImmediate();
      }
      response.end();
    });
    const shown = { text: '', reasoning: '' };
    const onProgress = ({ type, text }) => (shown[type] += text);
    const reply = await modelAt(url, formatOf(stream.file)).ask(prompt(), asking({ onProgress }));
    expect(gist(reply.parts)).toEqual(expected(stream));
    expect(shown.text).toBe(expected(stream).text);
    // xAI bills reasoning that its completion count leaves out.
    const output = stream.file.includes('xai') ? 26 + 227 : stream.usage.output;
    expect(reply).toMatchObject({ finish: 'done', usage: { ...stream.usage, output } });
  });

  test.each(WHOLE)('$file is read one character at a time, and never when cut', async (stream) => {
    const { format } = await import(`../../src/adapters/model/wire/${formatOf(stream.file)}.ts`);
    const text = readFileSync(file(stream.file), 'utf8');
    const read = (pieces) => {
      const draft = new Draft();
      const reply = new ReplyStream(draft, format.reader(draft), () => {});
      for (const piece of pieces) reply.feed(piece);
      reply.end();
      return gist(draft.parts(new Set()));
    };
    expect(read(text)).toEqual(expected(stream));
    const wholeOrNothing = fc.asyncProperty(fc.nat(text.length), async (length) => {
      let outcome;
      try {
        outcome = read([text.slice(0, length)]);
      } catch (error) {
        outcome = error.facts;
      }
      expect(outcome).toBeOneOf([expected(stream), { retryable: true }]);
    });
    await fc.assert(wholeOrNothing, { seed: 1, numRuns: 25 });
  });

  test.each(WHOLE)('$file goes back with its signatures', async (stream) => {
    const raw = readFileSync(file(stream.file), 'utf8');
    const bodies = [];
    const url = await serving(async (request, response) => {
      bodies.push(Buffer.concat(await request.toArray()).toString());
      response.end(raw);
    });
    const model = modelAt(url, formatOf(stream.file));
    const history = [...prompt().messages, ...answered(await model.ask(prompt(), asking()))];
    await model.ask(prompt(history), asking());
    await modelAt(url, formatOf(stream.file), { name: 'other/m' }).ask(prompt(history), asking());
    const final = raw.replace(/^.*"response\.(output_item\.added|completed)".*$/gm, '');
    const signed = /"(?:signature|thoughtSignature|encrypted_content|data)": ?"([^"]{20,})"/g;
    for (const [, signature] of final.matchAll(signed)) {
      expect(bodies[1]).toContain(signature);
      expect(bodies[2]).not.toContain(signature);
    }
    expect(bodies[1].includes('"phase":"commentary"')).toBe(raw.includes('"phase":"commentary"'));
  });

  test.each(STREAMS.filter((stream) => stream.error))('$file fails', async (stream) => {
    const { model } = await scripted([{ raw: readFileSync(file(stream.file)) }]);
    expect((await failureOf(model)).message).toContain(stream.error);
  });

  const WINDOWS = {
    'deepseek-context_overflow': 1048565,
    'anthropic-context_overflow': 200000,
    'gemini-vertex-context_overflow': 1048576,
    'openrouter-context_overflow': 200000,
  };
  const DELAYS = { 'gemini-rate_limit': 48940, 'azure-rate_limit': 1000 };
  const NEVER_FIT = ['anthropic-rate_limit', 'openai-rate_limit'];

  test.each(listed('errors.json'))('the error $name is classified', async (error) => {
    const { model, server } = await scripted([{ error }]);
    const { kind, facts, message } = await failureOf(model);
    expect(kind).toBe(error.kind);
    expect(facts).toEqual({
      status: error.status,
      retryable: ['overloaded', 'rate_limit'].includes(kind) && !NEVER_FIT.includes(error.name),
      window: WINDOWS[error.name],
      retryAfter: DELAYS[error.name],
    });
    expect(message).toContain(server.url);
    expect(message).not.toMatch(/[{\n]/);
  });
});
