import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../support/world.ts';
import { worldWith } from './support.ts';

const s = { command: process.execPath, args: [join(import.meta.dirname, 'sloppy.mjs')] };

test('flaws in a list cost no tool, and an unpromised report of a change is heard', async () => {
  const names = ['bare', 'grow', 'late'];
  const script = [...names.map((name) => call(`mcp__s__${name}`, {})), 'Done.', 'Again.'];
  const w = await worldWith({ s }, { script });
  await w.run('Work');
  for (const [index, name] of names.entries())
    expect(w.requests[index + 1].last).toContain(`ran ${name}`);
  await w.run('From the cache');
  expect(w.requests[4].tools).toEqual(expect.arrayContaining(['mcp__s__bare', 'mcp__s__late']));
});

test('a folder that is missing is not blamed on the program', async () => {
  const script = [call('mcp__s__bare', {}), 'Done.'];
  const w = await worldWith({ s: { ...s, cwd: 'gone' } }, { script });
  await w.run('Work');
  expect(w.requests[1].last).toMatch(/"cwd", .*gone, does not exist/);
});

test('content of an unknown type is named, and the rest of the result is kept', async () => {
  const w = await worldWith({ s }, { script: [call('mcp__s__bare', {}), 'Done.'] });
  await w.run('Work');
  expect(w.requests[1].last).toContain('unreadable content of type "hologram"]\nran bare');
});

test.each(['end', 'destroy'])(
  'a stream cut by %s fails its call, which is sent once',
  async (cut) => {
    let calls = 0;
    const serverInfo = { name: 'cut', version: '1' };
    const results = {
      initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo },
      'tools/list': { tools: [{ name: 'pay' }] },
    };
    const server = createServer(async (request, response) => {
      if (request.method !== 'POST') return void response.writeHead(405).end();
      const { id, method }: any = await json(request);
      if (id === undefined) return void response.writeHead(202).end();
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      if (method === 'tools/call') {
        calls++;
        return void response.write(': working\n\n', () => response[cut]());
      }
      const result = results[method];
      const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
      response.end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n\n`);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${(server.address() as any).port}/mcp`;
    const w = await worldWith({ s: { url } }, { script: [call('mcp__s__pay', {}), 'Done.'] });
    await w.run('Work');
    expect(w.requests[1].last).toContain('failed: the connection ended before the answer came');
    expect(calls).toBe(1);
  },
);

test('a call by the name as it was written is told the name that counts', async () => {
  const script = [call('mcp__a__b__bare', {}), call('mcp__a_b__bare', {}), 'Done.'];
  const w = await worldWith({ a__b: s }, { script });
  await w.run('Work');
  expect(w.requests[1].last).toContain('Call mcp__a_b__bare.');
  expect(w.requests[2].last).toContain('ran bare');
});
