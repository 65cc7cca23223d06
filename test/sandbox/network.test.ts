import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dial, Refused } from '../../src/adapters/sandbox/dial.ts';
import { withoutTokens } from '../../src/adapters/sandbox/tokens.ts';
import { covers, hostRuleOf } from '../../src/machinery/hosts.ts';
import { box, noSandbox, serve } from './support.ts';

const curl = (target) => `curl -sS -m 10 ${target}`;

/** The user's own proxy. It answers for every host itself, so no name is ever looked up. */
async function ownProxy() {
  const seen = [];
  const site = await serve();
  const { server, port } = await serve((request, response) => {
    seen.push([request.url, request.headers['proxy-authorization']]);
    response.end('hello\n');
  });
  server.on('connect', (request, client) => {
    seen.push([request.url, request.headers['proxy-authorization']]);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const inner = connect(site.port, '127.0.0.1').on('error', () => client.destroy());
    client
      .on('error', () => inner.destroy())
      .pipe(inner)
      .pipe(client);
  });
  const url = `http://me:pass-1234@127.0.0.1:${port}`;
  return { seen, env: { HTTP_PROXY: url, HTTPS_PROXY: url } };
}

describe.skipIf(noSandbox)('the network', () => {
  test("allowed hosts go through the user's proxy, and others are refused and named", async () => {
    const { seen, env } = await ownProxy();
    const { say, run } = box({ env, boundaries: { network: ['*.good.test', 'one.test:81'] } });
    expect(await say(`${curl('http://a.good.test/x')}; ${curl('-p http://one.test:81')}`)).toBe(
      'hello\nhello\n',
    );
    const login = `Basic ${btoa('me:pass-1234')}`;
    expect(seen).toEqual([
      ['http://a.good.test/x', login],
      ['one.test:81', login],
    ]);
    expect(await say('env')).not.toContain('secret:');

    const ended = await run(`${curl('https://bad.test')}; ${curl('http://one.test:82')}; true`);
    expect(ended.exitCode).toBe(0);
    expect(ended.output).toMatch(
      /blocked bad\.test, one\.test:82\. .*--network bad\.test or boundaries\.network/,
    );
    expect(seen).toHaveLength(2);
  });

  test('a port of this machine opens by a grant for one command, or by the boundaries', async () => {
    const { port } = await serve();
    const [name, get] = [`localhost:${port}`, curl(`http://localhost:${port}`)];
    const { say, confine } = box({ boundaries: { network: ['*'] } });
    expect(await say(get)).toContain(`--service ${name} or boundaries.services`);
    expect(await say(`${get} --noproxy ''`)).toContain(`blocked ${name}`);
    expect(await say(get, { grant: { services: [name] } })).toBe('hello\n');
    expect(await say(get)).toContain(`--service ${name}`);
    confine({ network: [`127.0.0.1:${port}`] });
    expect(await say(`${get}; ${get} --noproxy ''; ${get} --noproxy '' -p`)).toBe(
      'hello\n'.repeat(3),
    );
  });

  test('large bodies arrive whole, both ways', async () => {
    const { port } = await serve((request, response) => request.pipe(response));
    const { say } = box({
      files: { 'work/a': randomBytes(5_000_000) },
      boundaries: { services: [`${port}`] },
    });
    const echo = (flags) => `${curl(`-T a ${flags} http://localhost:${port}`)} | cmp - a`;
    expect(await say(['', "--noproxy ''", "--noproxy '' -p"].map(echo).join(';'))).toBe('');
  });

  test('a socket is out of reach until it is listed, and an abstract one always', async () => {
    const { say, at, confine, base } = box();
    const paths = [at('home/a.sock'), at('work/b.sock')];
    for (const path of [...paths, `\0${base}`]) await serve(undefined, path);
    const get = (path) => curl(`--unix-socket ${path} http://localhost`);
    for (const path of paths) expect(await say(get(path))).toContain(`--service ${path}`);
    expect(await say(curl(`--abstract-unix-socket ${base} http://localhost`))).not.toContain(
      'hello',
    );
    confine({ services: paths });
    expect(await say(paths.map(get).join(';'))).toBe('hello\nhello\n');
  });

  test("one command's server is reached by the next, and ended by its pid", async () => {
    const { say, run, shell, cwd } = box();
    const script = `node -e "http.createServer((_, r) => r.end('up')).listen(8080)"; echo over`;
    const { pid, file } = await shell.start({ script, cwd });
    expect(await say(`until ${curl('localhost:8080')} 2>/dev/null; do sleep 0.05; done`)).toBe(
      'up',
    );
    expect(shell.busy()).toBe(true);
    expect((await run(`kill ${pid}`)).exitCode).toBe(0);
    await expect
      .poll(() => readFileSync(file, 'utf8'), { timeout: 10_000 })
      .toContain('exit code 143');
    expect(shell.busy()).toBe(false);
  });

  test('a command that kills the sandbox harms no later one', async () => {
    const { port } = await serve();
    const { say, run } = box({ boundaries: { services: [`localhost:${port}`] } });
    // Only where the sandbox's own list of processes is in force.
    await run(`[ ! -e /proc/${process.pid} ] && grep -q bwrap /proc/1/comm && kill -9 2; sleep 1`);
    expect(await say(curl(`localhost:${port}`))).toBe('hello\n');
  });

  test('a time limit ends the whole tree', async () => {
    const { run, shell, base } = box();
    const ended = await run(`(setsid sh -c 'sleep 60; : ${base}' &); sleep 60`, { timeout: 500 });
    expect([ended.timedOut, shell.busy()]).toEqual([true, false]);
    expect((await promisify(execFile)('ps', ['-eo', 'args'])).stdout).not.toContain(`: ${base}`);
  });
});

test.each([
  ['Example.COM', 'example.com', 443, true],
  ['https://example.com/path', 'example.com', 443, true],
  ['example.com', 'a.example.com', 443, false],
  ['*.example.com', 'a.b.example.com', 80, true],
  ['*.example.com', 'badexample.com', 80, false],
  ['*.example.com', 'a.example.com.evil.test', 80, false],
  ['例え.test', 'xn--r8jz45g.test', 80, true],
  ['[::1]:81', 'localhost', 81, true],
  ['localhost', 'localhost', 81, false],
  ['*', '127.0.0.2', 81, false],
])('the entry %s and %s:%i: %s', (entry, host, port, expected) => {
  expect(covers(hostRuleOf(entry), { host, port })).toBe(expected);
});

test('no entry throws, and none without a star covers another host', async () => {
  const property = fc.property(fc.oneof(fc.string(), fc.webUrl(), fc.domain()), (entry) => {
    const rule = hostRuleOf(entry);
    if (rule && !rule.host.includes('*'))
      expect(covers(rule, { host: 'other.invalid', port: 443 })).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a wildcard never leads to this machine', async () => {
  const { port } = await serve();
  await expect(dial({ host: 'localhost', port }, false)).rejects.toThrow(Refused);
});

test.each([
  ['//r.test/:_authToken=abc\r\nfund=false\r\n', '\r\nfund=false\r\n'],
  ['npmScopes:\n  a:\n    npmAuthToken: "abc"\n', 'npmScopes:\n  a:\n\n'],
  ['index-url = https://me:abc@r.test/simple', 'index-url = https://r.test/simple'],
  ['"a" = { token = "abc", url = "u" }', '"a" = { token = "", url = "u" }'],
  ['<server><password>abc</password></server>', '<server><password></password></server>'],
  ['[user]\n\temail = me@r.test\n', '[user]\n\temail = me@r.test\n'],
])('settings lose their tokens: %j', (text, expected) => {
  expect(withoutTokens(text)).toBe(expected);
});
