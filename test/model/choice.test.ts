import { describe, expect, test } from 'vitest';
import { withFallback } from '../../src/adapters/model/fallback.ts';
import { findModel, openModel } from '../../src/adapters/model/index.ts';
import { fallbackTarget, primaryTarget } from '../../src/adapters/model/target.ts';
import { InputError, ModelError } from '../../src/core/errors.ts';
import { asking, HELLO, loopback, surroundings } from './loopback.ts';

const open = (choice, env) => openModel({ models: {}, ...choice }, surroundings(env));

function chatReply(response) {
  const usage = { prompt_tokens: 1000, completion_tokens: 100 };
  const choices = [{ index: 0, delta: { content: 'Hi' }, finish_reason: 'stop' }];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`data: ${JSON.stringify({ choices, usage })}\n\ndata: [DONE]\n\n`);
}

const chatServer = () => loopback((_request, response) => chatReply(response));
const stranger = () => loopback(() => ({ data: [{ id: 'x', owned_by: 'someone' }], models: 7 }));

function ollama(models) {
  const loaded = [];
  return loopback(({ url, body }, response) => {
    if (url === '/api/tags') {
      return { models: Object.entries(models).map(([name, facts]) => ({ name, ...facts })) };
    }
    if (url === '/api/show') return models[body.model] ?? models[`${body.model}:latest`] ?? null;
    if (url === '/api/ps') return { models: loaded };
    if (url !== '/api/generate') return chatReply(response);
    loaded.push({ name: `${body.model}:latest`, context_length: 8192 });
    return { done: true };
  });
}

function llamaCpp() {
  return loopback(({ url }, response) => {
    if (url === '/v1/models') return { data: [{ id: 'small.gguf', owned_by: 'llamacpp' }] };
    if (url.startsWith('/props')) return { default_generation_settings: { n_ctx: 6144 } };
    return chatReply(response);
  });
}

describe('finding a model', () => {
  test('a key comes first, then Ollama, then llama.cpp, then the built-in model', async () => {
    const [first, second, other] = await Promise.all([
      ollama({
        'embed:latest': { capabilities: ['embedding'] },
        'big:cloud': { capabilities: ['completion', 'tools'], remote_host: 'elsewhere' },
        'chat:latest': { capabilities: ['completion'] },
        'coder:7b': { capabilities: ['completion', 'tools'] },
      }),
      llamaCpp(),
      stranger(),
    ]);
    const servers = { OLLAMA_HOST: first.host, LLAMA_CPP_HOST: second.url, OPENAI_API_KEY: ' ' };
    const find = (env) => findModel(surroundings({ ...servers, ...env }));

    expect((await find({ DEEPSEEK_API_KEY: 'k' })).model).toMatch(/^deepseek\//);
    expect(first.requests).toEqual([]);
    expect(await find({})).toEqual({ model: 'ollama/coder:7b', baseUrl: `${first.url}/v1` });
    expect(await find({ OLLAMA_HOST: other.host })).toEqual({
      model: 'llama.cpp/small.gguf',
      baseUrl: `${second.url}/v1`,
    });
    expect(await find({ OLLAMA_HOST: other.host, LLAMA_CPP_HOST: other.host })).toEqual({
      model: 'local/qwen3-4b-instruct',
    });
  });

  test('a server that never answers is passed over', async () => {
    const [silent, second] = await Promise.all([loopback(() => undefined), llamaCpp()]);
    const env = { OLLAMA_HOST: silent.host, LLAMA_CPP_HOST: second.host };
    expect((await findModel(surroundings(env))).model).toBe('llama.cpp/small.gguf');
  });
});

describe('a choice that cannot work', () => {
  test.each([
    [{ model: 'antropic/claude' }, {}, 'Did you mean anthropic/claude?'],
    [{ model: 'gemini/flash' }, {}, 'Did you mean google/flash?'],
    [{ model: 'constructor/x' }, {}, 'use compatible/x with --base-url'],
    [{ model: 'gpt-5' }, {}, 'PROVIDER/ID'],
    [{ model: 'kimi/k' }, { OPENAI_API_KEY: 'k' }, 'Set MOONSHOT_API_KEY'],
    [{ model: 'kimi/k' }, { MOONSHOT_API_KEY: 'a\nb' }, 'MOONSHOT_API_KEY holds a line break'],
    [{ model: 'compatible/x' }, {}, '--base-url'],
    [{ model: 'compatible/x', baseUrl: 'server.test:80/v1' }, {}, 'not an http or https address'],
    [{ model: 'compatible/x', baseUrl: 'http://a:b@server.test' }, {}, 'user name or password'],
    [{ model: 'kimi/k', fallback: 'glm/g' }, { WAYMARK_API_KEY: 'k' }, 'Set ZAI_API_KEY'],
    [{ model: 'ollama/x' }, { OLLAMA_HOST: 'not a host' }, 'OLLAMA_HOST is "not a host"'],
    [{ model: 'local/huge' }, {}, 'local/PATH.gguf'],
  ])('%j with %j', async (choice, env, fix) => {
    const error = await open(choice, env).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(fix);
  });
});

describe('keys', () => {
  const own = 'http://own.test/v1';
  const other = 'http://other.test/v1';

  function targets(choice, env) {
    const whole = { models: {}, ...choice };
    const primary = primaryTarget(whole, surroundings(env));
    return [primary, fallbackTarget(whole, primary, surroundings(env))].map((one) => [
      one?.baseUrl,
      one?.key,
    ]);
  }

  test.each([
    [{ ANTHROPIC_API_KEY: 'a', DEEPSEEK_API_KEY: 'd' }, undefined],
    [{ OPENAI_API_KEY: 'o\r\n' }, 'o'],
    [{ OPENAI_API_KEY: 'o', WAYMARK_API_KEY: 'w' }, 'w'],
  ])('with %j a compatible server gets %s', (env, key) => {
    expect(targets({ model: 'compatible/x', baseUrl: `${own}/` }, env)[0]).toEqual([own, key]);
  });

  test('a key for a gateway goes to the gateway', () => {
    const env = { ANTHROPIC_API_KEY: 'a', ANTHROPIC_BASE_URL: 'http://own.test/' };
    expect(targets({ model: 'anthropic/x' }, env)[0]).toEqual([own, 'a']);
  });

  test('a fallback of the same provider shares the address and the key', () => {
    const choice = { model: 'kimi/a', baseUrl: own, fallback: 'kimi/b' };
    expect(targets(choice, { WAYMARK_API_KEY: 'w' })[1]).toEqual([own, 'w']);
  });

  test.each([{ WAYMARK_API_KEY: 'w' }, { OPENAI_API_KEY: 'o' }])(
    'a fallback of another provider never gets the key in %j',
    (env) => {
      const models = { 'compatible/b': { baseUrl: other } };
      const choice = { model: 'openai/a', baseUrl: own, fallback: 'compatible/b', models };
      expect(targets(choice, env)[1]).toEqual([other, undefined]);
    },
  );
});

describe('prices and windows', () => {
  async function ask(choice, env) {
    const { model, ...facts } = await open(choice, env);
    return { ...facts, cost: (await model.ask(HELLO, asking())).usage.cost };
  }

  test('come from the list, from config, or are unknown', async () => {
    const { url: baseUrl, requests } = await chatServer();
    expect(await ask({ model: 'compatible/gpt-4o', baseUrl }, { WAYMARK_API_KEY: 'w' })).toEqual({
      window: 128_000,
      priced: true,
      cost: 0.0035,
    });
    expect(requests[0].headers.authorization).toBe('Bearer w');
    const unknown = { model: 'compatible/mine', baseUrl };
    expect(await ask(unknown)).toEqual({ window: 32_768, priced: false, cost: null });
    const models = { 'compatible/mine': { contextWindow: 9, price: { input: 1, output: 10 } } };
    expect(await ask({ ...unknown, models })).toMatchObject({ window: 9, cost: 0.002 });
    expect(await ask({ ...unknown, models, contextWindow: 7 })).toMatchObject({ window: 7 });
  });

  test('an unpriced fallback makes the whole choice unpriced', async () => {
    const { url: baseUrl } = await chatServer();
    const choice = { model: 'compatible/gpt-4o', baseUrl, fallback: 'compatible/mine' };
    expect((await open(choice)).priced).toBe(false);
  });

  test('llama.cpp tells its window, and is free', async () => {
    const env = { LLAMA_CPP_HOST: (await llamaCpp()).host };
    expect(await ask({ model: 'llamacpp/gpt-4o' }, env)).toMatchObject({ window: 6144, cost: 0 });
  });

  test('Ollama is never sent a prompt that it would cut', async () => {
    const server = await ollama({ 'coder:latest': { capabilities: ['completion', 'tools'] } });
    const { model, window } = await open({ model: 'ollama/coder' }, { OLLAMA_HOST: server.host });
    expect(window).toBe(8192);
    const long = { ...HELLO, system: 'word '.repeat(9000) };
    await expect(model.ask(long, asking())).rejects.toMatchObject({ kind: 'context_overflow' });
    expect(server.requests.map(({ url }) => url)).not.toContain('/v1/chat/completions');
  });

  test('a model that cannot call tools gets them as text', async () => {
    const server = await ollama({ 'chat:latest': { capabilities: ['completion'] } });
    const { model } = await open({ model: 'ollama/chat' }, { OLLAMA_HOST: server.host });
    const tools = [{ name: 'shout', description: 'Shouts.', input: { type: 'object' } }];
    await model.ask({ ...HELLO, tools }, asking());
    const { body } = server.requests.at(-1);
    expect(body.tools).toBeUndefined();
    expect(JSON.stringify(body.messages)).toContain('shout');
  });
});

describe('a fallback', () => {
  test('takes over when retrying is hopeless, says so, and stays', async () => {
    const backup = await chatServer();
    const busy = await loopback((_request, response) => {
      response.writeHead(503, { 'retry-after': '3600' }).end('{"error":{"message":"Busy"}}');
    });
    const models = { 'kimi/b': { baseUrl: backup.url } };
    const choice = { model: 'glm/a', baseUrl: busy.url, fallback: 'kimi/b', models };
    const { model } = await open(choice, { WAYMARK_API_KEY: 'w', MOONSHOT_API_KEY: 'm' });

    const first = asking();
    expect((await model.ask(HELLO, first)).model).toBe('kimi/b');
    expect(first.progress).toContainEqual({
      type: 'notice',
      text: expect.stringMatching('kimi/b'),
    });
    await model.ask(HELLO, asking());
    expect(busy.requests).toHaveLength(1);
    expect(backup.requests.map((one) => one.headers.authorization)).toEqual([
      'Bearer m',
      'Bearer m',
    ]);
  });

  const failing = (kind) => ({
    ask: () => Promise.reject(new ModelError(kind, 'Failed.', { retryable: false })),
  });
  const broken = { name: 'b', open: () => Promise.reject(new Error('No weights.')) };

  test.each(['auth', 'bad_request', 'context_overflow', 'model_not_found'])(
    'does not hide %s',
    async (kind) => {
      const reply = withFallback(failing(kind), broken).ask(HELLO, asking());
      await expect(reply).rejects.toMatchObject({ kind, message: 'Failed.' });
    },
  );

  test('that cannot start is reported with the first failure', async () => {
    const reply = withFallback(failing('quota'), broken).ask(HELLO, asking());
    await expect(reply).rejects.toThrow('Failed. The fallback could not start: No weights.');
  });
});
