import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { editor } from '../acp/editor.ts';
import { call } from '../support/world.ts';
import { reference, worldWith } from './support.ts';

const everything = (tool, input = {}) => call(`mcp__everything__${tool}`, input);

test('the reference server gives text, images, structure and resources', async () => {
  const { run, requests } = await worldWith(
    { everything: reference('everything') },
    {
      script: [
        call('search_tools', { query: 'sum of two numbers' }),
        call('call_tool', { name: 'mcp__everything__get-sum', arguments: { a: 2, b: 40 } }),
        everything('get-tiny-image'),
        everything('get-structured-content', { location: 'Chicago' }),
        everything('read_resource'),
        everything('read_resource', { uri: 'demo://resource/dynamic/text/7' }),
        'Done.',
      ],
    },
  );
  expect((await run('Try them')).code).toBe(0);
  expect(requests[0].raw).toContain('There are: everything.');
  expect(requests[0].raw.match(/: everything/g)).toHaveLength(1);
  expect(requests[1].last).toContain('mcp__everything__get-sum');
  expect(requests[2].last).toContain('42');
  expect(requests[3].raw).toContain('data:image/png;base64,iVBOR');
  expect(requests[4].last.match(/"humidity"/g)).toHaveLength(1);
  expect(requests[5].last).toContain('demo://resource/dynamic/text/{resourceId}');
  expect(requests[6].last).toContain('Resource 7');
});

test('two servers work side by side, and a tool that warns of itself asks first', async () => {
  const entities = [{ name: 'Pump 7', entityType: 'machine', observations: ['leaks'] }];
  const { run, resume, requests, has, read } = await worldWith(
    {
      files: reference('filesystem', '.'),
      memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: '${HOME}/graph.jsonl' } },
    },
    {
      script: [
        call('mcp__memory__create_entities', { entities }),
        call('mcp__memory__search_nodes', { query: 'leaks' }),
        call('mcp__files__write_file', { path: 'a.txt', content: 'one' }),
        call('mcp__files__write_file', { path: 'b.txt', content: 'two' }),
        'Done.',
      ],
    },
  );
  const { result } = await run('Note it');
  expect(requests[2].last).toContain('Pump 7');
  expect(has('../home/graph.jsonl')).toBe(true);
  expect(result.waiting.text).toContain('mcp__files__write_file');
  expect(has('a.txt')).toBe(false);

  expect((await resume('--approve', '--always')).code).toBe(0);
  expect(read('a.txt') + read('b.txt')).toBe('onetwo');
});

test('a prompt is a command, with its arguments checked before a run begins', async () => {
  const w = await worldWith(
    { everything: reference('everything') },
    { script: ['Sunny.', 'Wet.'] },
  );
  const { run, requests } = w;
  const missing = await run('/mcp__everything__args-prompt');
  expect(missing.code).toBe(2);
  expect(missing.stderr + missing.stdout).toContain('args-prompt city [state]');

  expect((await run('/mcp__everything__args-prompt "New York" state=NY')).code).toBe(0);
  expect(requests[0].last).toContain('weather in New York, NY');

  const session = await (await editor(w, { flags: w.modelFlags })).open();
  await session.prompt('/mcp__everything__args-prompt Bergen');
  expect(requests[1].last).toContain('weather in Bergen');
  expect(JSON.stringify(session.updates('available_commands_update'))).toContain('city [state]');
});

test('a server gets only a safe environment and what is named, and that is masked', async () => {
  const env = { SITE: '${PLANT}', LEVEL: '${UNSET_LEVEL:-fallback-level}' };
  const { run, requests } = await worldWith(
    { everything: { ...reference('everything'), env } },
    { env: { PLANT: 'plant-91c2e7', OTHER: 'x' }, script: [everything('get-env'), 'Done.'] },
  );
  await run('Show it');
  expect(requests[1].last).toContain('"SITE": "[secret:PLANT]"');
  expect(requests[1].last).toContain('"LEVEL": "fallback-level"');
  expect(requests[1].last).not.toMatch(/OTHER|WAYMARK_API_KEY|plant-91c2e7/);
});

test.each([
  ['http', 'streamableHttp', 'mcp'],
  ['sse', 'sse', 'sse'],
])('the reference server works over %s, and its death is one error', async (type, mode, path) => {
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const { port } = spare.address();
  await once(spare.close(), 'close');
  const { command, args } = reference('everything', mode);
  const child = spawn(command, args, { env: { PORT: port }, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  await expect.poll(() => said, { timeout: 30_000 }).toContain(`port ${port}`);

  const echo = everything('echo', { message: 'ping' });
  const kill = async () => (child.kill('SIGKILL'), await once(child, 'exit'), echo);
  const entry = { type, url: `http://127.0.0.1:${port}/${path}` };
  const { run, requests } = await worldWith(
    { everything: entry },
    { script: [echo, kill, 'Done.'] },
  );
  expect((await run('Echo')).code).toBe(0);
  expect(requests[1].last).toContain('Echo: ping');
  expect(requests[2].last).toMatch(/"everything" failed: .*ECONNREFUSED/);
});
