import { execFile, execFileSync } from 'node:child_process';
import dns from 'node:dns';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { promisify } from 'node:util';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { lacksProgram, ROOT } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import {
  asking,
  chatStream,
  failureOf,
  gist,
  listening,
  modelAt,
  prompt,
  scripted,
  serving,
} from './wire-support.ts';

const HI = chatStream({ content: 'Hi' });
const textFrom = async (model) => gist((await model.ask(prompt(), asking())).parts).text;

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function repeating(text, every) {
  return serving((_, response) => {
    const timer = setInterval(() => response.write(text), every);
    response.on('close', () => clearInterval(timer));
  });
}

test('silence times out, before the headers or after them', async () => {
  const { server } = await scripted([{ silent: true }]);
  for (const url of [server.url, await serving(() => {})]) {
    const error = await failureOf(modelAt(url, 'chat', { idleTimeout: 50 }));
    expect(error).toMatchObject({ kind: 'timeout', facts: { retryable: true } });
  }
});

test.each([': wait\n\n', 'event: ping\ndata: {}\n\n'])('endless %j times out', async (text) => {
  const error = await failureOf(modelAt(await repeating(text, 5), 'chat', { idleTimeout: 250 }));
  expect(error.message).toContain('only keep-alive');
});

test.each([
  ['reply', chatStream({ content: 'a'.repeat(500_000) }).replace('data: [DONE]', '')],
  ['line', 'a'.repeat(2_000_000)],
])('an endless %s is capped, and not retried', async (_, text) => {
  const error = await failureOf(modelAt(await repeating(text, 1)));
  expect(error.message).toContain('does not end');
  expect(error.facts.retryable).toBe(false);
});

test('an abort throws its reason and closes the request', async () => {
  const controller = new AbortController();
  const closed = Promise.withResolvers();
  const url = await serving((_, response) => {
    response.on('close', closed.resolve).write(HI.replace('data: [DONE]', ''));
  });
  const onProgress = () => controller.abort('enough');
  expect(await failureOf(modelAt(url), { signal: controller.signal, onProgress })).toBe('enough');
  await closed.promise;
});

test('a reply is over at its closing event, though the body stays open', async () => {
  expect(await textFrom(modelAt(await serving((_, response) => response.write(HI))))).toBe('Hi');
});

test('the socket is used again, and replaced unnoticed once the server drops it', async () => {
  const sockets = [];
  const url = await serving((request, response) => {
    if (sockets.push(request.socket) === 3) request.socket.destroy();
    else response.end(HI);
  });
  const model = modelAt(url);
  for (const _ of [1, 2, 3]) expect(await textFrom(model)).toBe('Hi');
  expect(sockets.map((socket) => sockets.indexOf(socket))).toEqual([0, 0, 0, 3]);
});

test('a kept socket lets the process end', async () => {
  const server = createServer({ keepAliveTimeout: 600_000 }, (_, response) => response.end(HI));
  const baseUrl = `http://127.0.0.1:${await listening(server)}`;
  const script = `
    import { connect } from './src/adapters/model/wire/index.ts';
    const model = connect({ name: 'a/m', id: 'm', format: 'chat', baseUrl: '${baseUrl}' });
    const asking = { run: 'r', purpose: 'step', signal: new AbortController().signal };
    console.log((await model.ask(${JSON.stringify(prompt())}, asking)).finish);`;
  const options = { cwd: ROOT, env: {}, timeout: 20_000 };
  const args = ['--input-type=module', '-e', script];
  expect((await promisify(execFile)(process.execPath, args, options)).stdout).toBe('done\n');
});

test('errors name the address and the fix, and never the key', async () => {
  const key = 'sk-secret-0123';
  const error = { status: 401, body: { error: `\x1b[31mBad key ${key}` } };
  const script = [{ error }, { raw: '<html>Welcome</html>' }, { error: { status: 404 } }];
  const { server, model } = await scripted(script, 'chat', { key });
  expect((await failureOf(model)).message).toMatch(
    /completions answered 401: \[31mBad key \[key\]/,
  );
  for (const _ of [1, 2]) {
    const { message, facts } = await failureOf(model);
    expect([message.includes('Check the base URL'), facts.retryable]).toEqual([true, false]);
  }
  const unsendable = await failureOf(modelAt(server.url, 'chat', { key: 'sk-密钥' }));
  expect([unsendable.kind, unsendable.message.includes('密')]).toEqual(['auth', false]);
  await server.close();
  const dead = await failureOf(model);
  expect([dead.kind, dead.message.includes(server.url)]).toEqual(['network', true]);
});

test.each([
  [400, { type: 'exceed_context_size_error', n_ctx: 4096 }, 'context_overflow', { window: 4096 }],
  [400, { message: 'Your credit balance is too low' }, 'quota', { retryable: false }],
  [404, { message: 'model "x" not found, try pulling it' }, 'model_not_found', {}],
  [502, { message: 'Bad gateway' }, 'overloaded', { retryable: true }],
])('%i %j is %s', async (status, error, kind, facts) => {
  const { model } = await scripted([{ error: { status, body: { error } } }]);
  expect(await failureOf(model)).toMatchObject({ kind, facts });
});

test.each([
  ['messages', 'event: error\ndata: {"type":"error","error":{"type":"overloaded_error"}}'],
  ['responses', 'data: {"type":"response.failed","response":{"error":{"code":"server_error"}}}'],
  ['gemini', 'data: {"error":{"code":503,"message":"Overloaded"}}'],
  ['chat', 'data: {"choices":[{"delta":{},"finish_reason":"error"}]}\n\ndata: [DONE]'],
])('an overload inside a %s stream can be retried', async (format, raw) => {
  const { model } = await scripted([{ raw }], format);
  expect(await failureOf(model)).toMatchObject({ kind: 'overloaded', facts: { retryable: true } });
});

/** Sets the only proxy variables, and makes every name lead to this machine. */
function network(variables) {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) {
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, undefined);
  }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  vi.spyOn(dns, 'lookup').mockImplementation((_name, { all }, done) =>
    all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4),
  );
}

test('HTTP_PROXY is used, but not for loopback or what NO_PROXY names', async () => {
  const proxy = createServer((request, response) =>
    response.end(chatStream({ content: request.url })),
  );
  const direct = await serving((_, response) => response.end(HI));
  network({ HTTP_PROXY: `127.0.0.1:${await listening(proxy)}`, NO_PROXY: 'near.test' });
  expect(await textFrom(modelAt('http://far.test/v1/?api-version=1'))).toBe(
    'http://far.test/v1/chat/completions?api-version=1',
  );
  expect(await textFrom(modelAt(direct))).toBe('Hi');
  expect(await textFrom(modelAt(direct.replace('127.0.0.1', 'near.test')))).toBe('Hi');
  network({ HTTP_PROXY: 'socks5://me:secret@127.0.0.1' });
  expect((await failureOf(modelAt('http://far.test'))).message).toMatch(/HTTP_PROXY must be[^@]*$/);
});

test.skipIf(lacksProgram('openssl'))('HTTPS_PROXY tunnels, and certificates count', async () => {
  const cwd = scratch();
  const flags = '-x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=far.test';
  execFileSync('openssl', ['req', ...flags.split(' ')], { cwd, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  const port = await listening(createTlsServer({ key, cert }, (_, response) => response.end(HI)));
  const tunnels = [];
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push([request.url, request.headers['proxy-authorization']]);
    client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  network({ HTTPS_PROXY: `http://me:pw@127.0.0.1:${await listening(proxy)}` });
  const model = modelAt('https://far.test/v1');
  expect((await failureOf(model)).message).toContain('NODE_EXTRA_CA_CERTS');
  const trusted = tls.getCACertificates();
  onTestFinished(() => tls.setDefaultCACertificates(trusted));
  tls.setDefaultCACertificates([cert]);
  for (const _ of [1, 2]) expect(await textFrom(model)).toBe('Hi');
  expect(tunnels).toEqual(Array(2).fill(['far.test:443', `Basic ${btoa('me:pw')}`]));
});
