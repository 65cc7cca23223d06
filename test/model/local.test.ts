import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toHistory, toParts } from '../../src/adapters/model/local/history.ts';
import { download, findOnHub } from '../../src/adapters/model/local/hub.ts';
import { enginePart, install } from '../../src/adapters/model/local/install.ts';
import { toGrammarSchema, withoutOmitted } from '../../src/adapters/model/local/schema.ts';
import { hasPart, importPart, installPart } from '../../src/machinery/optional-part.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { loopback, surroundings } from './loopback.ts';

const WEIGHTS = Buffer.from(`GGUF${Array.from({ length: 20_000 }, (_, n) => n).join()}`);
const SOURCE = 'owner/repo/small.gguf';

/** Like the real hub, it describes a large file and redirects to storage, which `send` plays. */
async function hub(send = (response, rest) => response.end(rest)) {
  const storage = await loopback(({ headers }, response) => {
    const start = Number(/\d+/.exec(headers.range ?? '0')[0]);
    response.writeHead(headers.range ? 206 : 200, { 'content-length': WEIGHTS.length - start });
    send(response, WEIGHTS.subarray(start));
  });
  const front = await loopback((_request, response) => {
    response.writeHead(302, {
      location: `${storage.url}/blob`,
      'x-linked-size': WEIGHTS.length,
      'x-linked-etag': `"${createHash('sha256').update(WEIGHTS).digest('hex')}"`,
    });
    response.end();
  });
  return { front, storage, env: { HF_ENDPOINT: front.url, HF_TOKEN: 'token' } };
}

async function fetchInto(folder, env, stallTimeout) {
  const path = join(folder, 'small.gguf');
  await download(await findOnHub(SOURCE, { env }), path, { env, stallTimeout });
  return readFileSync(path);
}

describe('a download', () => {
  test('goes on after each broken connection, and keeps the token from the storage', async () => {
    const { env, front, storage } = await hub((response, rest) =>
      response.write(rest.subarray(0, 30_000), () => response.socket.end()),
    );
    expect((await fetchInto(scratch(), env)).equals(WEIGHTS)).toBe(true);
    expect(front.requests[0].url).toBe('/owner/repo/resolve/main/small.gguf');
    expect(front.requests[0].headers.authorization).toBe('Bearer token');
    expect(storage.requests.at(-1).headers.range).toMatch(/^bytes=[1-9]/);
    expect(storage.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test('gives up on a stall, and the next try fetches only the rest', async () => {
    const folder = scratch();
    const stalling = await hub((response, rest) =>
      response.write(rest.subarray(0, rest.length === WEIGHTS.length ? 1000 : 0)),
    );
    await expect(fetchInto(folder, stalling.env, 300)).rejects.toThrow('sent nothing');
    expect(existsSync(join(folder, 'small.gguf'))).toBe(false);

    const { env, storage } = await hub();
    expect((await fetchInto(folder, env)).equals(WEIGHTS)).toBe(true);
    expect(storage.requests.map(({ headers }) => headers.range)).toEqual(['bytes=1000-']);
  });

  test('that arrives damaged is discarded', async () => {
    const folder = scratch();
    const { env } = await hub((response, rest) => response.end(Buffer.alloc(rest.length)));
    await expect(fetchInto(folder, env)).rejects.toThrow('damaged');
    expect(readdirSync(folder)).toEqual([]);
  });

  test('may be made twice at once', async () => {
    const folder = scratch();
    const { env } = await hub();
    const copies = await Promise.all([fetchInto(folder, env), fetchInto(folder, env)]);
    expect(copies.map((copy) => copy.equals(WEIGHTS))).toEqual([true, true]);
  });

  test('goes through the proxy', async () => {
    const { front, env } = await hub();
    const proxy = await loopback((_request, response) => {
      response.writeHead(200, { 'content-length': 5 }).end();
    });
    const file = await findOnHub(SOURCE, { env: { ...env, HTTP_PROXY: proxy.url } });
    expect(file.size).toBe(5);
    expect(front.requests).toEqual([]);
  });
});

describe('installing a local model', () => {
  test('states the sizes, and reaches no server without consent', async () => {
    const { env, front } = await hub();
    const around = surroundings(env);
    await expect(install('qwen3-4b-instruct', around)).rejects.toThrow('waymark install local');
    expect(around.questions).toEqual([expect.stringMatching(/2\.5 GB.*80 MB/)]);
    expect(front.requests).toEqual([]);
    expect(readdirSync(around.home)).toEqual([]);
  });

  test('asks once, and shows progress', async () => {
    const around = surroundings((await hub()).env, true);
    writeFiles(around.home, { [`parts/${enginePart().name}/load.mjs`]: '' });
    const file = await install(`hf:${SOURCE}`, around);
    expect(await install(`hf:${SOURCE}`, around)).toBe(file);
    expect(readFileSync(file).equals(WEIGHTS)).toBe(true);
    expect(around.questions).toHaveLength(1);
    expect(around.downloads.at(-1)).toEqual(['small.gguf', WEIGHTS.length, WEIGHTS.length]);
  });

  test('refuses a wrong file or name before it asks', async () => {
    const folder = scratch({ 'page.gguf': '<html>' });
    const around = surroundings();
    await expect(install(join(folder, 'page.gguf'), around)).rejects.toThrow('not a GGUF');
    await expect(install(join(folder, 'none.gguf'), around)).rejects.toThrow('There is no file');
    await expect(install('hf:../../x.gguf', around)).rejects.toThrow('no local model');
    expect(around.questions).toEqual([]);
  });
});

describe('an optional part', () => {
  async function npmEnvironment() {
    const registry = await loopback(() => null);
    return { PATH: process.env.PATH, HOME: scratch(), npm_config_registry: registry.url };
  }

  test('is installed with npm, without running its scripts, and can be imported', async () => {
    const source = scratch({
      'package.json': '{"name":"tiny","version":"1.0.0","scripts":{"install":"exit 1"}}',
      'index.js': 'exports.answer = 42;',
    });
    const part = { name: 'tiny-1', packages: { tiny: `file:${source}` } };
    const home = scratch();
    await installPart(part, home, await npmEnvironment());
    expect(hasPart(part, home)).toBe(true);
    expect((await importPart(part, home, 'tiny')).answer).toBe(42);
  });

  test('that fails says why, and leaves nothing', async () => {
    const part = { name: 'absent-1', packages: { absent: '1.0.0' } };
    const home = scratch();
    await expect(installPart(part, home, await npmEnvironment())).rejects.toThrow('404');
    await expect(installPart(part, home, { PATH: home })).rejects.toThrow('not on the PATH');
    expect(readdirSync(join(home, 'parts'))).toEqual([]);
  });
});

describe('the engine', () => {
  const input = {
    type: 'object',
    properties: { path: { type: 'string' }, offset: { type: 'integer' } },
    required: ['path'],
  };

  test('may leave out an optional argument', () => {
    expect(toGrammarSchema(input).properties).toEqual({
      path: { type: 'string' },
      offset: { oneOf: [{ type: 'integer' }, { type: 'null' }] },
    });
    const call = { functionName: 'read', params: { path: 'a', offset: null }, raw: 'raw' };
    const parts = toParts({ fullResponse: [''], functionCalls: [call] }, [{ name: 'read', input }]);
    expect(parts).toMatchObject([{ name: 'read', arguments: '{"path":"a"}', replay: 'raw' }]);
  });

  test('loses no argument but an optional null', async () => {
    const value = fc.jsonValue().filter((each) => each !== null);
    const property = fc.property(fc.jsonValue(), value, (path, offset) => {
      expect(withoutOmitted({ path, offset }, input)).toEqual({ path, offset });
    });
    await fc.assert(property, { seed: 1 });
  });

  test('gets each result inside its call, and replays only its own calls', () => {
    const step = (model, id, text) => [
      {
        role: 'assistant',
        model,
        parts: [{ type: 'call', id, name: 'read', arguments: text, replay: 'raw' }],
      },
      { role: 'tool', call: id, name: 'read', text: `result ${id}`, failed: false },
    ];
    const messages = [
      { role: 'user', text: 'Go' },
      ...step('other/m', '1', '{"pa'),
      ...step('local/m', '2', '{"path":"b"}'),
    ];
    expect(toHistory({ system: 'S', tools: [], messages }, 'local/m')).toMatchObject([
      { type: 'system', text: 'S' },
      { type: 'user', text: 'Go' },
      {
        type: 'model',
        response: [
          { params: {}, result: 'result 1', rawCall: undefined },
          { params: { path: 'b' }, result: 'result 2', rawCall: 'raw' },
        ],
      },
    ]);
  });
});
