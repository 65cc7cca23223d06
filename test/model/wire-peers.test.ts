import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { LLMock } from '@copilotkit/aimock';
import OpenAI from 'openai';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  answered,
  asking,
  FORMATS,
  failureOf,
  gist,
  modelAt,
  prompt,
  READ,
  scripted,
  serving,
} from './wire-support.ts';

const CALL = { name: 'read', arguments: { path: '说明.md' } };

describe.each(FORMATS)('aimock, a server that others wrote, in %s', (format) => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 3 });
  const base = () => `${mock.url}/${format === 'gemini' ? 'v1beta' : 'v1'}`;
  beforeAll(async () => {
    mock.on(
      { predicate: ({ messages }) => messages.at(-1).role === 'tool' },
      { content: 'Read 😊' },
    );
    mock.onMessage('Hello', {
      toolCalls: [{ ...CALL, arguments: JSON.stringify(CALL.arguments) }],
    });
    await mock.start();
  });
  afterAll(() => mock.stop());

  async function roundTrip(model) {
    const first = await model.ask(prompt(), asking());
    expect(gist(first.parts).calls).toEqual([CALL]);
    const second = await model.ask(prompt([...prompt().messages, ...answered(first)]), asking());
    expect([gist(second.parts).text, second.finish]).toEqual(['Read 😊', 'done']);
  }

  test('streams a call and understands its result', () => roundTrip(modelAt(base(), format)));

  test('is understood when it answers in plain JSON', async () => {
    const url = await serving(async (request, response) => {
      const body = { ...JSON.parse(Buffer.concat(await request.toArray())), stream: false };
      delete body.stream_options;
      const path = request.url.slice('/v1'.length).replace(/streamGen.*/, 'generateContent');
      const reply = await fetch(base() + path, { method: 'POST', body: JSON.stringify(body) });
      response.end(JSON.stringify(await reply.json()));
    });
    await roundTrip(modelAt(url, format));
  });

  test('has its rate limit recognised', async () => {
    mock.nextRequestError(429, { message: 'Slow down' });
    expect((await failureOf(modelAt(base(), format))).kind).toBe('rate_limit');
  });
});

describe('beside the SDKs', () => {
  const REPLY = { text: 'Looking.', calls: [CALL], usage: { input: 9, cached: 4, output: 3 } };
  const messages = [{ role: 'user', content: 'Hello' }];

  /** Our reading of the reply, and our second request. */
  async function ours(format, reply = REPLY) {
    const { server, model } = await scripted(() => reply, format);
    const first = await model.ask(prompt(), asking());
    await model.ask(prompt([...prompt().messages, ...answered(first)]), asking());
    return { server, first, sent: server.requests[1] };
  }

  test('OpenAI’s reads Chat Completions to the message that we send back', async () => {
    const { server, sent } = await ours('chat', { ...REPLY, calls: [{ ...CALL, id: 'c1' }] });
    const client = new OpenAI({ baseURL: server.url, apiKey: 'test' });
    const message = await client.chat.completions.stream({ model: 'm', messages }).finalMessage();
    expect(message).toMatchObject(sent.body.messages[2]);
  });

  test('OpenAI’s reads Responses to the items that we send back', async () => {
    const { server, sent } = await ours('responses', {
      ...REPLY,
      reasoning: 'Hm.',
      calls: [{ ...CALL, id: 'c1' }],
    });
    const client = new OpenAI({ baseURL: server.url, apiKey: 'test' });
    const { output } = await client.responses
      .stream({ model: 'm', input: 'Hello' })
      .finalResponse();
    const completed = output.map((item) => ({ status: 'completed', ...item }));
    expect(completed).toMatchObject(sent.body.input.slice(1, -1));
  });

  test('Anthropic’s reads Messages to the blocks that we send back', async () => {
    const { server, sent } = await ours('messages', {
      ...REPLY,
      reasoning: 'Hm.',
      calls: [{ ...CALL, id: 'c1' }],
    });
    const client = new Anthropic({
      baseURL: server.url.replace('/v1', ''),
      apiKey: 'test',
      authToken: null,
    });
    const stream = client.messages.stream({ model: 'm', max_tokens: 9, messages });
    expect((await stream.finalMessage()).content).toEqual(sent.body.messages[1].content);
  });

  test.each([
    ['responses', (options) => createOpenAI(options).responses('m')],
    ['gemini', (options) => createGoogleGenerativeAI(options)('m')],
  ])('the AI SDK asks and reads as we do in %s', async (format, create) => {
    const { server, first } = await ours(format);
    const { stream } = await create({ baseURL: server.url, apiKey: 'test' }).doStream({
      prompt: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: [{ type: 'text', text: 'Hello' }] },
      ],
      tools: [
        { type: 'function', name: 'read', description: READ.description, inputSchema: READ.input },
      ],
    });
    const events = await Array.fromAsync(stream);
    const of = (type) => events.filter((event) => event.type === type);
    expect(gist(first.parts)).toMatchObject({
      text: of('text-delta')
        .map((event) => event.delta)
        .join(''),
      calls: of('tool-call').map((call) => ({
        name: call.toolName,
        arguments: JSON.parse(call.input),
      })),
    });
    const { inputTokens, outputTokens } = of('finish')[0].usage;
    const usage = {
      input: inputTokens.total,
      cached: inputTokens.cacheRead,
      output: outputTokens.total,
    };
    expect(first.usage).toMatchObject(usage);
    const [mine, , theirs] = server.requests;
    for (const key of ['path', 'system', 'tools', 'messages'])
      expect(mine[key]).toEqual(theirs[key]);
  });
});
